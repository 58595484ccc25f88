#pragma once

#include "cli/command_line.h"
#include "measure/comparison.h"

namespace tokin::cli {

// Of one model in one precision.
struct AgreementResult {
  std::string model;
  std::string evaluator;
  int batch_size;
  measure::Comparison measured;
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
