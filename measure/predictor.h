#pragma once

#include "mcts/search_pool.h"
#include "measure/agreement.h"

namespace tokin::measure {

class Predictor {
 public:
  explicit Predictor(int block_size) : block_size_(block_size) {}
  virtual ~Predictor() = default;

  // One for each sample.
  virtual std::vector<Prediction> predict(std::span<const Sample> samples) = 0;
  // Enough samples to keep the back end busy, and few enough to keep a progress bar moving.
  int block_size() const { return block_size_; }

 private:
  int block_size_;
};

// The network's own move and value if `playouts` is 0, else those of a search from an empty tree. The evaluator must
// outlive it.
std::unique_ptr<Predictor> make_predictor(nn::Evaluator& evaluator, int threads, int playouts,
                                          const mcts::Settings& settings);

}  // namespace tokin::measure
