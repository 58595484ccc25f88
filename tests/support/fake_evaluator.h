#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "engine/rules/movegen.h"
#include "io/error.h"
#include "nn/evaluator.h"

namespace tokin::test {

// A network that is a hash of the position: instant, and the same on every machine.
class FakeEvaluator final : public nn::Evaluator {
 public:
  explicit FakeEvaluator(int batch_size = 16, int gpus = 0) : batch_size_(batch_size), gpus_(gpus) {}

  // From 0 up to 1, in steps that a float holds exactly.
  static float noise(std::uint64_t key, int salt) {
    key = (key + salt) * 0x9E3779B97F4A7C15ULL;
    return static_cast<float>((key ^ key >> 31) * 0xBF58476D1CE4E5B9ULL >> 54) / 1024;
  }

  // Likes a move much the same in every position, so that lines transpose as with a real network.
  static float transposing_logit(const Position& position, Move move) {
    return 12 * noise(0, move.bits()) + 2 * noise(position.key(), move.bits());
  }

  std::function<float(const Position&)> value = [](const Position& position) {
    return 0.25F + noise(position.key(), -1) / 2;
  };
  std::function<float(const Position&, Move)> logit = [](const Position& position, Move move) {
    return 8 * noise(position.key(), move.bits());
  };
  // Every batch fails once this many have succeeded.
  std::atomic<std::int64_t> passes_before_fault = std::numeric_limits<std::int64_t>::max();
  // Whether its batches say that they need no waiting for.
  bool is_ready = false;

  std::unique_ptr<nn::Batch> make_batch() override { return std::make_unique<FakeBatch>(*this); }
  nn::Attributes attributes() const override {
    if (gpus_ == 0) return {.batch_size = batch_size_, .most_under_way = batch_size_};
    return {.batch_size = batch_size_, .search_threads = 2 * gpus_, .shares_cores = false, .may_be_lost = true};
  }
  std::string description() const override { return "fake"; }

 private:
  class FakeBatch final : public nn::Batch {
   public:
    explicit FakeBatch(FakeEvaluator& owner) : owner_(owner) {}

    int add(const Position& position, std::span<const Move> moves) override {
      if (load() >= owner_.batch_size_) throw Error("the batch overflows");
      values_.push_back(owner_.value(position));
      std::vector<float>& logits = logits_.emplace_back();
      for (const Move move : moves) logits.push_back(owner_.logit(position, move));
      return load() - 1;
    }
    int load() const override { return static_cast<int>(values_.size()); }
    void submit() override {}
    bool is_ready() const override { return owner_.is_ready; }
    void wait() override {
      if (load() > 0 && owner_.passes_before_fault-- <= 0) throw Error("the fake GPU is lost");
    }
    nn::Evaluation result(int index) const override { return {values_[index], logits_[index], 0}; }
    void clear() override {
      values_.clear();
      logits_.clear();
    }

   private:
    FakeEvaluator& owner_;
    std::vector<float> values_;
    std::vector<std::vector<float>> logits_;
  };

  int batch_size_;
  int gpus_;
};

}  // namespace tokin::test
