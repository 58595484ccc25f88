#include "csa/game_loop.h"

#include <boost/scope_exit.hpp>
#include <map>

#include "engine/formats/csa/csa.h"
#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/text.h"

namespace tokin::csa {
namespace {

RecordedMove move_with_score(const player::Answer& answer) {
  // As floodgate's other players write a mate.
  constexpr int kMateScore = 100'000;
  RecordedMove move{.move = answer.move};
  if (!answer.basis) return move;
  const player::Variation& line = answer.basis->variations.front();
  move.score = !line.score.is_mate ? line.score.value : line.score.value > 0 ? kMateScore : -kMateScore;
  if (!line.moves.empty()) move.continuation.assign(line.moves.begin() + 1, line.moves.end());
  return move;
}

class GameLoop {
 public:
  GameLoop(Connection& connection, Thinker& thinker, Summary& summary, bool sends_scores)
      : connection_(connection),
        thinker_(thinker),
        record_(summary.record),
        own_color_(summary.own_color),
        rules_(summary.time_rules),
        sends_scores_(sends_scores),
        game_(record_.game()),
        clock_(rules_) {
    for (std::size_t ply = 0; ply < record_.moves.size(); ++ply) {
      clock_.charge_set_move(record_.mover_at(ply), record_.moves[ply].milliseconds.value_or(0));
    }
  }

  void run(const std::function<void()>& on_change) {
    if (is_own_turn()) thinker_.think(game_, clock_.times_for(own_color_));
    for (bool has_changed = true; !is_over_;) {
      if (const std::optional<player::Answer> answer = thinker_.take_answer()) send(*answer);
      // The disk may be slow, and the server's clock is running.
      if (!is_own_turn() && std::exchange(has_changed, false)) on_change();
      if (const std::optional<std::string> line = connection_.receive(std::chrono::milliseconds(500))) {
        obey(*line);
        has_changed = true;
      }
    }
  }

 private:
  bool is_own_turn() const { return game_.position().mover() == own_color_; }

  void send(const player::Answer& answer) {
    if (answer.kind != player::Answer::Kind::kMove) {
      return connection_.send(answer.kind == player::Answer::Kind::kResign ? "%TORYO" : "%KACHI");
    }
    sent_ = move_with_score(answer);
    std::string line = to_csa(game_.position(), answer.move);
    if (sends_scores_ && sent_.score) line += ",'* " + to_csa_score(game_.position().after(answer.move), sent_);
    sent_at_ = std::chrono::steady_clock::now();
    connection_.send(line);
  }

  void obey(std::string_view line) {
    // A resignation or a declaration is explained by the lines that follow, and ## begins a remark.
    if (line[0] == '%' || line.starts_with("##")) return;
    if (line[0] == '#') return hear_result(line.substr(1));
    if (!foul_.empty()) throw Error("{}", foul_);
    const std::string_view text = line.substr(0, line.find(','));
    const std::optional<Move> move = parse_csa_move(game_.position(), text);
    std::string_view time = line.substr(text.size());
    const auto units =
        consume(time, ",T") ? parse_integer<std::uint32_t>(time.substr(0, time.find(','))) : std::nullopt;
    if (!move || !units) throw Error("the server sent {}, which is no move with its time", in_quotes(line));
    if (is_legal(game_.position(), *move)) return hear_move(*move, *units * rules_[game_.position().mover()].unit);
    // A server may pass on a foul before it says so.
    foul_ = fmt::format("the server sent {}, which is illegal in {}", in_quotes(text), to_sfen(game_.position()));
  }

  void hear_move(Move move, std::int64_t milliseconds) {
    const bool is_own = is_own_turn();
    if (is_own && move != sent_.move) throw Error("the server played {} for us", to_csa(game_.position(), move));
    if (record_.moves.size() == kMaxGamePlies) throw Error("the game has more than {} moves", kMaxGamePlies);
    clock_.charge(game_.position().mover(), milliseconds);
    game_.play(move);
    record_.moves.push_back(is_own ? std::exchange(sent_, {}) : RecordedMove{.move = move});
    record_.moves.back().milliseconds = static_cast<int>(std::min<std::int64_t>(milliseconds, INT32_MAX));
    if (!is_own) return thinker_.think(game_, clock_.times_for(own_color_));
    thinker_.note_round_trip(std::chrono::steady_clock::now() - sent_at_);
    thinker_.ponder(game_, clock_.times_for(own_color_));
  }

  // The reason comes first, and then who has won.
  void hear_result(std::string_view word) {
    const std::map<std::string_view, Ending> reasons = {
        {"RESIGN", Ending::kResignation},       {"TIME_UP", Ending::kTimeUp},
        {"ILLEGAL_MOVE", Ending::kIllegalMove}, {"ILLEGAL_ACTION", Ending::kIllegalMove},
        {"SENNICHITE", Ending::kRepetition},    {"OUTE_SENNICHITE", Ending::kPerpetualCheck},
        {"JISHOGI", Ending::kDeclaration},      {"MAX_MOVES", Ending::kMoveLimit},
        {"ABNORMAL", Ending::kAbnormal}};
    thinker_.end_game();
    if (const auto reason = reasons.find(word); reason != reasons.end()) ending_ = reason->second;
    if (word == "WIN") record_.outcome = {win_for(own_color_), ending_};
    if (word == "LOSE") record_.outcome = {win_for(opponent(own_color_)), ending_};
    if (word == "DRAW" || word == "CENSORED") record_.outcome = {Result::kDraw, ending_};
    is_over_ = record_.outcome || word == "CHUDAN";
  }

  Connection& connection_;
  Thinker& thinker_;
  GameRecord& record_;
  Color own_color_;
  const std::array<TimeRule, 2>& rules_;
  bool sends_scores_;
  Game game_;
  Clock clock_;
  // Until the server confirms it.
  RecordedMove sent_{};
  std::chrono::steady_clock::time_point sent_at_;
  std::string foul_;
  Ending ending_ = Ending::kUnknown;
  bool is_over_ = false;
};

}  // namespace

void play_game(Connection& connection, Thinker& thinker, Summary& summary, bool sends_scores,
               const std::function<void()>& on_change) {
  thinker.start_game(summary, [&connection] { connection.wake(); });
  BOOST_SCOPE_EXIT_ALL(&) { thinker.end_game(); };
  GameLoop(connection, thinker, summary, sends_scores).run(on_change);
}

}  // namespace tokin::csa
