#include "cli/backends.h"

#include <spdlog/spdlog.h>

#include "nn/onnx_import.h"

namespace tokin::cli {

std::unique_ptr<nn::Evaluator> make_evaluator(const nn::Network& network, const nn::Settings& settings) {
  auto evaluator = nn::make_evaluator(network, settings, [](const std::string& text) { spdlog::warn("{}", text); });
  spdlog::info("{}", nn::announcement(network, *evaluator));
  return evaluator;
}

std::unique_ptr<nn::Evaluator> load_evaluator(const nn::Settings& settings) {
  return make_evaluator(nn::import_onnx(model_file(settings)), settings);
}

}  // namespace tokin::cli
