#include "nn/backends/cudnn/pass_queue.h"

#include <gmock/gmock.h>

#include <array>
#include <stdexcept>

namespace tokin::nn::cudnn {
namespace {

struct SizedBatch {
  int boards;
  int load() const { return boards; }
};

// Its pass ends when somebody waits for it.
struct FakeLane {
  void launch(std::span<SizedBatch* const> batches) {
    if (is_broken) throw std::runtime_error("broken");
    EXPECT_FALSE(std::exchange(is_busy, true));
    passes.emplace_back();
    for (const SizedBatch* batch : batches) passes.back().push_back(batch->boards);
  }
  bool is_idle() const { return !is_busy; }
  void wait() { is_busy = false; }

  bool is_busy = false;
  bool is_broken = false;
  std::vector<std::vector<int>> passes;
};

class PassQueueTest : public ::testing::Test {
 protected:
  using Passes = std::vector<std::vector<int>>;

  void SetUp() override {
    for (SizedBatch& batch : batches_) queue_.submit(batch);
  }

  std::array<FakeLane, 2> lanes_;
  PassQueue<FakeLane, SizedBatch> queue_{lanes_, 10};
  std::array<SizedBatch, 6> batches_{{{1}, {2}, {4}, {6}, {3}, {5}}};
};

TEST_F(PassQueueTest, WaitingBatchesShareTheNextPassInOrderAsFarAsTheyFit) {
  EXPECT_TRUE(queue_.has_launched(batches_[1]));
  EXPECT_FALSE(queue_.has_launched(batches_[2]));
  queue_.await_launch(batches_[5]);
  EXPECT_EQ(lanes_[0].passes, (Passes{{1}, {4, 6}}));
  EXPECT_EQ(lanes_[1].passes, (Passes{{2}, {3, 5}}));
}

TEST_F(PassQueueTest, ALaneThatEndsOutOfTurnIsUsedAtOnce) {
  lanes_[1].is_busy = false;
  queue_.withdraw(batches_[3]);
  EXPECT_TRUE(queue_.has_launched(batches_[4]));
  EXPECT_EQ(lanes_[1].passes, (Passes{{2}, {4, 3}}));
}

TEST_F(PassQueueTest, AnErrorTakesOnlyTheCallersBatchOut) {
  lanes_[0].is_broken = true;
  EXPECT_THROW(queue_.await_launch(batches_[3]), std::runtime_error);
  lanes_[0].is_broken = false;
  queue_.await_launch(batches_[2]);
  EXPECT_EQ(lanes_[0].passes, (Passes{{1}, {4, 3}}));
}

}  // namespace
}  // namespace tokin::nn::cudnn
