#pragma once

#include "cli/command_line.h"
#include "selfplay/agreement.h"

namespace tokin::cli {

// Of one model in one precision.
struct AgreementResult {
  std::string model;
  std::string evaluator;
  int batch_size;
  // Spent predicting.
  double seconds = 0;
  selfplay::Agreement agreement;
  // This one's marks minus the first result's, position by position.
  selfplay::Agreement difference;
};

struct AgreementRun {
  std::span<const AgreementResult> results;
  int playouts;
  std::uint64_t skipped_games;
  double seconds;
};

Json to_json(const AgreementRun& run);
std::string to_text(const AgreementRun& run);

}  // namespace tokin::cli
