#include "selfplay/predictor.h"

#include <future>

#include "engine/rules/movegen.h"
#include "nn/encoding.h"

namespace tokin::selfplay {
namespace {

// One more than keep the network busy, since a batch waits while it is filled and read.
int default_threads(const nn::Attributes& attributes) {
  return attributes.batches_in_flight + (attributes.shares_cores ? 0 : attributes.devices);
}

// A share of the positions that the network computes in a second.
int block_size_for(const nn::Attributes& attributes, int parts) {
  return std::max(attributes.rough_rate / parts, 8 * attributes.batch_size);
}

class NetworkPredictor final : public Predictor {
 public:
  NetworkPredictor(nn::Evaluator& evaluator, int threads)
      : Predictor(block_size_for(evaluator.attributes(), 14)),
        batch_size_(evaluator.batch_size()),
        batches_(threads > 0 ? threads : default_threads(evaluator.attributes())) {
    for (auto& batch : batches_) batch = evaluator.make_batch();
  }

  std::vector<Prediction> predict(std::span<const Sample> samples) override {
    std::vector<Prediction> predictions(samples.size());
    std::atomic<std::size_t> next = 0;
    const auto work = [&](nn::Batch& batch) {
      std::vector<MoveList> moves(batch_size_);
      for (std::size_t first = 0; (first = next.fetch_add(batch_size_)) < samples.size();) {
        const auto part = samples.subspan(first, std::min(batch_size_, samples.size() - first));
        predict_batch(batch, part, moves, &predictions[first]);
      }
    };
    std::vector<std::future<void>> threads;
    threads.reserve(batches_.size());
    for (const auto& batch : batches_) threads.push_back(std::async(std::launch::async, work, std::ref(*batch)));
    for (auto& thread : threads) thread.get();
    return predictions;
  }

 private:
  static void predict_batch(nn::Batch& batch, std::span<const Sample> samples, std::span<MoveList> moves,
                            Prediction* predictions) {
    batch.clear();
    for (int index = 0; index < std::ssize(samples); ++index) {
      moves[index] = legal_moves(samples[index].position);
      batch.add(samples[index].position, moves[index]);
    }
    batch.submit();
    batch.wait();
    for (int index = 0; index < std::ssize(samples); ++index) {
      const nn::Evaluation result = batch.result(index);
      const auto best = static_cast<int>(std::ranges::max_element(result.logits) - result.logits.begin());
      predictions[index] = {result.best_label, moves[index][best], result.value};
    }
  }

  std::size_t batch_size_;
  std::vector<std::unique_ptr<nn::Batch>> batches_;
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
