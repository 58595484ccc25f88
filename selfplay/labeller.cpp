#include "selfplay/labeller.h"

#include "engine/formats/score.h"
#include "mcts/separate_searches.h"
#include "nn/bulk_evaluator.h"
#include "nn/softmax.h"
#include "selfplay/candidates.h"

namespace tokin::selfplay {
namespace {

// Between blocks the network runs dry, so each has several batches for every thread.
constexpr std::size_t kBatchesInBlock = 8;

class NetworkLabeller final : public Labeller {
 public:
  NetworkLabeller(nn::Evaluator& evaluator, int threads, bool with_candidates)
      : attributes_(evaluator.attributes()), evaluator_(evaluator, threads), with_candidates_(with_candidates) {}

  std::size_t block_size() const override {
    constexpr int kBlocksASecond = 10;
    return std::max<std::size_t>(attributes_.rough_rate / kBlocksASecond, kBatchesInBlock * attributes_.batch_size);
  }

  void label(std::span<LabelledPosition> positions, const std::stop_token& /*stop*/) override {
    evaluator_.evaluate(
        0, positions.size(), [&](std::size_t index) -> const Position& { return positions[index].position; },
        [&](std::size_t index, std::span<const Move> moves, const nn::Evaluation& evaluation) {
          const auto best = std::ranges::max_element(evaluation.logits);
          positions[index].move = moves[best - evaluation.logits.begin()];
          positions[index].score = score_of_value(evaluation.value);
          if (!with_candidates_) return;
          positions[index].candidates =
              as_visits(nn::softmax(evaluation.logits), [&](std::size_t move) { return moves[move]; });
        });
    count_labelled(positions.size());
  }

 private:
  nn::Attributes attributes_;
  nn::BulkEvaluator evaluator_;
  bool with_candidates_;
};

class SearchLabeller final : public Labeller {
 public:
  SearchLabeller(mcts::SearchPool& pool, int playouts, const mcts::Settings& settings)
      : pool_(pool), playouts_(playouts), settings_(settings) {}

  std::size_t block_size() const override { return kBatchesInBlock * pool_.capacity(); }

  void label(std::span<LabelledPosition> positions, const std::stop_token& stop) override {
    // Every task of the pool has a tree all the time, which would leave each too little at the usual share.
    const mcts::Limits limits{.playouts = playouts_,
                              .may_extend = true,
                              .may_reuse_tree = false,
                              .tree_bytes = 2 * pool_.tree_bytes_for(pool_.capacity())};
    const auto start = [&](std::size_t index, mcts::Search& search) {
      search.start(Game(positions[index].position), settings_, limits);
      return true;
    };
    const auto read = [&](std::size_t index, const mcts::Search& search) {
      const std::vector<mcts::RootMove> moves = search.root_moves();
      positions[index].move = moves[0].move;
      // A declaration is no move, so the search does not try it at its root.
      positions[index].score =
          can_declare_win(positions[index].position) ? kWinningScore : score_of_value(moves[0].value);
      for (const mcts::RootMove& move : moves) {
        if (!search.is_solved() && is_candidate(move)) positions[index].candidates.push_back({move.move, move.visits});
      }
      count_labelled(1);
    };
    mcts::SeparateSearches{positions.size(), start, read}.run(pool_, [&] {
      if (stop.stop_requested()) pool_.cancel();
    });
  }

 private:
  mcts::SearchPool& pool_;
  int playouts_;
  mcts::Settings settings_;
};

}  // namespace

std::unique_ptr<Labeller> make_network_labeller(nn::Evaluator& evaluator, int threads, bool with_candidates) {
  return std::make_unique<NetworkLabeller>(evaluator, threads, with_candidates);
}

std::unique_ptr<Labeller> make_search_labeller(mcts::SearchPool& pool, int playouts, const mcts::Settings& settings) {
  return std::make_unique<SearchLabeller>(pool, playouts, settings);
}

}  // namespace tokin::selfplay
