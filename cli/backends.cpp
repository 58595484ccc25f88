#include "cli/backends.h"

#include <spdlog/spdlog.h>

#include "cli/log.h"

namespace tokin::cli {

std::unique_ptr<nn::Evaluator> make_evaluator(const nn::Model& model, const nn::Settings& settings) {
  auto evaluator = nn::make_evaluator(model, settings, log_message);
  spdlog::info("{}", nn::announcement(model, *evaluator));
  return evaluator;
}

std::unique_ptr<nn::Evaluator> load_evaluator(const nn::Settings& settings) {
  return make_evaluator(nn::read_model(settings), settings);
}

}  // namespace tokin::cli
