#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

#include "nn/backends/onnxruntime/api.h"
#include "nn/backends/onnxruntime/providers.h"
#include "nn/evaluator.h"
#include "nn/settings.h"

namespace tokin::nn::onnxruntime {

// Throws Error.
std::unique_ptr<Evaluator> make_evaluator(const Api& api, const std::filesystem::path& model, const Settings& settings,
                                          const Placement& placement);

}  // namespace tokin::nn::onnxruntime
