#include "match/game_runner.h"

#include "engine/formats/ending_names.h"
#include "engine/formats/sfen.h"
#include "engine/rules/declaration.h"
#include "engine/rules/movegen.h"
#include "io/text.h"

namespace tokin::match {
namespace {

// Above any real search, and low enough that a match's sum cannot overflow.
constexpr std::int64_t kMostNodesInAMove = 100'000'000'000;

class GameRunner {
 public:
  GameRunner(int index, const Game& opening, const Settings& settings, const std::array<EngineProcess*, 2>& engines)
      : rules_(settings.rules),
        ponder_(settings.ponder),
        engines_{engines[side_playing(kBlack, index)], engines[side_playing(kWhite, index)]},
        game_(opening),
        clock_({engine(kBlack).limit(), engine(kWhite).limit()}),
        played_{.index = index, .opening = to_usi(opening)} {
    played_.record.start = opening.start();
    for (const Move move : opening.moves()) played_.record.moves.push_back({.move = move, .is_sample = false});
  }

  PlayedGame play() {
    while (!played_.record.outcome) {
      if (const auto outcome = game_.outcome(rules_.max_moves)) {
        end_by_rule(*outcome);
      } else if (both_see_the_mover_lost()) {
        mover_loses(Ending::kResignation, "was judged lost by both engines' scores");
        played_.ending = "adjudication";
      } else {
        if (ponder_) let_the_waiting_side_ponder();
        play_turn();
      }
    }
    return std::move(played_);
  }

 private:
  Color mover() const { return game_.position().mover(); }
  EngineProcess& engine(Color color) { return *engines_[color]; }

  void end(Outcome outcome, std::string_view reason) {
    played_.record.outcome = outcome;
    played_.result = outcome.result;
    played_.ending = ending_name(outcome.ending);
    played_.reason = without_control_codes(reason);
  }

  void mover_loses(Ending ending, std::string_view deed) {
    end({win_for(opponent(mover())), ending}, fmt::format("{} {}", color_name(mover()), deed));
  }

  void forfeit(Ending ending, std::string_view deed) {
    engine(mover()).kill();
    mover_loses(ending, deed);
  }

  void end_by_rule(Outcome outcome) {
    if (outcome.ending == Ending::kCheckmate) return mover_loses(outcome.ending, "was checkmated");
    if (outcome.ending == Ending::kRepetition) return end(outcome, "fourfold repetition");
    if (outcome.ending == Ending::kMoveLimit) return end(outcome, fmt::format("limit of {} moves", rules_.max_moves));
    const Color loser = outcome.result == Result::kBlackWins ? kWhite : kBlack;
    end(outcome, fmt::format("{} gave perpetual check", color_name(loser)));
  }

  bool both_see_the_mover_lost() const {
    const auto& moves = played_.record.moves;
    const int plies = 2 * rules_.adjudicate_moves;
    if (rules_.adjudicate_score == 0 || std::ssize(moves) < plies) return false;
    for (int back = 1; back <= plies; ++back) {
      const std::optional<int> score = moves[moves.size() - back].score;
      if (!score || (back % 2 == 1 ? *score : -*score) < rules_.adjudicate_score) return false;
    }
    return true;
  }

  void let_the_waiting_side_ponder() {
    if (!expected_ || failure_out_of_turn_ || !is_legal(game_.position(), expected_)) return;
    Game guessed = game_;
    guessed.play(expected_);
    // Engines take a search of a finished game for an error.
    if (guessed.outcome(rules_.max_moves)) return;
    const Color waiting = opponent(mover());
    try {
      engine(waiting).client().ponder(guessed, clock_.go(waiting));
    } catch (const PeerFailure& failure) {
      failure_out_of_turn_ = failure.what();
      engine(waiting).kill();
    }
  }

