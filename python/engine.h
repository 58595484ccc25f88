#pragma once

#include <mutex>
#include <utility>

#include "engine/formats/training/packed_position.h"
#include "mcts/search_pool.h"
#include "nn/bulk_evaluator.h"
#include "nn/cache.h"
#include "nn/factory.h"

// What tokin.Engine does, without Python. Positions are text that parse_game() reads.
namespace tokin::python {

// Names, each with its value as text.
using OptionValues = std::vector<std::pair<std::string, std::string>>;
// Asked several times a second. The work then ends early, with a result of no use.
using IsInterrupted = std::function<bool()>;

// The legal moves of position i and their logits lie from offsets[i] up to offsets[i + 1].
struct Evaluations {
  std::vector<float> values;
  std::vector<std::int64_t> offsets;
  // Not vectors, as filling them with zeros would keep the GPU waiting.
  std::unique_ptr<std::uint16_t[]> moves;
  std::unique_ptr<float[]> logits;
};

struct SearchedMove {
  mcts::RootMove result;
  float prior;
  std::vector<Move> line;
};

// Calls from several threads take turns.
class Engine {
 public:
  // The options are the network's and the search's, by their USI names in any letter case, with or without DNN_.
  Engine(const OptionValues& values, const std::string& default_model, const Notify& notify);

  std::string description() const { return announcement_; }

  Evaluations evaluate(std::span<const std::string> positions, const IsInterrupted& is_interrupted);
  // The positions lie end to end.
  Evaluations evaluate_packed(std::string_view positions, Packing packing, const IsInterrupted& is_interrupted);
  // For each position its moves, best first. A search has one leaf under way, unless it `is_wide`.
  std::vector<std::vector<SearchedMove>> search(std::span<const std::string> positions, int playouts, bool is_wide,
                                                const IsInterrupted& is_interrupted);

 private:
  // `position_at` is called once for each index, on any thread.
  Evaluations evaluate_each(std::size_t count, const std::function<Position(std::size_t)>& position_at,
                            const IsInterrupted& is_interrupted);

  std::mutex mutex_;
  mcts::Settings search_settings_;
  // A search has exactly its playouts, unless the user sets an option of the search extension.
  bool may_extend_ = false;
  std::string announcement_;
  std::unique_ptr<nn::Evaluator> backend_;
  // For evaluate(), if searches take INT8 on the CPU without being told to.
  std::unique_ptr<nn::Evaluator> exact_backend_;
  std::unique_ptr<nn::BulkEvaluator> bulk_;
  // Made by the first search.
  std::unique_ptr<nn::CachedEvaluator> cache_;
  std::unique_ptr<mcts::SearchPool> pool_;
};

}  // namespace tokin::python
