#include "nn/smallest_batch.h"

#include <gtest/gtest.h>

#include <cmath>

namespace tokin::nn {
namespace {

constexpr double kWave = 128;
constexpr double kWaveSeconds = 3e-4;

double side_by_side(int count, int size) { return std::ceil(count * size / kWave) * kWaveSeconds; }
double in_turn(int count, int size) { return count * std::ceil(size / kWave) * kWaveSeconds; }

TEST(SmallestBatch, IsTheLeastWhereLaunchesRunSideBySide) {
  EXPECT_EQ(smallest_batch(side_by_side, 128, 8), 8);
  EXPECT_EQ(smallest_batch(side_by_side, 128, 64), 64);
  EXPECT_EQ(smallest_batch(side_by_side, 5, 8), 5);
}

TEST(SmallestBatch, FillsTheCardWhereLaunchesRunInTurn) {
  EXPECT_EQ(smallest_batch(in_turn, 128, 8), 128);
  EXPECT_EQ(smallest_batch(in_turn, 1024, 8), 128);
}

TEST(SmallestBatch, ASlowNetworkIsTimedOnlyOnce) {
  EXPECT_EQ(smallest_batch([](int count, int size) { return 1e-3 * count * size; }, 128, 8), 64);
}

}  // namespace
}  // namespace tokin::nn
