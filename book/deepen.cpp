#include "book/deepen.h"

#include <bit>
#include <future>
#include <mutex>
#include <utility>

#include "book/yaneuraou.h"
#include "engine/formats/score.h"
#include "engine/formats/sfen.h"
#include "io/stopwatch.h"
#include "mcts/separate_searches.h"

namespace tokin::book {
namespace {

std::vector<Entry> entries_of_search(const mcts::Search& search, const DeepenSettings& settings) {
  const int depth = kLeastSearchDepth + static_cast<int>(std::bit_width(static_cast<unsigned>(settings.playouts))) - 1;
  std::vector<Entry> entries;
  for (const mcts::RootMove& root_move : search.root_moves()) {
    if (std::ssize(entries) == settings.moves) break;
    if (!entries.empty() && root_move.visits == 0 && root_move.verdict.is_open()) continue;
    const std::vector<Move> line = search.line_after(root_move.move);
    int score = score_of_value(root_move.value);
    // A move of few visits may have a higher value than the search's choice, but must not outrank it.
    if (!entries.empty() && score > entries[0].score) score = entries[0].score - 1;
    entries.push_back({root_move.move, line.size() > 1 ? line[1] : Move{}, score, depth});
  }
  return entries;
}

// The searches of one round, and the results that have yet to be stored.
class DeepeningSearches {
 public:
  DeepeningSearches(mcts::SearchPool& pool, const DeepenSettings& settings, const mcts::Settings& search,
                    const DeepenListener& listener)
      : pool_(pool), settings_(settings), search_(search), listener_(listener) {}

  std::int64_t enough_at_once() const { return pool_.tasks_to_fill(usual_leaves()); }

  bool is_cancelled() const { return is_cancelled_; }
  std::int64_t searched() const { return searched_; }

  void run(std::span<SearchedPosition> round) {
    if (round.empty()) return;
    mcts::Limits limits{
        .playouts = settings_.playouts, .may_extend = true, .may_reuse_tree = false, .lines = settings_.moves};
    const auto start = [&](std::size_t index, mcts::Search& search) {
      // Without the moves that led there: a position has one value, by whichever way it is reached.
      search.start(Game(round[index].position), search_, limits);
      return true;
    };
    const auto read = [&](std::size_t index, const mcts::Search& search) { take_result(round[index], search); };
    const mcts::SeparateSearches searches{round.size(), start, read, /*is_wide=*/true, usual_leaves()};
    limits.tree_bytes = pool_.tree_bytes_for(searches.most_at_once(pool_));
    searches.run(pool_, [this] { report(); });
    report();
  }

  void store() {
    std::unique_lock lock(mutex_);
    const std::string lines = std::exchange(unstored_lines_, {});
    const std::int64_t positions = searched_ - std::exchange(stored_, searched_);
    lock.unlock();
    if (positions > 0) listener_.store(lines, positions);
    since_store_ = {};
  }

 private:
  // A longer search has more leaves under way.
  int usual_leaves() const {
    constexpr int kPlayoutsOfNarrowSearch = 32;
    constexpr int kMostLeavesCountedOn = 32;
    return std::clamp(settings_.playouts / kPlayoutsOfNarrowSearch, 1, kMostLeavesCountedOn);
  }

  void take_result(SearchedPosition& searched, const mcts::Search& search) {
    searched.entries = entries_of_search(search, settings_);
    const std::string sfen = to_sfen(searched.position);
    const std::scoped_lock lock(mutex_);
    append_yaneuraou(unstored_lines_, sfen, searched.entries);
    ++searched_;
  }

  void report() {
    try {
      if (since_store_.seconds() >= 1) store();
      is_cancelled_ = is_cancelled_ || !listener_.keep_going(searched_);
    } catch (...) {
      pool_.cancel();
      throw;
    }
    if (is_cancelled_) pool_.cancel();
  }

  mcts::SearchPool& pool_;
  const DeepenSettings& settings_;
  const mcts::Settings& search_;
  const DeepenListener& listener_;
  bool is_cancelled_ = false;
  Stopwatch since_store_;

  std::mutex mutex_;
  std::string unstored_lines_;
  std::atomic<std::int64_t> searched_ = 0;
  std::int64_t stored_ = 0;
};

// Small rounds follow the best lines further. But picking takes a microsecond or two for each position of the book,
// about as long as a GPU takes for a playout, and a round must outlast that with room to spare.
std::int64_t size_of_round(std::int64_t book_size, int playouts, std::int64_t enough_at_once) {
  constexpr int kPlayoutsForEachBookPosition = 8;
  constexpr int kLargestShare = 4;
  constexpr int kSmallestShare = 64;
  const int share = std::clamp(playouts / kPlayoutsForEachBookPosition, kLargestShare, kSmallestShare);
  return std::max(enough_at_once, book_size / share);
}

}  // namespace

int draw_score_of(const mcts::Settings& search) {
  return score_of_value((search.draw_value_black + 1000 - search.draw_value_white) / 2000.0);
}

DeepenResult deepen(Graph& graph, mcts::SearchPool& pool, std::int64_t count, const DeepenSettings& settings,
                    const mcts::Settings& search, const DeepenListener& listener) {
  DeepeningSearches searches(pool, settings, search, listener);
  DeepenResult result;
  std::vector<SearchedPosition> finished;
  std::vector<SearchedPosition> round;
  std::int64_t unpicked = count;
  const auto plan = [&] {
    graph.add(finished);
    const std::int64_t size = size_of_round(std::ssize(graph), settings.playouts, searches.enough_at_once());
    return graph.pick(std::min(size, unpicked), round, settings.leaves);
  };
  try {
    do {
      auto planning = std::async(std::launch::async, plan);
      searches.run(round);
      const Stopwatch waiting;
      std::vector<SearchedPosition> next = planning.get();
      result.seconds_waited += waiting.seconds();
      unpicked -= std::ssize(next);
      finished = std::exchange(round, std::move(next));
    } while (!searches.is_cancelled() && !(round.empty() && finished.empty()));
  } catch (...) {
    searches.store();
    throw;
  }
  searches.store();
  graph.add(finished);
  result.searched = searches.searched();
  result.has_run_out = !searches.is_cancelled() && unpicked > 0;
  return result;
}

}  // namespace tokin::book
