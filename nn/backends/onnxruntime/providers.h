#pragma once

#include <string_view>
#include <vector>

#include "nn/backends/onnxruntime/api.h"

struct OrtSessionOptions;

// An execution provider is ONNX Runtime's code for one kind of hardware. The names are those of kProviders.
namespace tokin::nn::onnxruntime {

// What the provider "auto" tries with this library, best first. The last is cpu.
std::vector<std::string_view> providers_to_try(const Api& api);

// Makes sessions with these options run on that provider. Throws Error.
void use_provider(const Api& api, OrtSessionOptions* options, std::string_view name, int device);

}  // namespace tokin::nn::onnxruntime
