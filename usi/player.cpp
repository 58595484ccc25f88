#include "usi/player.h"

#include "engine/rules/declaration.h"
#include "engine/rules/movegen.h"
#include "io/error.h"
#include "usi/search_report.h"
#include "usi/stop_rule.h"

namespace tokin::usi {

Player::Player(EvaluatorFactory factory, Listener listener)
    : listener_(std::move(listener)), equipment_(std::move(factory), [this](const std::string& text) { tell(text); }) {}

Player::~Player() {
  stop();
  wait();
}

void Player::prepare(const Options& options) {
  if (owes_answer_ && !turn_->state().is_stopped) return;
  wait();
  // A file that was missing may be there now.
  if (!book_) book_source_.reset();
  load(options);
}

void Player::load(const Options& options) {
  open_book(options.book);
  if (equipment_.prepare(options.network, options.resources)) may_reuse_tree_ = false;
}

void Player::open_book(const book::Settings& settings) {
  const std::pair source(settings.file, settings.format);
  if (!settings.own_book || book_source_ == source) return;
  book_source_ = source;
  try {
    book_.emplace(settings.file, settings.format);
  } catch (const Error& error) {
    tell(fmt::format("error: {}; playing without a book", error.what()));
  }
}

void Player::new_game() {
  stop();
  wait();
  may_reuse_tree_ = false;
}

void Player::clear_cache() {
  wait();
  equipment_.clear_cache();
}

void Player::go(const Go& go, const Options& options) {
  const Turn::Clock::time_point start = Turn::Clock::now();
  stop();
  wait();
  turn_.emplace(go, start);
  statistics_ = {};
  owes_answer_ = true;
  thread_ = std::thread([this, game = game_, options] { take_turn(game, options); });
}

void Player::ponder_hit(const ClockTimes& clock) {
  if (turn_) turn_->ponder_hit(clock);
}

void Player::stop() {
  if (turn_) turn_->stop();
}

void Player::wait() {
  if (thread_.joinable()) thread_.join();
}

void Player::answer(const BestMove& best) {
  owes_answer_ = false;
  listener_.on_best_move(best);
}

void Player::take_turn(const std::optional<Game>& game, const Options& options) {
  const bool is_mate_problem = turn_->state().go.mate;
  try {
    if (!game) throw Error("the last position command was refused");
    if (is_mate_problem) return solve_mate(*game, options);
    load(options);
    if (!answer_without_search(*game, options)) search(*game, options);
  } catch (const std::exception& error) {
    tell(fmt::format("error: {}", error.what()));
    if (!owes_answer_) return;
    if (is_mate_problem) {
      owes_answer_ = false;
      return listener_.on_checkmate({mate::Answer::kUnknown});
    }
    turn_->wait_until_may_answer();
    answer({BestMove::Kind::kResign});
  }
}

void Player::solve_mate(const Game& game, const Options& options) {
  const std::vector<std::uint64_t> repeated = game.keys_seen(Repetition::kEndsGame - 1);
  const auto should_stop = [&](std::uint64_t /*nodes*/) {
    const Turn::State state = turn_->state();
    return state.is_stopped || (state.go.movetime && state.milliseconds >= *state.go.movetime);
  };
  const mate::Solution solution =
      equipment_.solver(options.resources).solve({game.position(), mate::kMaxMatePlies, repeated}, should_stop);
  listener_.on_info({.time = turn_->state().milliseconds, .nodes = static_cast<std::int64_t>(solution.nodes)});
  owes_answer_ = false;
  listener_.on_checkmate(solution);
}

bool Player::answer_without_search(const Game& game, const Options& options) {
  const Position& position = game.position();
  const Go go = turn_->state().go;
  BestMove best;
  Info info{.nodes = 0};
  if (count_legal_moves(position) == 0) {
    best.kind = BestMove::Kind::kResign;
    info.score = Score{-1, true};
  } else if (can_declare_win(position) && go.searchmoves.empty()) {
    best.kind = BestMove::Kind::kWin;
    info.score = Score{1, true};
  } else if (const auto entry =
                 go.infinite || !go.searchmoves.empty() ? std::nullopt : probe_book(position, options.book)) {
    best = {.move = entry->move, .ponder = options.play.ponder ? entry->reply : Move{}};
    info.score = Score{entry->score};
    info.pv = entry->reply ? std::vector{entry->move, entry->reply} : std::vector{entry->move};
  } else {
    return false;
  }
  if (!turn_->state().may_answer()) listener_.on_info(info);
  turn_->wait_until_may_answer();
  listener_.on_info(info);
  answer(best);
  return true;
}

std::optional<book::Entry> Player::probe_book(const Position& position, const book::Settings& settings) {
  if (!settings.own_book || !book_) return std::nullopt;
  try {
    return book_->choose(position, settings, random_);
  } catch (const Error& error) {
    tell(fmt::format("error: {}; searching instead", error.what()));
    return std::nullopt;
  }
}

void Player::search(const Game& game, const Options& options) {
  const Turn::Clock::time_point start = Turn::Clock::now();
  mcts::Task task = task_of(turn_->state().go, options.play);
  task.may_reuse_tree = std::exchange(may_reuse_tree_, true);
  free_in_background(search_.start(game, options.search, task));

  mcts::Crew crew(search_, equipment_.tools(), [this] { turn_->wake(); });
  follow_search(crew, options);
  crew.stop();
  answer_from_search(options);
  crew.join();
  statistics_ = {crew.counts(), std::chrono::duration<double>(Turn::Clock::now() - start).count(), search_.is_solved(),
                 search_.tree().nodes(), search_.tree().bytes()};

  // One bad position spoils one search, but after most CUDA errors the GPU stays lost to this process.
  faults_in_a_row_ = crew.fault().empty() ? 0 : faults_in_a_row_ + 1;
  if (faults_in_a_row_ >= 2 && equipment_.evaluator().attributes().may_be_lost) {
    tell("the GPU has failed twice in a row; falling back to the CPU");
    equipment_.leave_gpu();
    load(options);
  }
}

void Player::follow_search(const mcts::Crew& crew, const Options& options) {
  StopRule rule(search_, crew, options);
  bool has_told_fault = false;
  // A search that has ended by itself is reported once more, and then no longer.
  bool has_told_end = false;
  for (std::int64_t next_report = options.play.pv_interval;;) {
    const Turn::State state = turn_->state();
    const bool should_answer = rule.should_answer(state);
    if (const std::string fault = crew.fault(); !fault.empty() && !std::exchange(has_told_fault, true)) {
      tell("error: " + fault);
    }
    if (should_answer) return;
    const bool has_ended = search_.is_finished() && (crew.is_solver_done() || !search_.is_solved());
    if (options.play.pv_interval > 0 && !has_told_end && (state.milliseconds >= next_report || has_ended)) {
      for (const Info& info :
           report_lines(search_, search_.choices(), options.play, state.milliseconds, equipment_.tools().tree_bytes)) {
        listener_.on_info(info);
      }
      next_report = state.milliseconds + options.play.pv_interval;
      has_told_end = has_ended;
    }
    turn_->wait(rule.patience(state));
  }
}

void Player::answer_from_search(const Options& options) {
  const std::vector<mcts::Choice> choices = search_.choices();
  if (choices.empty()) return answer({.move = search_.root_moves().front()});
  const std::vector<Info> lines =
      report_lines(search_, choices, options.play, turn_->state().milliseconds, equipment_.tools().tree_bytes);
  for (const Info& info : lines) listener_.on_info(info);
  // Match runners take the score from the line just before the best move.
  if (lines.size() > 1) listener_.on_info(lines[0]);
  answer(choose_best_move(choices[0], lines[0].pv, options.play));
}

void Player::free_in_background(mcts::Tree::Garbage garbage) {
  if (!garbage) return;
  freeing_ = std::async(std::launch::async, [garbage = std::move(garbage), earlier = std::move(freeing_)]() mutable {
    garbage.reset();
    earlier = {};
  });
}

}  // namespace tokin::usi
