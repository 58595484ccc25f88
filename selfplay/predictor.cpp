#include "selfplay/predictor.h"

#include "nn/encoding.h"
#include "selfplay/bulk_evaluator.h"

namespace tokin::selfplay {
namespace {

// A share of the positions that the network computes in a second.
int block_size_for(const nn::Attributes& attributes, int parts) {
  return std::max(attributes.rough_rate / parts, 8 * attributes.batch_size);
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
          predictions[index] = {result.best_label, best, result.value};
        });
    return predictions;
  }

 private:
  BulkEvaluator evaluator_;
};

// What the tasks of one predict() share.
struct PredictionWork {
  std::span<const Sample> samples;
  const mcts::Settings& settings;
  mcts::Limits limits;
  std::vector<Prediction> predictions = std::vector<Prediction>(samples.size());
  std::atomic<std::size_t> next = 0;
};

class PredictionTask final : public Task {
 public:
  explicit PredictionTask(PredictionWork& work) : work_(work) {}

  bool advance(mcts::Search& search) override {
    if (index_) {
      const mcts::RootMove best = search.root_moves().front();
      const Color mover = work_.samples[*index_].position.mover();
      work_.predictions[*index_] = {nn::move_label(mover, best.move), best.move, best.value};
    }
    index_ = work_.next++;
    if (*index_ >= work_.samples.size()) return false;
    search.start(Game(work_.samples[*index_].position), work_.settings, work_.limits);
    return true;
  }

 private:
  PredictionWork& work_;
  std::optional<std::size_t> index_;
};

class SearchPredictor final : public Predictor {
 public:
  SearchPredictor(nn::Evaluator& evaluator, int threads, int playouts, const mcts::Settings& settings)
      : Predictor(block_size_for(evaluator.attributes(), 56)),
        pool_(evaluator, threads),
        playouts_(playouts),
        settings_(settings) {}

  std::vector<Prediction> predict(std::span<const Sample> samples) override {
    PredictionWork work{samples, settings_, {.playouts = playouts_, .may_extend = true, .may_reuse_tree = false}};
    pool_.run([&] { return std::make_unique<PredictionTask>(work); }, std::ssize(samples));
    return std::move(work.predictions);
  }

 private:
  SearchPool pool_;
  int playouts_;
  mcts::Settings settings_;
};

}  // namespace

std::unique_ptr<Predictor> make_predictor(nn::Evaluator& evaluator, int threads, int playouts,
                                          const mcts::Settings& settings) {
  if (playouts == 0) return std::make_unique<NetworkPredictor>(evaluator, threads);
  return std::make_unique<SearchPredictor>(evaluator, threads, playouts, settings);
}

}  // namespace tokin::selfplay
