#include "usi/client.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <tuple>

#include "engine/formats/sfen.h"
#include "io/encoding.h"
#include "io/files.h"
#include "io/text.h"

namespace tokin::usi {
namespace {

// An engine has no work to do before "usiok", so a long silence means that the program does not speak USI.
constexpr std::chrono::milliseconds kLongestGreeting{30'000};
constexpr std::chrono::milliseconds kLongestWrite{10'000};
constexpr std::chrono::milliseconds kLongestFarewell{2'000};

// What an engine may print before one answer: 16 MB, and 1 MB more each second.
constexpr std::int64_t kOutputAllowance = 16'000'000;
constexpr std::int64_t kOutputAllowancePerMillisecond = 1'000;

Deadline deadline_after(std::chrono::milliseconds wait) { return std::chrono::steady_clock::now() + wait; }

std::chrono::milliseconds time_passed_since(Deadline start) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(std::chrono::steady_clock::now() - start);
}

}  // namespace

Client::Client(const Command& command, std::chrono::milliseconds timeout, std::stop_token stop)
    : process_(command, std::move(stop)), timeout_(timeout), label_(path_text(command.program.filename())) {
  ask("usi", "usiok", std::min(timeout, kLongestGreeting));
}

const Option* Client::find_option(std::string_view name) const {
  const auto found = std::ranges::find_if(options_, [&](const Option& own) { return boost::iequals(own.name, name); });
  return found == options_.end() ? nullptr : &*found;
}

void Client::set_option(const SetOption& setting) { send(to_line(setting)); }

void Client::new_game() {
  ask("isready", "readyok", timeout_);
  send("usinewgame");
}

std::optional<Reply> Client::think(const Game& game, const Go& go, std::chrono::milliseconds limit) {
  send("position " + to_usi(game));
  const Deadline start = std::chrono::steady_clock::now();
  send(to_line(go));
  Reply reply;
  const auto answer = await("bestmove", limit, [&](std::string_view command, std::string_view line) {
    if (command != "info") return;
    Info info = parse_info(line);
    if (info.nodes) std::tie(reply.nodes, reply.nodes_time) = std::tie(info.nodes, info.time);
    if (!info.text.empty()) reply.remark = info.text;
    if (!info.score || info.multipv > 1) return;
    reply.score = info.score;
    reply.pv = std::move(info.pv);
  });
  if (!answer) return std::nullopt;
  reply.line = trimmed(*answer);
  reply.elapsed = time_passed_since(start);
  return reply;
}

void Client::game_over(float points) {
  send(fmt::format("gameover {}", points == 1 ? "win" : points == 0 ? "lose" : "draw"));
}

void Client::quit() {
  send("quit");
  process_.wait_for_exit(deadline_after(kLongestFarewell));
}

void Client::send(std::string_view line) {
  spdlog::debug("{} < {}", label_, line);
  process_.write_line(line, deadline_after(std::min(timeout_, kLongestWrite)));
}

std::optional<std::string> Client::await(std::string_view answer, std::chrono::milliseconds limit,
                                         const LineHandler& handle) {
  const Deadline start = std::chrono::steady_clock::now();
  std::int64_t bytes = 0;
  while (auto line = process_.read_line(start + limit)) {
    spdlog::debug("{} > {}", label_, trimmed(*line));
    const std::string_view command = command_of(*line);
    if (command == answer) return line;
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
                            if (!line.empty()) last_line = line.substr(0, 400);
                            if (question == "usi") note_identity(command, line);
                          }).has_value();
    if (!answered) throw PeerFailure("did not answer '{}' in {} ms", question, limit.count());
  } catch (const PeerFailure& failure) {
    if (last_line.empty()) throw;
    throw PeerFailure("{}; its last line was '{}'", failure.what(), last_line);
  }
}

void Client::note_identity(std::string_view command, std::string_view line) {
  if (line.starts_with("id name ")) name_ = to_utf8(trimmed(line.substr(8))).substr(0, 200);
  if (command != "option") return;
  try {
    options_.push_back(parse_option(line));
  } catch (const Error& error) {
    spdlog::debug("{}: {}", label_, error.what());
  }
}

}  // namespace tokin::usi
