#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>

#include "player/resources.h"

namespace tokin::app {

// One loaded network for the opponent, the analysis and the reviews. For any thread.
class SharedNetwork {
 public:
  // While one exists, the batches of a background evaluator wait. On two cores a review would otherwise make the
  // opponent several times slower.
  class Precedence {
   public:
    explicit Precedence(SharedNetwork& network);
    Precedence(const Precedence&) = delete;
    Precedence& operator=(const Precedence&) = delete;
    ~Precedence();

   private:
    SharedNetwork& network_;
  };

  explicit SharedNetwork(player::EvaluatorFactory load) : load_(std::move(load)) {}

  // For Players. It loads the network only if the settings have changed, as when a Player gives up on the GPU.
  player::EvaluatorFactory factory();
  // The network that was loaded last. A Player must have asked for one.
  std::unique_ptr<nn::Evaluator> background_evaluator();

 private:
  player::EvaluatorFactory load_;
  std::mutex mutex_;
  nn::Settings settings_;
  std::shared_ptr<nn::Evaluator> loaded_;
  int precedences_ = 0;
  std::condition_variable is_free_;
};

}  // namespace tokin::app
