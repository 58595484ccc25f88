#include <gtest/gtest.h>

#include "measure/benchmarks/search.h"

namespace tokin::measure {
namespace {

TEST(Steadiness, ComparesASearchWithItsFirstFiveSecondsAndItsMedian) {
  std::vector<double> rates(10, 100);
  EXPECT_FALSE(steadiness_of(rates));
  rates.insert(rates.end(), {80, 80, 80, 80, 80, 80, 80, 80, 80, 30});
  EXPECT_DOUBLE_EQ(steadiness_of(rates)->share_of_start, 0.875);
  EXPECT_DOUBLE_EQ(steadiness_of(rates)->slowest_share_of_median, 30.0 / 90);
}

}  // namespace
}  // namespace tokin::measure
