#include "player/player.h"

#include <utility>

#include "engine/rules/declaration.h"
#include "engine/rules/movegen.h"
#include "io/error.h"

namespace tokin::player {

Player::Player(EvaluatorFactory factory, Listener listener)
    : listener_(std::move(listener)), resources_(std::move(factory), listener_.on_message) {}

Player::~Player() {
  stop();
  wait();
}

void Player::prepare(const Options& options) {
  if (owes_answer_ && !control_->state().is_stopped) return;
  wait();
  options_ = options;
  book_.forget_if_stale();
  load();
}

void Player::load() {
  book_.prepare(options_.book);
  if (resources_.prepare(options_.network, options_.resources, options_.play.threads)) may_reuse_tree_ = false;
}

void Player::new_game() {
  stop();
  wait();
  may_reuse_tree_ = false;
}

void Player::clear_cache() {
  wait();
  resources_.clear_cache();
}

void Player::go(Request request, const Options& options) {
  const Control::Clock::time_point start = Control::Clock::now();
  stop();
  wait();
  request_ = std::move(request);
  options_ = options;
  control_.emplace(request_, start);
  statistics_ = {};
  owes_answer_ = true;
  try {
    thread_ = std::thread([this] { serve(); });
  } catch (const std::system_error& error) {
    listener_.on_message({Level::kError, fmt::format("cannot start a thread: {}", error.what())});
    give_up_if_unserved();
  }
}

void Player::give_up_if_unserved() {
  if (owes_answer_ && !thread_.joinable() && (request_.seeks_mate || control_->state().may_answer)) give_up();
}

void Player::ponder_hit(const ClockTimes& clock) {
  if (control_) control_->ponder_hit(clock);
  give_up_if_unserved();
}

void Player::stop() {
  if (control_) control_->stop();
  give_up_if_unserved();
}

void Player::wait() {
  if (thread_.joinable()) thread_.join();
}

void Player::serve() {
  if (!request_.game) return give_up();
  const Game& game = *request_.game;
  try {
    if (request_.seeks_mate) return solve_mate(game);
    load();
    std::optional<Answer> answer = answer_by_rule(game.position());
    if (!answer) answer = answer_from_book(game);
    if (!answer) return search(game);
    if (answer->basis && !control_->state().may_answer) listener_.on_progress(*answer->basis);
    give(*answer);
  } catch (const std::exception& error) {
    listener_.on_message(message_of(error));
    if (owes_answer_) give_up();
  }
}

void Player::solve_mate(const Game& game) {
  const std::vector<std::uint64_t> repeated = game.keys_on_last_repetition();
  const auto should_stop = [&](std::uint64_t /*nodes*/) {
    const Control::State state = control_->state();
    return state.is_stopped || (request_.milliseconds && state.milliseconds >= *request_.milliseconds);
  };
  // The search shares this solver. Neither may be affected by what the other has left in its table.
  mate::Solver& solver = resources_.solver(options_.resources);
  solver.forget();
  may_reuse_tree_ = false;
  const mate::Solution solution = solver.solve({game.position(), mate::kMaxMatePlies, repeated}, should_stop);
  listener_.on_progress({.source = Progress::Source::kMateSolver,
                         .milliseconds = control_->state().milliseconds,
                         .nodes = static_cast<std::int64_t>(solution.nodes)});
  give(solution);
}

std::optional<Answer> Player::answer_by_rule(const Position& position) const {
  const auto ending = [](Answer::Kind kind, int plies_to_mate) {
    const Variation variation{.score = {plies_to_mate, true}};
    return Answer{.kind = kind, .basis = Progress{Progress::Source::kRules, {variation}}};
  };
  if (count_legal_moves(position) == 0) return ending(Answer::Kind::kResign, -1);
  const EnteringKingRule rule = options_.play.entering_king_rule();
  const std::vector<Move>& allowed = request_.only_moves;
  if (can_declare_win(position, rule) && allowed.empty()) return ending(Answer::Kind::kDeclareWin, 1);
  if (const Move step = winning_try(position, rule);
      step && (allowed.empty() || std::ranges::count(allowed, step) > 0)) {
    const Variation variation{.score = {1, true}, .moves = {step}};
    return Answer{.move = step, .basis = Progress{Progress::Source::kRules, {variation}}};
  }
  return std::nullopt;
}

std::optional<Answer> Player::answer_from_book(const Game& game) {
  if (request_.is_infinite || !request_.only_moves.empty()) return std::nullopt;
  const std::optional<book::Entry> entry = book_.probe(
      game, random_, [&] { return must_stop_waiting(request_, control_->state(), game.position(), options_.time); });
  if (!entry) return std::nullopt;
  if (const std::vector<Move> styled = styled_moves(game);
      !styled.empty() && std::ranges::count(styled, entry->move) == 0) {
    return std::nullopt;
  }
  Variation variation{.score = {entry->score}, .moves = {entry->move}, .has_score = entry->has_score};
  if (entry->reply) variation.moves.push_back(entry->reply);
  return Answer{.move = entry->move,
                .ponder = options_.play.ponder ? entry->reply : Move{},
                .basis = Progress{Progress::Source::kBook, {variation}}};
}

std::vector<Move> Player::styled_moves(const Game& game) const {
  if (request_.is_infinite) return {};
  return moves_in_style(game, opening_style_named(options_.play.opening_style));
}

void Player::search(const Game& game) {
  const Control::Clock::time_point start = Control::Clock::now();
  mcts::Limits limits = limits_of(request_, options_.play);
  if (limits.only_moves.empty()) limits.only_moves = styled_moves(game);
  limits.may_reuse_tree = std::exchange(may_reuse_tree_, true);
  limits.tree_bytes = resources_.tree_bytes();
  mcts::Settings settings = options_.search;
  mcts::ThreadPool::Config threads = resources_.thread_config();
  std::optional<mcts::Skill> skill;
  if (is_weakened(request_, options_.play)) {
    skill.emplace(options_.play.skill_level, random_).weaken(game.position(), settings, limits);
    threads = {.batches = threads.batches.first(1), .batch_size = 1, .smallest_batch = 1};
    may_reuse_tree_ = false;
  }
  search_.start(game, settings, limits);

  SearchRun run(search_, threads, request_, options_, *control_);
  give(run.think(listener_, random_));
  statistics_ = run.finish(start);
  if (resources_.recover_after_search(run.has_failed())) may_reuse_tree_ = false;
}

void Player::give_up() {
  if (request_.seeks_mate) return give(mate::Solution{mate::Conclusion::kUnknown});
  give(Answer{Answer::Kind::kResign});
}

void Player::give(const Answer& answer) {
  control_->wait_until_may_answer();
  owes_answer_ = false;
  listener_.on_answer(answer);
}

void Player::give(const mate::Solution& solution) {
  owes_answer_ = false;
  listener_.on_mate(solution);
}

}  // namespace tokin::player
