#include "nn/backends/onnxruntime/providers.h"

#include <onnxruntime_c_api.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <string>

#include "io/error.h"

namespace tokin::nn::onnxruntime {
namespace {

struct Provider {
  std::string_view name;
  const char* name_in_library;
  // The exported function that adds the provider for a given device. Null if it is added by name instead.
  const char* append_function;
  // Left out of "auto". TensorRT, for one, takes minutes to load a model.
  bool must_be_asked_for = false;
};

// Without cpu, which every session has.
constexpr std::array kKnownProviders = {
    Provider{"cuda", "CUDA", "OrtSessionOptionsAppendExecutionProvider_CUDA"},
    Provider{"tensorrt", "Tensorrt", "OrtSessionOptionsAppendExecutionProvider_Tensorrt", true},
    Provider{"directml", "Dml", "OrtSessionOptionsAppendExecutionProvider_DML"},
    Provider{"migraphx", "MIGraphX", "OrtSessionOptionsAppendExecutionProvider_MIGraphX"},
    Provider{"openvino", "OpenVINO", nullptr},
    Provider{"coreml", "CoreML", nullptr},
    Provider{"webgpu", "WebGPU", nullptr, true},
};

// All four exported functions have the type of CUDA's.
using AppendFunction = decltype(OrtSessionOptionsAppendExecutionProvider_CUDA);

bool is_in_library(const Api& api, const Provider& provider) {
  char** names = nullptr;
  int count = 0;
  api.check(api->GetAvailableProviders(&names, &count));
  const std::string wanted = std::string(provider.name_in_library) + "ExecutionProvider";
  const bool is_there =
      std::any_of(names, names + count, [&](const char* name) { return boost::iequals(name, wanted); });
  api.check(api->ReleaseAvailableProviders(names, count));
  return is_there;
}

// Left to itself, ONNX Runtime would take that of Windows, which in Windows 10 is too old and can end the process.
void load_directml(const Api& api) try {
  const SharedLibrary library(api.folder() / "DirectML.dll");
} catch (const Error& error) {
  throw Error("it needs the DirectML.dll that comes with ONNX Runtime beside its library ({})", error.what());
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

std::vector<int> run_sizes(std::string_view name, int batch_size) {
  if (name == "cpu") return {};
  std::vector<int> sizes = {batch_size};
  // MIGraphX remembers only the last size.
  while (name != "migraphx" && sizes.size() < 4 && sizes.front() > 8)
    sizes.insert(sizes.begin(), (sizes.front() + 1) / 2);
  return sizes;
}

void use_provider(const Api& api, OrtSessionOptions* options, const Placement& placement) {
  const auto [name, device, needs_gpu] = placement;
  const auto provider = std::ranges::find(kKnownProviders, name, &Provider::name);
  if (provider == kKnownProviders.end()) return;
  if (!is_in_library(api, *provider)) throw Error("this build of it lacks that provider");
  if (name == "directml") {
    load_directml(api);
    // DirectML does not support planning a run's memory from earlier runs.
    api.check(api->DisableMemPattern(options));
  }
  if (provider->append_function != nullptr) {
    api.check(api.library().function<AppendFunction>(provider->append_function)(options, device));
  } else {
    const std::string gpu = fmt::format("GPU.{}", device);
    const char* const key = "device_type";
    const char* const value = gpu.c_str();
    const std::size_t keys = name == "openvino" && (needs_gpu || device > 0) ? 1 : 0;
    api.check(api->SessionOptionsAppendExecutionProvider(options, provider->name_in_library, &key, &value, keys));
  }
}

}  // namespace tokin::nn::onnxruntime
