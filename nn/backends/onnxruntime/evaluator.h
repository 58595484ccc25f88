#pragma once

#include "nn/backends/onnxruntime/session.h"
#include "nn/evaluator.h"
#include "nn/settings.h"

namespace tokin::nn::onnxruntime {

// `provider` is one of kProviders, but not auto.
std::unique_ptr<Evaluator> make_evaluator(const Api& api, const std::filesystem::path& model, const Settings& settings,
                                          std::string_view provider, int device);

}  // namespace tokin::nn::onnxruntime
