#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

#include "engine/formats/record.h"
#include "mcts/search_pool.h"

namespace tokin::selfplay {

// A position that has a legal move, and what a labeller makes of it.
struct LabelledPosition {
  Position position;
  // The best. It comes in as the move played, which a labeller without a move leaves.
  Move move{};
  // The mover's. It comes in empty, and stays so if the labeller has no answer.
  std::optional<int> score;
  // They come in empty, which stands for the move alone.
  std::vector<Candidate> candidates;
};

// A source of scores and candidate moves. It sees each position without the moves before it, as a network does.
class Labeller {
 public:
  virtual ~Labeller() = default;

  // How many positions at a time keep it busy.
  virtual std::size_t block_size() const = 0;
  // After a stop the labels are of no use.
  virtual void label(std::span<LabelledPosition> positions, const std::stop_token& stop) = 0;
  // In all calls so far, the present one included. For any thread.
  std::int64_t labelled() const { return labelled_; }

 protected:
  void count_labelled(std::size_t count) { labelled_ += static_cast<std::int64_t>(count); }

 private:
  std::atomic<std::int64_t> labelled_ = 0;
};

// The network's value, and its policy if `with_candidates`. 0 threads chooses by the hardware. The evaluator must
// outlive it.
std::unique_ptr<Labeller> make_network_labeller(nn::Evaluator& evaluator, int threads, bool with_candidates);
// The value of the move that a search chooses, and the visits. The pool must outlive it.
std::unique_ptr<Labeller> make_search_labeller(mcts::SearchPool& pool, int playouts, const mcts::Settings& settings);

}  // namespace tokin::selfplay
