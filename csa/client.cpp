#include "csa/client.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <thread>

#include "csa/game_file.h"
#include "csa/game_loop.h"
#include "engine/formats/csa/csa.h"
#include "engine/formats/ending_names.h"
#include "engine/formats/sfen.h"
#include "io/files.h"
#include "io/text.h"

namespace tokin::csa {
namespace {

using namespace std::chrono_literals;

class Client {
 public:
  Client(const Settings& settings, Thinker& thinker, const Listener& listener)
      : settings_(settings), thinker_(thinker), listener_(hiding_password(listener)) {}

  Tally run() {
    constexpr std::chrono::seconds kLongestWait = 300s;
    for (std::chrono::seconds wait = 0s;
         (settings_.games == 0 || tally_.finished() < settings_.games) && pause(wait);) {
      const Time::time_point start = Time::now();
      try {
        visit_server();
        // The server needs a moment to free the name.
        wait = 1s;
      } catch (const Error& error) {
        if (listener_.should_stop()) break;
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
  Listener hiding_password(Listener listener) const {
    listener.on_message = [this, notify = listener.on_message](Message message) {
      constexpr std::size_t kLongestMessage = 1000;
      message.text = without_control_codes(without_password(message.text).substr(0, kLongestMessage));
      notify(message);
    };
    listener.on_line = [this, log = listener.on_line](std::string_view line, bool is_sent) {
      log(without_password(line), is_sent);
    };
    return listener;
  }

  // False if it is time to stop.
  bool pause(std::chrono::seconds time) const {
    for (const Time::time_point end = Time::now() + time; Time::now() < end && !listener_.should_stop();) {
      std::this_thread::sleep_for(50ms);
    }
    return !listener_.should_stop();
  }

  void visit_server() {
    Connection connection(settings_.host, settings_.port, std::chrono::seconds(settings_.keep_alive_seconds),
                          listener_);
    if (!log_in(connection)) return;
    if (std::optional<Summary> summary = await_game(connection)) play(connection, *summary);
    try {
      connection.send("LOGOUT");
    } catch (const Error&) {
      // The server has already closed the connection.
    }
  }

  // Empty if it is time to stop.
  std::optional<std::string> await_line(Connection& connection,
                                        Time::time_point deadline = Time::time_point::max()) const {
    // No clock runs between games, but a live server answers the empty lines.
    const std::chrono::seconds longest_silence(5 * settings_.keep_alive_seconds);
    while (!listener_.should_stop()) {
      if (Time::now() > deadline || connection.silence() > longest_silence) throw Error("the server does not answer");
      if (std::optional<std::string> line = connection.receive(100ms); line && !line->starts_with("##")) return line;
    }
    return std::nullopt;
  }

  // The next line with one of these beginnings. Empty if it is time to stop.
  std::optional<std::string> await_one_of(Connection& connection, std::initializer_list<std::string_view> beginnings,
                                          Time::time_point deadline = Time::time_point::max()) const {
    while (std::optional<std::string> line = await_line(connection, deadline)) {
      if (std::ranges::any_of(beginnings, [&](std::string_view each) { return line->starts_with(each); })) return line;
      // Before any login has succeeded, it is likelier that the host or the port is wrong.
      if (!has_logged_in_) {
        throw Error("the server sent {} in place of an answer to the login", in_quotes(without_password(*line)));
      }
      connection.pass_over(*line);
    }
    return std::nullopt;
  }

  bool log_in(Connection& connection) {
    const Time::time_point start = Time::now();
    connection.send(fmt::format("LOGIN {} {}", settings_.name, settings_.password));
    const std::optional<std::string> line = await_one_of(connection, {"LOGIN:"}, start + 60s);
    if (!line) return false;
    if (!line->ends_with(" OK")) {
      throw Error("the server refuses the login as {}: {}", in_quotes(settings_.name),
                  has_logged_in_ ? "it may still hold the last game"
                                 : "the name or the password is wrong, or the name is in use");
    }
    thinker_.note_round_trip(milliseconds_since(start));
    has_logged_in_ = true;
    listener_.on_message({Level::kInfo, fmt::format("logged in as {}; waiting for a game", settings_.name)});
    return true;
  }

  // Empty if it is time to stop, or the opponent has declined.
  std::optional<Summary> await_game(Connection& connection) const {
    constexpr std::size_t kMostLines = 2 * kMaxGamePlies;
    std::optional<std::string> line = await_one_of(connection, {"BEGIN Game_Summary"});
    const Time::time_point deadline = Time::now() + 60s;
    std::vector<std::string> lines;
    while (line && (line = await_line(connection, deadline)) && *line != "END Game_Summary") {
      if (lines.size() == kMostLines) throw Error("the game summary has more than {} lines", kMostLines);
      lines.push_back(*line);
    }
    if (!line) return std::nullopt;
    Summary summary = parse_summary(lines);
    connection.send("AGREE");
    line = await_one_of(connection, {"START", "REJECT"});
    if (!line || line->starts_with("REJECT")) return std::nullopt;
    return summary;
  }

  void play(Connection& connection, Summary& summary) {
    const GameRecord& record = summary.record;
    GameFile file(settings_.folder, without_password(record.event));
    listener_.on_message(
        {Level::kInfo, fmt::format("playing {} against {}", color_name(summary.own_color),
                                   printable(without_password(record.names[opponent(summary.own_color)])))});
    try {
      play_game(connection, thinker_, summary,
                {.sends_scores = settings_.sends_scores,
                 .on_change = [&] { save(record, file); },
                 .should_abandon = listener_.should_abandon_game});
    } catch (const Error&) {
      conclude(summary, file);
      throw;
    }
    conclude(summary, file);
  }

  // A full disk is no reason to lose the game.
  void save(GameRecord record, GameFile& file) const try {
    record.event = without_password(record.event);
    file.save(to_csa(record));
  } catch (const Error& error) {
    listener_.on_message(message_of(error, Level::kWarning));
  }

  void conclude(const Summary& summary, GameFile& file) {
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
    listener_.on_message({Level::kInfo, fmt::format("{} after {} moves: {}", verdict, summary.record.moves.size(),
                                                    path_text(file.path()))});
  }

  const Settings& settings_;
  Thinker& thinker_;
  const Listener listener_;
  Tally tally_;
  bool has_logged_in_ = false;
};

}  // namespace

Tally play_games(const Settings& settings, Thinker& thinker, const Listener& listener) {
  Client client(settings, thinker, listener);
  try {
    return client.run();
  } catch (const Error& error) {
    throw Error(Remedy{error.remedy()}, "{}", client.without_password(error.what()));
  }
}

}  // namespace tokin::csa
