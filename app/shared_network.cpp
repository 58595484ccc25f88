#include "app/shared_network.h"

namespace tokin::app {
namespace {

using WaitForTurn = std::function<void()>;

class PoliteBatch final : public nn::Batch {
 public:
  PoliteBatch(std::unique_ptr<nn::Batch> batch, WaitForTurn wait_for_turn)
      : batch_(std::move(batch)), wait_for_turn_(std::move(wait_for_turn)) {}

  void expect(const Position& position) const override { batch_->expect(position); }
  int add(const Position& position, std::span<const Move> moves) override { return batch_->add(position, moves); }
  int load() const override { return batch_->load(); }
  void submit() override {
    wait_for_turn_();
    batch_->submit();
  }
  bool is_ready() const override { return batch_->is_ready(); }
  void wait() override { batch_->wait(); }
  nn::Evaluation result(int index) const override { return batch_->result(index); }
  void clear() override { batch_->clear(); }

 private:
  std::unique_ptr<nn::Batch> batch_;
  WaitForTurn wait_for_turn_;
};

class BorrowedEvaluator final : public nn::Evaluator {
 public:
  explicit BorrowedEvaluator(std::shared_ptr<nn::Evaluator> lender, WaitForTurn wait_for_turn = {})
      : lender_(std::move(lender)), wait_for_turn_(std::move(wait_for_turn)) {}

  std::unique_ptr<nn::Batch> make_batch() override {
    if (!wait_for_turn_) return lender_->make_batch();
    return std::make_unique<PoliteBatch>(lender_->make_batch(), wait_for_turn_);
  }
  nn::Attributes attributes() const override { return lender_->attributes(); }
  std::string description() const override { return lender_->description(); }

 private:
  std::shared_ptr<nn::Evaluator> lender_;
  WaitForTurn wait_for_turn_;
};

}  // namespace

SharedNetwork::Precedence::Precedence(SharedNetwork& network) : network_(network) {
  const std::scoped_lock lock(network_.mutex_);
  ++network_.precedences_;
}

SharedNetwork::Precedence::~Precedence() {
  const std::scoped_lock lock(network_.mutex_);
  if (--network_.precedences_ == 0) network_.is_free_.notify_all();
}

player::EvaluatorFactory SharedNetwork::factory() {
  return [this](const nn::Settings& settings, const Notify& notify) {
    const std::scoped_lock lock(mutex_);
    if (!loaded_ || settings != settings_) loaded_ = load_(settings, notify);
    settings_ = settings;
    return std::make_unique<BorrowedEvaluator>(loaded_);
  };
}

std::unique_ptr<nn::Evaluator> SharedNetwork::background_evaluator() {
  const std::scoped_lock lock(mutex_);
  return std::make_unique<BorrowedEvaluator>(loaded_, [this] {
    std::unique_lock waiting(mutex_);
    is_free_.wait(waiting, [this] { return precedences_ == 0; });
  });
}

}  // namespace tokin::app
