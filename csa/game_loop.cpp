#include "csa/game_loop.h"

#include <algorithm>
#include <boost/scope_exit.hpp>
#include <utility>

#include "csa/game_line.h"
#include "engine/formats/csa/csa.h"
#include "engine/formats/sfen.h"
#include "io/error.h"

namespace tokin::csa {
namespace {

using namespace std::chrono_literals;

RecordedMove move_with_score(const player::Answer& answer) {
  // The score that floodgate's other players send for a mate.
  constexpr int kMateScore = 100'000;
  RecordedMove move{.move = answer.move};
  if (!answer.basis) return move;
  const player::Variation& line = answer.basis->variations.front();
  if (!line.has_score) return move;
  move.score = !line.score.is_mate ? line.score.value : line.score.value > 0 ? kMateScore : -kMateScore;
  if (!line.moves.empty()) move.continuation.assign(line.moves.begin() + 1, line.moves.end());
  return move;
}

class GameLoop {
 public:
  GameLoop(Connection& connection, Thinker& thinker, Summary& summary, const GameOptions& options)
      : connection_(connection),
        thinker_(thinker),
        record_(summary.record),
        own_color_(summary.own_color),
        rules_(summary.time_rules),
        options_(options),
        game_(record_.game()),
        clock_(rules_) {
    for (std::size_t ply = 0; ply < record_.moves.size(); ++ply) {
      clock_.charge_set_move(record_.mover_at(ply), record_.moves[ply].milliseconds.value_or(0));
    }
  }

  void run() {
    if (is_own_turn()) thinker_.think(game_, clock_.times_for(own_color_));
    while (!is_over_ && !options_.should_abandon()) {
      if (const std::optional<player::Answer> answer = thinker_.take_answer()) send(*answer);
      // Only in the opponent's time, as the disk may be slow.
      if (!is_own_turn() && std::exchange(has_changed_, false)) options_.on_change();
      if (const std::optional<std::string> line = connection_.receive(200ms)) obey(*line);
      if (!is_over_) check_deadline();
    }
  }

 private:
  bool is_own_turn() const { return game_.position().mover() == own_color_; }

  // While either clock has time left, a stalled connection may recover and the game go on, so only then is it given up.
  void check_deadline() {
    // shogi-server can take a minute to notice that a player's time is up, and leaving before that loses the game.
    constexpr std::int64_t kLongestWaitForVerdict = 180'000;
    constexpr std::int64_t kLongestUntimedMove = 3'600'000;
    const std::optional<std::int64_t> limit = ending_ == Ending::kUnknown ? clock_.longest_exchange() : 0;
    const std::int64_t overdue = milliseconds_since(last_news_at_) - limit.value_or(kLongestUntimedMove);
    if (limit && overdue > kLongestWaitForVerdict) throw Error("the server does not end a game whose time is up");
    if (overdue > 1000) connection_.check_server_is_alive();
  }

  void send(const player::Answer& answer) {
    if (answer.kind != player::Answer::Kind::kMove) {
      return connection_.send(answer.kind == player::Answer::Kind::kResign ? "%TORYO" : "%KACHI");
    }
    sent_ = move_with_score(answer);
    std::string line = to_csa(game_.position(), answer.move);
    if (options_.sends_scores && sent_.score) line += ",'* " + to_csa_score(game_.position().after(answer.move), sent_);
    sent_at_ = Time::now();
    connection_.send(line);
  }

  void obey(std::string_view text) {
    using enum GameLine::Kind;
    const GameLine line = parse_game_line(game_.position(), text);
    switch (line.kind) {
      case kMove:
        return hear_move(line.move, line.units ? *line.units * rules_[game_.position().mover()].unit
                                               : milliseconds_since(last_news_at_));
      case kReason:
        thinker_.end_game();
        ending_ = line.ending;
        last_news_at_ = Time::now();
        return;
      case kWin:
        return end_with(win_for(own_color_));
      case kLoss:
        return end_with(win_for(opponent(own_color_)));
      case kDraw:
        return end_with(Result::kDraw);
      case kSuspended:
        is_over_ = true;
        return;
      case kStray:
        return connection_.pass_over(text);
      case kRemark:
        return;
    }
  }

  void hear_move(Move move, std::int64_t milliseconds) {
    const bool is_own = is_own_turn();
    if (is_own && move != sent_.move) throw Error("the server played {} for us", to_csa(game_.position(), move));
    if (record_.moves.size() == kMaxGamePlies) throw Error("the game has more than {} moves", kMaxGamePlies);
    clock_.charge(game_.position().mover(), milliseconds);
    game_.play(move);
    record_.moves.push_back(is_own ? std::exchange(sent_, {}) : RecordedMove{.move = move});
    record_.moves.back().milliseconds = static_cast<int>(std::min<std::int64_t>(milliseconds, INT32_MAX));
    has_changed_ = true;
    last_news_at_ = Time::now();
    if (is_own) {
      round_trip_ = milliseconds_since(sent_at_);
      thinker_.note_round_trip(round_trip_);
      return thinker_.ponder(game_, clock_.times_for(own_color_));
    }
    // What held up the echo of our move may have held up this reply too, while our clock was already running.
    const std::int64_t held_up = std::clamp<std::int64_t>(milliseconds_since(sent_at_) - milliseconds, 0, round_trip_);
    thinker_.think(game_, clock_.times_for(own_color_, held_up));
  }

  void end_with(Result result) {
    record_.outcome = {result, ending_};
    is_over_ = true;
  }

  Connection& connection_;
  Thinker& thinker_;
  GameRecord& record_;
  Color own_color_;
  const std::array<TimeRule, 2>& rules_;
  const GameOptions& options_;
  Game game_;
  Clock clock_;
  // Our move, until the server echoes it.
  RecordedMove sent_{};
  Time::time_point sent_at_ = Time::now();
  std::int64_t round_trip_ = 0;
  // When the server last sent a move or the reason for the game's end.
  Time::time_point last_news_at_ = Time::now();
  bool has_changed_ = true;
  Ending ending_ = Ending::kUnknown;
  bool is_over_ = false;
};

}  // namespace

void play_game(Connection& connection, Thinker& thinker, Summary& summary, const GameOptions& options) {
  thinker.start_game(summary, [&connection] { connection.wake(); });
  BOOST_SCOPE_EXIT_ALL(&) { thinker.end_game(); };
  GameLoop(connection, thinker, summary, options).run();
}

}  // namespace tokin::csa
