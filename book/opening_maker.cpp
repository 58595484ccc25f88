#include "book/opening_maker.h"

#include <random>
#include <unordered_set>

#include "engine/formats/score.h"

namespace tokin::book {
namespace {

// Each attempt has its own seed and its own element of `lines`, so the threads' timing changes nothing.
struct OpeningRound {
  const OpeningSettings& settings;
  const mcts::Settings& search;
  std::size_t first_attempt;
  std::vector<std::optional<Game>> lines;
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> balanced = 0;
};

class OpeningTask final : public mcts::Task {
 public:
  explicit OpeningTask(OpeningRound& round) : round_(round) {}

  bool advance(mcts::Search& search) override {
    if (game_) take_result(search);
    if (!game_) {
      attempt_ = round_.next++;
      if (attempt_ >= round_.lines.size()) return false;
      std::seed_seq seeds{static_cast<std::size_t>(round_.settings.seed), round_.first_attempt + attempt_};
      random_.seed(seeds);
      game_.emplace();
    }
    const mcts::Limits limits{.playouts = round_.settings.playouts * (is_complete() ? 4 : 1), .may_reuse_tree = false};
    search.start(*game_, round_.search, limits);
    return true;
  }

 private:
  bool is_complete() const { return std::ssize(game_->moves()) == round_.settings.plies; }

  void take_result(const mcts::Search& search) {
    const std::vector<mcts::RootMove> root_moves = search.root_moves();
    if (root_moves.empty() || search.is_solved() || game_->history().repetition().occurrences > 1) return game_.reset();
    if (!is_complete()) return game_->play(draw_move(root_moves));
    if (std::abs(score_of_value(root_moves[0].value)) <= round_.settings.max_score) {
      round_.lines[attempt_] = game_;
      ++round_.balanced;
    }
    game_.reset();
  }

  Move draw_move(std::span<const mcts::RootMove> root_moves) {
    const int lowest = score_of_value(root_moves[0].value) - round_.settings.move_margin;
    Move drawn = root_moves[0].move;
    std::uint64_t total = 0;
    for (const mcts::RootMove& root_move : root_moves) {
      if (root_move.visits == 0 || score_of_value(root_move.value) < lowest) continue;
      total += root_move.visits;
      if (random_() % total < root_move.visits) drawn = root_move.move;
    }
    return drawn;
  }

  OpeningRound& round_;
  std::size_t attempt_ = 0;
  std::mt19937_64 random_;
  std::optional<Game> game_;
};

}  // namespace

std::vector<Game> make_openings(mcts::SearchPool& pool, const OpeningSettings& settings, const mcts::Settings& search,
                                const std::function<void(std::size_t)>& on_progress) {
  constexpr std::size_t kMostFruitlessAttempts = 64;
  const auto wanted = static_cast<std::size_t>(settings.count);
  std::vector<Game> lines;
  std::unordered_set<std::uint64_t> endings;
  for (std::size_t attempts = 0, fruitless = 0; lines.size() < wanted && fruitless < kMostFruitlessAttempts;) {
    const std::size_t size = 2 * (wanted - lines.size());
    OpeningRound round{settings, search, attempts, std::vector<std::optional<Game>>(size)};
    pool.run([&] { return std::make_unique<OpeningTask>(round); }, static_cast<std::int64_t>(size),
             [&] { on_progress(std::min(wanted, lines.size() + round.balanced)); });
    attempts += size;
    for (const std::optional<Game>& line : round.lines) {
      const bool is_new = line && lines.size() < wanted && endings.insert(line->position().key()).second;
      if (is_new) lines.push_back(*line);
      fruitless = is_new ? 0 : fruitless + 1;
    }
  }
  return lines;
}

}  // namespace tokin::book
