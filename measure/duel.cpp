#include "measure/duel.h"

#include <algorithm>
#include <mutex>

#include "engine/rules/game_end.h"
#include "io/error.h"

namespace tokin::measure {
namespace {

struct DuelWork {
  const DuelRules& rules;
  const std::function<DuelPairing(int)>& pairing_of;
  std::atomic<int> next = 0;
  std::atomic<int> finished_count = 0;
  std::mutex mutex;
  std::vector<DuelGame> finished;
};

class DuelTask final : public mcts::Task {
 public:
  explicit DuelTask(DuelWork& work) : work_(work) {}

  bool advance(mcts::Search& search) override {
    std::optional<Result> result = record_ ? play(search) : std::nullopt;
    while (!record_ || result) {
      if (result) finish_game(*result);
      if (!start_game()) return false;
      result = result_by_rule();
    }
    mcts::Settings settings = mover().settings;
    settings.draw_ply = work_.rules.max_moves;
    // In play a mate solver runs beside the search. Here it gets a budget of nodes instead.
    const int mate_nodes = 5 * std::min(mover().playouts, 100'000);
    mcts::Limits limits{
        .playouts = mover().playouts, .may_extend = true, .may_reuse_tree = false, .root_mate_nodes = mate_nodes};
    if (is_weakened()) skill_.emplace(mover().skill_level, random_).weaken(game_.position(), settings, limits);
    search.start(game_, settings, limits);
    return true;
  }

  int network() const override { return mover().network; }
  bool is_wide() const override { return mover().settings.batch_growth > 0 && !is_weakened(); }

 private:
  int side_to_move() const { return game_.position().mover() == first_color_ ? 0 : 1; }
  const DuelPlayer& mover() const { return players_[side_to_move()]; }
  bool is_weakened() const { return mover().skill_level < mcts::kFullSkill; }

  bool start_game() {
    const int number = work_.next++;
    if (number >= work_.rules.games) return false;
    DuelPairing pairing = work_.pairing_of(number / 2);
    game_ = std::move(pairing.opening);
    players_ = pairing.players;
    first_color_ = number % 2 == 0 ? kBlack : kWhite;
    record_ = DuelGame{number};
    random_.seed(game_.position().key() + number);
    return true;
  }

  void finish_game(Result result) {
    record_->points = points_for(first_color_, result);
    const std::scoped_lock lock(work_.mutex);
    work_.finished.push_back(*record_);
    ++work_.finished_count;
  }

  std::optional<Result> result_by_rule() const {
    const std::optional<Outcome> outcome = outcome_with_declaration(game_, work_.rules.max_moves);
    return outcome ? std::optional(outcome->result) : std::nullopt;
  }

  std::optional<Result> play(const mcts::Search& search) {
    const Color color = game_.position().mover();
    const mcts::RootMove best = search.root_moves().front();
    if (!search.is_solved()) {
      record_->moves[side_to_move()] += 1;
      record_->playouts[side_to_move()] += search.playouts();
    }
    if (best.verdict.proves(mcts::Verdict::kWin)) return win_for(color);
    if (best.value * 1000 < static_cast<float>(work_.rules.resign_threshold)) return win_for(opponent(color));
    game_.play(best.move);
    return result_by_rule();
  }

  DuelWork& work_;
  Game game_;
  std::array<DuelPlayer, 2> players_;
  Color first_color_ = kBlack;
  std::optional<DuelGame> record_;
  std::mt19937_64 random_;
  std::optional<mcts::Skill> skill_;
};

}  // namespace

std::vector<DuelGame> play_duel(mcts::SearchPool& pool, const DuelRules& rules,
                                const std::function<DuelPairing(int)>& pairing_of,
                                const std::function<bool(int)>& keep_going) {
  DuelWork work{rules, pairing_of};
  pool.run([&] { return std::make_unique<DuelTask>(work); }, rules.games,
           [&] {
             if (!keep_going(work.finished_count)) pool.cancel();
           });
  if (work.finished.empty()) throw Error("no game was finished");
  std::ranges::sort(work.finished, {}, &DuelGame::number);
  return std::move(work.finished);
}

}  // namespace tokin::measure
