#pragma once

#include "measure/predictor.h"
#include "measure/record_source.h"

namespace tokin::measure {

// How one predictor did.
struct Comparison {
  // Spent predicting.
  double seconds = 0;
  Agreement agreement;
  // Its measurements minus the first predictor's, position by position.
  Agreement difference;
  // How far its value lies from the first predictor's.
  ClusteredMean value_distance;
};

// Measures every predictor on the first `limit` positions of the records, or on all if that is 0. Throws Error if there
// is none.
std::vector<Comparison> compare(std::span<const std::unique_ptr<Predictor>> predictors, const RecordSource& next_record,
                                int limit);

}  // namespace tokin::measure
