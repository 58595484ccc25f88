#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "nn/backends/onnxruntime/api.h"
#include "nn/backends/onnxruntime/providers.h"
#include "nn/evaluator.h"
#include "nn/settings.h"

namespace tokin::nn::onnxruntime {

// `provider` is one of kProviders, but not auto. Throws Error.
std::unique_ptr<Evaluator> make_evaluator(const Api& api, const std::filesystem::path& model, const Settings& settings,
                                          std::string_view provider, int device);

}  // namespace tokin::nn::onnxruntime
