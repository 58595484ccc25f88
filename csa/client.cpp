#include "csa/client.h"

#include <boost/algorithm/string/replace.hpp>
#include <thread>

#include "csa/game_loop.h"
#include "engine/formats/csa/csa.h"
#include "engine/formats/ending_names.h"
#include "engine/formats/sfen.h"
#include "io/files.h"
#include "io/output_file.h"
#include "io/text.h"

namespace tokin::csa {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::steady_clock;

// A game's id can be anything, and comes again when the game is resumed.
std::filesystem::path new_game_file(const std::filesystem::path& folder, std::string id) {
  constexpr std::size_t kMostLetters = 150;
  id.resize(std::min(id.size(), kMostLetters));
  std::ranges::replace_if(
      id,
      [](unsigned char letter) {
        return letter >= 0x80 || (std::isalnum(letter) == 0 && letter != '+' && letter != '-');
      },
      '_');
  if (id.empty()) id = "game";
  std::filesystem::path file = folder / (id + ".csa");
  for (int copy = 2; std::filesystem::exists(file); ++copy) file = folder / fmt::format("{}-{}.csa", id, copy);
  return file;
}

class Client {
 public:
  Client(const Settings& settings, Thinker& thinker, const Listener& listener)
      : settings_(settings), thinker_(thinker), listener_(listener) {}

  Tally run() {
    constexpr std::chrono::seconds kLongestWait = 300s;
    for (std::chrono::seconds wait = 0s;
         (settings_.games == 0 || tally_.finished() < settings_.games) && pause(wait);) {
      const Time::time_point start = Time::now();
      try {
        visit_server();
        // Until the server has let go of the name.
        wait = 1s;
      } catch (const ConnectionLost& error) {
        if (!has_logged_in_) throw;
        wait = Time::now() - start > kLongestWait ? 2s : std::clamp(2 * wait, 2s, kLongestWait);
        listener_.on_message({Level::kWarning, fmt::format("{}; trying again in {} s", error.what(), wait.count())});
      }
    }
    return tally_;
  }

  std::string without_password(std::string_view text) const {
    return boost::replace_all_copy(std::string(text), settings_.password, "(password)");
  }

 private:
  // False if it is time to stop.
  bool pause(std::chrono::seconds time) const {
    for (const Time::time_point end = Time::now() + time; Time::now() < end && !listener_.should_stop();) {
      std::this_thread::sleep_for(50ms);
    }
    return !listener_.should_stop();
  }

  void visit_server() {
    Connection connection(
        settings_.host, settings_.port, std::chrono::seconds(settings_.keep_alive_seconds),
        [this](std::string_view line, bool is_sent) { listener_.on_line(without_password(line), is_sent); });
    if (!log_in(connection)) return;
    if (std::optional<Summary> summary = await_game(connection)) play(connection, *summary);
    try {
      connection.send("LOGOUT");
    } catch (const ConnectionLost&) {
      // The server has seen to that.
    }
  }

  // Empty if it is time to stop.
  std::optional<std::string> await_line(Connection& connection,
                                        Time::time_point deadline = Time::time_point::max()) const {
    while (!listener_.should_stop()) {
      if (Time::now() > deadline) throw ConnectionLost("the server does not answer");
      if (std::optional<std::string> line = connection.receive(100ms); line && !line->starts_with("##")) return line;
    }
    return std::nullopt;
  }

  [[noreturn]] void refuse(std::string_view line, std::string_view expected) const {
    throw Error("the server sent {} in place of {}", in_quotes(without_password(line)), expected);
  }

  bool log_in(Connection& connection) {
    const Time::time_point start = Time::now();
    connection.send(fmt::format("LOGIN {} {}", settings_.name, settings_.password));
    const std::optional<std::string> line = await_line(connection, start + 60s);
    if (!line) return false;
    if (!line->starts_with("LOGIN:")) refuse(*line, "an answer to the login");
    if (!line->ends_with(" OK")) {
      throw Error("the server refuses the login as {}: the name or the password is wrong, or the name is in use",
                  in_quotes(settings_.name));
    }
    thinker_.note_round_trip(Time::now() - start);
    has_logged_in_ = true;
    listener_.on_message({Level::kInfo, fmt::format("logged in as {}; waiting for a game", settings_.name)});
    return true;
  }

  // Empty if it is time to stop, or the opponent has declined.
  std::optional<Summary> await_game(Connection& connection) const {
    constexpr std::size_t kMostLines = 2 * kMaxGamePlies;
    std::optional<std::string> line = await_line(connection);
    if (line && *line != "BEGIN Game_Summary") refuse(*line, "a game summary");
    std::vector<std::string> lines;
    while (line && (line = await_line(connection)) && *line != "END Game_Summary") {
      if (lines.size() == kMostLines) throw Error("the game summary has more than {} lines", kMostLines);
      lines.push_back(*line);
    }
    if (!line) return std::nullopt;
    Summary summary = parse_summary(lines);
    connection.send("AGREE");
    line = await_line(connection);
    if (!line || line->starts_with("REJECT")) return std::nullopt;
    if (!line->starts_with("START")) refuse(*line, "START or REJECT");
    return summary;
  }

  void play(Connection& connection, Summary& summary) {
    const GameRecord& record = summary.record;
    const std::filesystem::path file = new_game_file(settings_.folder, without_password(record.event));
    listener_.on_message(
        {Level::kInfo, fmt::format("playing {} against {}", color_name(summary.own_color),
                                   printable(without_password(record.names[opponent(summary.own_color)])))});
    try {
      play_game(connection, thinker_, summary, settings_.sends_scores, [&] { save(record, file); });
    } catch (const Error&) {
      conclude(summary, file);
      throw;
    }
    conclude(summary, file);
  }

  // A full disk is no reason to lose the game.
  void save(GameRecord record, const std::filesystem::path& file) const try {
    record.event = without_password(record.event);
    OutputFile output(file);
    output.write(to_csa(record));
    output.commit();
  } catch (const Error& error) {
    listener_.on_message(message_of(error, Level::kWarning));
  }

  void conclude(const Summary& summary, const std::filesystem::path& file) {
    save(summary.record, file);
    std::string verdict = "unfinished";
    if (const std::optional<Outcome>& outcome = summary.record.outcome) {
      const float points = points_for(summary.own_color, outcome->result);
      ++(points == 1 ? tally_.wins : points == 0 ? tally_.losses : tally_.draws);
      verdict = fmt::format("{} by {}",
                            points == 1   ? "won"
                            : points == 0 ? "lost"
                                          : "drawn",
                            ending_name(outcome->ending));
    } else {
      ++tally_.unfinished;
    }
    listener_.on_message(
        {Level::kInfo, fmt::format("{} after {} moves: {}", verdict, summary.record.moves.size(), path_text(file))});
  }

  const Settings& settings_;
  Thinker& thinker_;
  const Listener& listener_;
  Tally tally_;
  bool has_logged_in_ = false;
};

}  // namespace

Tally play_games(const Settings& settings, Thinker& thinker, const Listener& listener) {
  Client client(settings, thinker, listener);
  try {
    return client.run();
  } catch (const Error& error) {
    throw Error("{}", client.without_password(error.what()));
  }
}

}  // namespace tokin::csa
