#include "usi/client.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "engine/formats/sfen.h"
#include "io/text.h"

namespace tokin::usi {
namespace {

// An engine has no work to do before "usiok", so a long silence means that the program does not speak USI.
constexpr std::chrono::milliseconds kLongestGreeting{30'000};
constexpr std::chrono::milliseconds kLongestWrite{10'000};
constexpr std::chrono::milliseconds kLongestFarewell{2'000};
constexpr std::chrono::milliseconds kLongestStop{5'000};
constexpr std::chrono::milliseconds kDrainInterval{10};
constexpr std::size_t kLongestQuote = 400;

// What an engine may print before one answer: 16 MB, and 1 MB more each second.
constexpr std::int64_t kOutputAllowance = 16'000'000;
constexpr std::int64_t kOutputAllowancePerMillisecond = 1'000;

Deadline deadline_after(std::chrono::milliseconds wait) { return std::chrono::steady_clock::now() + wait; }

std::chrono::milliseconds time_passed_since(Deadline start) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
}

bool begins_with_word(std::string_view text, std::string_view word) {
  return boost::istarts_with(text, word) &&
         (text.size() == word.size() || std::isalpha(static_cast<unsigned char>(text[word.size()])) == 0);
}

// Across clients, since an engine may run at many boards, and is started again and again in a tournament.
void warn_once(const std::string& role, const std::string& text) {
  constexpr std::size_t kMostWarnings = 20;
  static std::mutex mutex;
  static std::map<std::string, std::set<std::string>> logged_by_role;
  const std::lock_guard lock(mutex);
  std::set<std::string>& logged = logged_by_role[role];
  if (logged.size() < kMostWarnings && logged.insert(text).second) spdlog::warn("{} said: {}", role, text);
}

}  // namespace

Client::Client(const Command& command, std::string role, std::chrono::milliseconds timeout, std::stop_token stop)
    : process_(command, std::move(stop)), timeout_(timeout), role_(std::move(role)) {
  ask("usi", "usiok", std::min(timeout, kLongestGreeting));
}

const Option* Client::find_option(std::string_view name) const {
  const auto found = std::ranges::find_if(options_, [&](const Option& own) { return boost::iequals(own.name, name); });
  return found == options_.end() ? nullptr : &*found;
}

void Client::set_option(const SetOption& setting) { send(to_line(setting)); }

void Client::new_game() {
  ask("isready", "readyok", timeout_);
  has_been_ready_ = true;
  send("usinewgame");
}

std::optional<Reply> Client::think(const Game& game, const Go& go, std::chrono::milliseconds limit) {
  start_search(game, go);
  return await_move(search_start_, limit);
}

void Client::ponder(const Game& game, Go go) {
  go.ponder = true;
  start_search(game, go);
  expected_ = game.moves().back();
}

std::optional<Reply> Client::ponder_hit(std::chrono::milliseconds limit) {
  expected_ = {};
  const std::chrono::milliseconds pondered = time_passed_since(search_start_);
  const Deadline start = std::chrono::steady_clock::now();
  send(to_line(PonderHit()));
  std::optional<Reply> reply = await_move(start, limit);
  if (reply) reply->pondered = pondered;
  return reply;
}

std::optional<std::chrono::milliseconds> Client::stop_pondering(std::chrono::milliseconds limit) {
  expected_ = {};
  const Deadline start = std::chrono::steady_clock::now();
  send("stop");
  if (!await("bestmove", limit, [](std::string_view, std::string_view) {})) return std::nullopt;
  return time_passed_since(start);
}

void Client::start_search(const Game& game, const Go& go) {
  send("position " + to_usi(game));
  search_start_ = std::chrono::steady_clock::now();
  send(to_line(go));
  error_.clear();
}

std::optional<Reply> Client::await_move(Deadline start, std::chrono::milliseconds limit) {
  Reply reply;
  const auto answer = await("bestmove", limit, [&](std::string_view command, std::string_view line) {
    if (command != "info") return;
    Info info = parse_info(line);
    if (info.nodes) std::tie(reply.nodes, reply.nodes_time) = std::tie(info.nodes, info.time);
    if (!info.score || info.multipv > 1) return;
    reply.score = info.score;
    reply.pv = std::move(info.pv);
  });
  if (!answer) return std::nullopt;
  reply.line = trimmed(*answer);
  reply.elapsed = time_passed_since(start);
  if (!error_.empty() && (!reply.score || reply.line.ends_with("resign"))) {
    throw Error("{} could not search, and said: {}", role_, error_);
  }
  return reply;
}

void Client::game_over(float points) {
  // Otherwise the move might come late, and be taken for one of the next game.
  if (expected_ && !stop_pondering(std::min(timeout_, kLongestStop))) throw PeerFailure("did not stop pondering");
  send(fmt::format("gameover {}", points == 1 ? "win" : points == 0 ? "lose" : "draw"));
}

void Client::quit() {
  send("quit");
  process_.wait_for_exit(deadline_after(kLongestFarewell));
}

void Client::send(std::string_view line) {
  spdlog::debug("{} < {}", role_, line);
  process_.write_line(line, deadline_after(std::min(timeout_, kLongestWrite)));
}

std::optional<std::string> Client::read_line(Deadline deadline) {
  while (other_ != nullptr) {
    if (std::chrono::steady_clock::now() >= next_drain_) {
      other_->process_.drain();
      next_drain_ = deadline_after(kDrainInterval);
    }
    if (next_drain_ >= deadline) break;
    if (auto line = process_.read_line(next_drain_)) return line;
  }
  return process_.read_line(deadline);
}

std::optional<std::string> Client::await(std::string_view answer, std::chrono::milliseconds limit,
                                         const LineHandler& handle) {
  const Deadline start = std::chrono::steady_clock::now();
  std::int64_t bytes = 0;
  while (auto line = read_line(start + limit)) {
    spdlog::debug("{} > {}", role_, without_control_codes(trimmed(*line)));
    const std::string_view command = command_of(*line);
    if (command == answer) return line;
    check_for_error(trimmed(*line));
    handle(command, trimmed(*line));
    bytes += std::ssize(*line) + 1;
    if (bytes > kOutputAllowance + kOutputAllowancePerMillisecond * time_passed_since(start).count()) {
      throw PeerFailure("flooded its output with {} MB", bytes / 1'000'000);
    }
  }
  return std::nullopt;
}

void Client::ask(std::string_view question, std::string_view answer, std::chrono::milliseconds limit) {
  // Engines report a missing file and the like on standard output, and then exit or fall silent.
  std::string last_line;
  try {
    send(question);
    const bool answered = await(answer, limit, [&](std::string_view command, std::string_view line) {
                            if (!line.empty()) last_line = line.substr(0, kLongestQuote);
                            if (question == "usi") note_identity(command, line);
                          }).has_value();
    if (!answered) throw PeerFailure("did not answer '{}' in {} ms", question, limit.count());
  } catch (const PeerFailure& failure) {
    if (last_line.empty()) throw;
    throw PeerFailure("{}; its last line was '{}'", failure.what(), without_control_codes(last_line));
  }
}

void Client::note_identity(std::string_view command, std::string_view line) {
  if (line.starts_with("id name ")) name_ = without_control_codes(trimmed(line.substr(8))).substr(0, 200);
  if (command != "option") return;
  try {
    options_.push_back(parse_option(line));
  } catch (const Error& error) {
    spdlog::debug("{}: {}", role_, error.what());
  }
}

void Client::check_for_error(std::string_view line) {
  consume(line, "info string ");
  const bool is_error = begins_with_word(line, "error") || begins_with_word(line, "no such option");
  if (!is_error && !begins_with_word(line, "warning")) return;
  const std::string text = without_control_codes(line.substr(0, kLongestQuote));
  // Engines play on without a book, and many look for one that few users have.
  if (is_error && !has_been_ready_ && !contains_any(line, {" book"})) {
    throw Error("{} did not start as asked, and said: {}", role_, text);
  }
  if (is_error && error_.empty()) error_ = text;
  warn_once(role_, text);
}

}  // namespace tokin::usi
