#include "nn/backends/onnxruntime/session.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>

#include "io/error.h"
#include "nn/settings.h"

namespace tokin::nn::onnxruntime {
namespace {

constexpr std::array kInputNames = {"input1", "input2"};
constexpr std::array kOutputNames = {"output_policy", "output_value"};

struct Provider {
  std::string_view name;
  // As the library spells it.
  const char* own_name;
  // The library's function that takes a device's number, where it has one.
  const char* function;
  // TensorRT builds for minutes when a model loads.
  bool must_be_asked_for = false;
};

constexpr std::array kKnownProviders = {
    Provider{"cuda", "CUDA", "OrtSessionOptionsAppendExecutionProvider_CUDA"},
    Provider{"tensorrt", "Tensorrt", "OrtSessionOptionsAppendExecutionProvider_Tensorrt", true},
    Provider{"directml", "Dml", "OrtSessionOptionsAppendExecutionProvider_DML"},
    Provider{"migraphx", "MIGraphX", "OrtSessionOptionsAppendExecutionProvider_MIGraphX"},
    Provider{"openvino", "OpenVINO", nullptr},
    Provider{"coreml", "CoreML", nullptr},
    Provider{"webgpu", "WebGPU", nullptr, true},
};

bool is_in_library(const Api& api, const Provider& provider) {
  char** names = nullptr;
  int count = 0;
  api.call(kGetAvailableProviders, &names, &count);
  const std::string wanted = std::string(provider.own_name) + "ExecutionProvider";
  const bool is_there =
      std::any_of(names, names + count, [&](const char* name) { return boost::iequals(name, wanted); });
  api.call(kReleaseAvailableProviders, names, count);
  return is_there;
}

Object session_options(const Api& api, std::string_view name, int device, int threads) {
  Object options = api.make(Kind::kSessionOptions, kCreateSessionOptions);
  api.call(kSetIntraOpNumThreads, options.get(), threads);
  const auto* provider = std::ranges::find(kKnownProviders, name, &Provider::name);
  if (provider == kKnownProviders.end()) return options;
  if (!is_in_library(api, *provider)) throw Error("this build of it lacks that provider");
  if (name == "directml") api.call(kDisableMemPattern, options.get());
  if (provider->function != nullptr) {
    api.check(api.library().function<Status(Handle, int)>(provider->function)(options.get(), device));
  } else {
    api.call(kSessionOptionsAppendExecutionProvider, options.get(), provider->own_name, nullptr, nullptr, 0);
  }
  return options;
}

Object quiet_environment(const Api& api) {
  // GUIs never read standard error, and errors come back as statuses.
  constexpr int kLogOnlyFatalErrors = 4;
  Object environment = api.make(Kind::kEnv, kCreateEnv, kLogOnlyFatalErrors, "tokin");
  api.call(kDisableTelemetryEvents, environment.get());
  return environment;
}

}  // namespace

std::vector<std::string_view> providers_to_try(const Api& api) {
  std::vector<std::string_view> names;
  for (const Provider& provider : kKnownProviders) {
    if (!provider.must_be_asked_for && is_in_library(api, provider)) names.push_back(provider.name);
  }
  names.emplace_back("cpu");
  return names;
}

Session::Session(const Api& api, const std::filesystem::path& model, std::string_view provider, int device, int threads)
    : api_(api),
      environment_(quiet_environment(api)),
      memory_(api.make(Kind::kMemoryInfo, kCreateCpuMemoryInfo, /*allocator=*/0, /*memory=*/0)),
      session_(api.make(Kind::kSession, kCreateSession, environment_.get(), model.c_str(),
                        session_options(api, provider, device, threads).get())) {
  read_input_shapes();
}

void Session::read_input_shapes() {
  Handle allocator = nullptr;
  std::size_t count = 0;
  api_.call(kGetAllocatorWithDefaultOptions, &allocator);
  api_.call(kSessionGetInputCount, session_.get(), &count);
  for (std::size_t index = 0; index < count; ++index) {
    char* name = nullptr;
    api_.call(kSessionGetInputName, session_.get(), index, allocator, &name);
    const bool has_flags = std::string_view(name) == kInputNames[1];
    api_.call(kAllocatorFree, allocator, name);
    if (!has_flags) continue;
    const Object type = api_.make(Kind::kTypeInfo, kSessionGetInputTypeInfo, session_.get(), index);
    Handle tensor = nullptr;
    std::array<std::int64_t, 2> shape{};
    api_.call(kCastTypeInfoToTensorInfo, type.get(), &tensor);
    if (tensor != nullptr) api_.call(kGetDimensions, tensor, shape.data(), shape.size());
    if (shape[0] > kMaxBatchSize)
      throw Error("its batch has {} positions, and the limit is {}", shape[0], kMaxBatchSize);
    fixed_batch_size_ = static_cast<int>(std::max<std::int64_t>(0, shape[0]));
    if (shape[1] == kBasicFlags || shape[1] == kEnteringKingFlags) flags_ = static_cast<int>(shape[1]);
  }
  if (flags_ == 0)
    throw Error("it has no input2 of {} or {} planes, as dlshogi's have", kBasicFlags, kEnteringKingFlags);
}

Object Session::input(std::span<const Request> requests, int first_channel, int channels,
                      std::vector<float>& numbers) const {
  const std::array<std::int64_t, 4> shape = {std::max<std::int64_t>(fixed_batch_size_, std::ssize(requests)), channels,
                                             9, 9};
  numbers.resize(shape[0] * channels * kSquares);
  auto number = numbers.begin();
  for (const Request& request : requests) {
    for (int channel = first_channel; channel < first_channel + channels; ++channel) {
      for (int square = 0; square < kSquares; ++square) *number++ = request.features.at(square, channel) ? 1 : 0;
    }
  }
  return api_.make(Kind::kValue, kCreateTensorWithDataAsOrtValue, memory_.get(), numbers.data(),
                   numbers.size() * sizeof(float), shape.data(), shape.size(), kFloatElements);
}

const float* Session::numbers_of(const Object& output, const char* name, std::size_t count) const {
  const Object shape = api_.make(Kind::kTensorTypeAndShapeInfo, kGetTensorTypeAndShape, output.get());
  int type = 0;
  std::size_t size = 0;
  api_.call(kGetTensorElementType, shape.get(), &type);
  api_.call(kGetTensorShapeElementCount, shape.get(), &size);
  if (type != kFloatElements || size != count) throw Error("its {} is not {} FP32 numbers for this batch", name, count);
  void* numbers = nullptr;
  api_.call(kGetTensorMutableData, output.get(), &numbers);
  return static_cast<const float*>(numbers);
}

void Session::run(std::span<const Request> requests, std::span<Response> responses) {
  std::array<std::vector<float>, 2> numbers;
  const Object planes = input(requests, 0, kBoardPlanes, numbers[0]);
  const Object flags = input(requests, kBoardPlanes, flags_, numbers[1]);
  const std::array inputs = {planes.get(), flags.get()};
  std::array<Handle, 2> outputs{};
  {
    const std::scoped_lock lock(mutex_);
    api_.call(kRun, session_.get(), nullptr, kInputNames.data(), inputs.data(), inputs.size(), kOutputNames.data(),
              outputs.size(), outputs.data());
  }
  const Object policy = api_.own(Kind::kValue, outputs[0]);
  const Object value = api_.own(Kind::kValue, outputs[1]);
  const std::size_t size = std::max<std::size_t>(fixed_batch_size_, requests.size());
  const float* logits = numbers_of(policy, kOutputNames[0], size * kLabels);
  const float* const values = numbers_of(value, kOutputNames[1], size);
  for (std::size_t index = 0; index < requests.size(); ++index, logits += kLabels) {
    if (values[index] < 0 || values[index] > 1)
      throw Error("its output_value is no winning chance; is the sigmoid missing?");
    Response& response = responses[index];
    response.value = values[index];
    response.best_label = static_cast<int>(std::max_element(logits, logits + kLabels) - logits);
    for (int move = 0; move < requests[index].move_count; ++move) {
      response.logits[move] = logits[requests[index].labels[move]];
    }
  }
}

}  // namespace tokin::nn::onnxruntime
