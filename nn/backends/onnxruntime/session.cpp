#include "nn/backends/onnxruntime/session.h"

#include <algorithm>
#include <array>

#include "io/error.h"
#include "nn/backends/onnxruntime/providers.h"
#include "nn/settings.h"

namespace tokin::nn::onnxruntime {
namespace {

constexpr std::array kInputNames = {"input1", "input2"};
constexpr std::array kOutputNames = {"output_policy", "output_value"};

Owned<OrtSessionOptions> session_options(const Api& api, const Placement& placement, int threads) {
  auto options = make_owned(api, api->ReleaseSessionOptions, api->CreateSessionOptions);
  api.check(api->SetIntraOpNumThreads(options.get(), threads));
  use_provider(api, options.get(), placement);
  return options;
}

Owned<OrtEnv> quiet_environment(const Api& api) {
  // GUIs never read standard error, so a log there would fill the pipe and block. Calls return their errors anyway.
  auto environment = make_owned(api, api->ReleaseEnv, api->CreateEnv, ORT_LOGGING_LEVEL_FATAL, "tokin");
  api.check(api->DisableTelemetryEvents(environment.get()));
  return environment;
}

}  // namespace

Session::Session(const Api& api, const std::filesystem::path& model, const Placement& placement, int threads)
    : api_(api),
      environment_(quiet_environment(api)),
      memory_(make_owned(api, api->ReleaseMemoryInfo, api->CreateCpuMemoryInfo, OrtDeviceAllocator, OrtMemTypeDefault)),
      session_(make_owned(api, api->ReleaseSession, api->CreateSession, environment_.get(), model.c_str(),
                          session_options(api, placement, threads).get())) {
  read_input_shapes();
}

void Session::read_input_shapes() {
  OrtAllocator* allocator = nullptr;
  std::size_t count = 0;
  api_.check(api_->GetAllocatorWithDefaultOptions(&allocator));
  api_.check(api_->SessionGetInputCount(session_.get(), &count));
  for (std::size_t index = 0; index < count; ++index) {
    char* name = nullptr;
    api_.check(api_->SessionGetInputName(session_.get(), index, allocator, &name));
    const bool has_flags = std::string_view(name) == kInputNames[1];
    api_.check(api_->AllocatorFree(allocator, name));
    if (!has_flags) continue;
    const auto type = make_owned(api_, api_->ReleaseTypeInfo, api_->SessionGetInputTypeInfo, session_.get(), index);
    const OrtTensorTypeAndShapeInfo* tensor = nullptr;
    std::array<std::int64_t, 2> shape{};
    api_.check(api_->CastTypeInfoToTensorInfo(type.get(), &tensor));
    if (tensor != nullptr) api_.check(api_->GetDimensions(tensor, shape.data(), shape.size()));
    if (shape[0] > kMaxBatchSize)
      throw Error("its batch has {} positions, and the limit is {}", shape[0], kMaxBatchSize);
    fixed_batch_size_ = static_cast<int>(std::max<std::int64_t>(0, shape[0]));
    if (shape[1] == kBasicFlags || shape[1] == kEnteringKingFlags) flags_ = static_cast<int>(shape[1]);
  }
  if (flags_ == 0)
    throw Error("it has no input2 of {} or {} planes, as dlshogi's networks have", kBasicFlags, kEnteringKingFlags);
}

void Session::keep_to(const std::vector<int>& sizes) {
  sizes_ = sizes;
  // TensorRT builds again whenever the range of sizes widens, so both ends come first.
  std::vector<int> order = sizes;
  if (order.size() > 1) std::swap(order[1], order.back());
  for (const int size : order) {
    std::vector<Response> responses(size);
    run(std::vector<Request>(size), responses);
  }
}

std::size_t Session::padded_size(std::size_t size) const {
  const auto fitting = std::ranges::lower_bound(sizes_, static_cast<int>(size));
  return fitting != sizes_.end() ? *fitting : std::max<std::size_t>(fixed_batch_size_, size);
}

Owned<OrtValue> Session::input(std::span<const Request> requests, int first_channel, int channels,
                               std::vector<float>& numbers) const {
  const std::array<std::int64_t, 4> shape = {static_cast<std::int64_t>(padded_size(requests.size())), channels, 9, 9};
  numbers.resize(shape[0] * channels * kSquares);
  auto number = numbers.begin();
  for (const Request& request : requests) {
    for (int channel = first_channel; channel < first_channel + channels; ++channel) {
      for (int square = 0; square < kSquares; ++square) *number++ = request.features.at(square, channel) ? 1 : 0;
    }
  }
  return make_owned(api_, api_->ReleaseValue, api_->CreateTensorWithDataAsOrtValue, memory_.get(), numbers.data(),
                    numbers.size() * sizeof(float), shape.data(), shape.size(), ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT);
}

const float* Session::numbers_of(OrtValue* output, const char* name, std::size_t count) const {
  const auto shape = make_owned(api_, api_->ReleaseTensorTypeAndShapeInfo, api_->GetTensorTypeAndShape, output);
  ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
  std::size_t size = 0;
  api_.check(api_->GetTensorElementType(shape.get(), &type));
  api_.check(api_->GetTensorShapeElementCount(shape.get(), &size));
  if (type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT || size != count)
    throw Error("its {} is not {} FP32 numbers for this batch", name, count);
  void* numbers = nullptr;
  api_.check(api_->GetTensorMutableData(output, &numbers));
  return static_cast<const float*>(numbers);
}

void Session::run(std::span<const Request> requests, std::span<Response> responses) {
  std::array<std::vector<float>, 2> numbers;
  const Owned<OrtValue> planes = input(requests, 0, kBoardPlanes, numbers[0]);
  const Owned<OrtValue> flags = input(requests, kBoardPlanes, flags_, numbers[1]);
  const std::array inputs = {planes.get(), flags.get()};
  std::array<OrtValue*, 2> outputs{};
  {
    const std::scoped_lock lock(mutex_);
    api_.check(api_->Run(session_.get(), nullptr, kInputNames.data(), inputs.data(), inputs.size(), kOutputNames.data(),
                         outputs.size(), outputs.data()));
  }
  const Owned<OrtValue> policy(outputs[0], api_->ReleaseValue);
  const Owned<OrtValue> value(outputs[1], api_->ReleaseValue);
  const std::size_t size = padded_size(requests.size());
  const float* logits = numbers_of(policy.get(), kOutputNames[0], size * kLabels);
  const float* const values = numbers_of(value.get(), kOutputNames[1], size);
  for (std::size_t index = 0; index < requests.size(); ++index, logits += kLabels) {
    if (values[index] < 0 || values[index] > 1)
      throw Error("its output_value is not between 0 and 1; is the sigmoid missing?");
    Response& response = responses[index];
    response.value = values[index];
    response.best_label = static_cast<int>(std::max_element(logits, logits + kLabels) - logits);
    for (int move = 0; move < requests[index].move_count; ++move) {
      response.logits[move] = logits[requests[index].labels[move]];
    }
  }
}

}  // namespace tokin::nn::onnxruntime