  // As on a server, the mover's clock runs from the opponent's move: also while it ends a search of the wrong position.
  std::optional<usi::Reply> ask_for_move(usi::Client& client, std::chrono::milliseconds limit) {
    if (!client.expected()) return client.think(game_, clock_.go(mover()), limit);
    if (client.expected() == game_.moves().back()) {
      std::optional<usi::Reply> reply = client.ponder_hit(limit);
      played_.pondering[mover()].add({.guesses = 1, .hits = 1, .milliseconds = reply ? reply->pondered.count() : 0});
      return reply;
    }
    played_.pondering[mover()].add({.guesses = 1});
    const std::optional<std::chrono::milliseconds> spent = client.stop_pondering(limit);
    if (!spent) return std::nullopt;
    std::optional<usi::Reply> reply = client.think(game_, clock_.go(mover(), spent->count()), limit - *spent);
    if (reply) reply->elapsed += *spent;
    return reply;
  }

  void play_turn() {
    if (!engine(mover()).is_running()) return forfeit(Ending::kAbnormal, failure_out_of_turn_.value_or(""));
    usi::Client& client = engine(mover()).client();
    EngineProcess& waiting = engine(opponent(mover()));
    const std::optional<std::int64_t> available = clock_.available(mover());
    const std::chrono::milliseconds limit(available ? *available + rules_.time_margin : rules_.move_timeout);
    std::optional<usi::Reply> reply;
    try {
      client.listen_also_to(ponder_ && waiting.is_running() ? &waiting.client() : nullptr);
      reply = ask_for_move(client, limit);
      client.listen_also_to(nullptr);
    } catch (const PeerFailure& failure) {
      return forfeit(Ending::kAbnormal, failure.what());
    }

    const std::int64_t elapsed = (reply ? reply->elapsed : limit).count();
    Effort effort{.moves = 1, .milliseconds = elapsed, .longest_overrun = elapsed - available.value_or(elapsed)};
    if (reply && reply->nodes > 0) {
      effort.counted_moves = 1;
      const std::int64_t searched = elapsed + reply->pondered.count();
      effort.counted_milliseconds = std::clamp<std::int64_t>(reply->nodes_time.value_or(searched), 0, searched);
      effort.nodes = std::min(reply->nodes.value_or(0), kMostNodesInAMove);
    }
    played_.efforts[mover()].add(effort);
    clock_.charge(mover(), elapsed);

    if (reply) return obey(*reply);
    if (!available) return forfeit(Ending::kAbnormal, fmt::format("hung: no move in {} ms", limit.count()));
    forfeit(Ending::kTimeUp,
            fmt::format("ran out of time: no move in {} ms and a margin of {} ms", *available, rules_.time_margin));
  }

  void obey(const usi::Reply& reply) {
    usi::BestMove best;
    try {
      best = usi::parse_bestmove(reply.line);
    } catch (const Error&) {
      return forfeit(Ending::kIllegalMove, fmt::format("answered {}, which is no move", in_quotes(reply.line)));
    }
    if (best.kind == usi::BestMove::Kind::kResign) return mover_loses(Ending::kResignation, "resigned");
    if (best.kind == usi::BestMove::Kind::kWin) {
      if (!can_declare_win(game_.position())) return forfeit(Ending::kIllegalMove, "declared a win wrongly");
      return end({win_for(mover()), Ending::kDeclaration}, fmt::format("{} won by declaration", color_name(mover())));
    }
    if (!is_legal(game_.position(), best.move)) {
      return forfeit(Ending::kIllegalMove, fmt::format("played the illegal move {}", to_usi(best.move)));
    }
    RecordedMove move{.move = best.move, .milliseconds = static_cast<int>(reply.elapsed.count())};
    if (reply.score) move.score = reply.score->recorded();
    if (!reply.pv.empty() && reply.pv[0] == best.move) move.continuation.assign(reply.pv.begin() + 1, reply.pv.end());
    played_.record.moves.push_back(std::move(move));
    game_.play(best.move);
    expected_ = best.ponder;
  }

  const Rules& rules_;
  bool ponder_;
  // By colour.
  std::array<EngineProcess*, 2> engines_;
  Game game_;
  GameClock clock_;
  PlayedGame played_;
  // The reply that came with the last move, if any. It may be illegal.
  Move expected_{};
  // How an engine failed when it was told to ponder. It loses when its turn comes.
  std::optional<std::string> failure_out_of_turn_;
};

}  // namespace

PlayedGame play_game(int index, const Game& opening, const Settings& settings,
                     const std::array<EngineProcess*, 2>& engines) {
  return GameRunner(index, opening, settings, engines).play();
}

}  // namespace tokin::match
