#include "measure/predictor.h"

#include "mcts/separate_searches.h"
#include "nn/bulk_evaluator.h"
#include "nn/encoding.h"
#include "nn/softmax.h"

namespace tokin::measure {
namespace {

// The positions that the network computes in 1 / `parts` of a second, but at least 8 batches.
int block_size_for(const nn::Attributes& attributes, int parts) {
  return std::max(attributes.rough_rate / parts, 8 * attributes.batch_size);
}

float probability_of(Move move, std::span<const Move> moves, std::span<const float> logits) {
  const std::size_t index = std::ranges::find(moves, move) - moves.begin();
  return index < moves.size() ? nn::softmax(logits)[index] : 0;
}

class NetworkPredictor final : public Predictor {
 public:
  NetworkPredictor(nn::Evaluator& evaluator, int threads)
      : Predictor(block_size_for(evaluator.attributes(), 14)), evaluator_(evaluator, threads) {}

  std::vector<Prediction> predict(std::span<const Sample> samples) override {
    std::vector<Prediction> predictions(samples.size());
    evaluator_.evaluate(
        0, samples.size(), [&](std::size_t index) -> const Position& { return samples[index].position; },
        [&](std::size_t index, std::span<const Move> moves, const nn::Evaluation& result) {
          const Move best = moves[std::ranges::max_element(result.logits) - result.logits.begin()];
          predictions[index] = {result.best_label, best, result.value,
                                probability_of(samples[index].move, moves, result.logits)};
        });
    return predictions;
  }

 private:
  nn::BulkEvaluator evaluator_;
};

class SearchPredictor final : public Predictor {
 public:
  SearchPredictor(nn::Evaluator& evaluator, int threads, int playouts, const mcts::Settings& settings)
      : Predictor(block_size_for(evaluator.attributes(), 56)),
        pool_(evaluator, threads),
        playouts_(playouts),
        settings_(settings) {}

  std::vector<Prediction> predict(std::span<const Sample> samples) override {
    std::vector<Prediction> predictions(samples.size());
    const auto start = [&](std::size_t index, mcts::Search& search) {
      search.start(Game(samples[index].position), settings_,
                   {.playouts = playouts_, .may_extend = true, .may_reuse_tree = false});
      return true;
    };
    const auto read = [&](std::size_t index, const mcts::Search& search) {
      const mcts::RootMove best = search.root_moves().front();
      predictions[index] = {nn::move_label(samples[index].position.mover(), best.move), best.move, best.value};
    };
    mcts::SeparateSearches{samples.size(), start, read}.run(pool_);
    return predictions;
  }

 private:
  mcts::SearchPool pool_;
  int playouts_;
  mcts::Settings settings_;
};

}  // namespace

std::unique_ptr<Predictor> make_predictor(nn::Evaluator& evaluator, int threads, int playouts,
                                          const mcts::Settings& settings) {
  if (playouts == 0) return std::make_unique<NetworkPredictor>(evaluator, threads);
  return std::make_unique<SearchPredictor>(evaluator, threads, playouts, settings);
}

}  // namespace tokin::measure
