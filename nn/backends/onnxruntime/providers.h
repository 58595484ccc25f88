#pragma once

#include <string_view>
#include <vector>

#include "nn/backends/onnxruntime/api.h"

struct OrtSessionOptions;

// An execution provider is ONNX Runtime's code for one kind of hardware. The names are those of kProviders.
namespace tokin::nn::onnxruntime {

struct Placement {
  // Not auto.
  std::string_view provider;
  int device;
  // OpenVINO also runs on CPUs. Unless this is set, its device 0 is whichever it was built to prefer.
  bool needs_gpu;
};

// What the provider "auto" tries with this library, best first. The last is cpu.
std::vector<std::string_view> providers_to_try(const Api& api);

// The rising sizes that runs are padded to, or none. Providers for GPUs plan or compile anew for each size that they
// meet.
std::vector<int> run_sizes(std::string_view name, int batch_size);

// Makes sessions with these options run on that provider. Throws Error.
void use_provider(const Api& api, OrtSessionOptions* options, const Placement& placement);

}  // namespace tokin::nn::onnxruntime
