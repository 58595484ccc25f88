#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/rules/game.h"
#include "io/child_process.h"
#include "usi/messages.h"

namespace tokin::usi {

struct Reply {
  // The whole "bestmove" line, which may hold anything.
  std::string line;
  // Since "go", or since "ponderhit", before which the search had run for the time `pondered`.
  std::chrono::milliseconds elapsed{};
  std::chrono::milliseconds pondered{};
  // From the last "info" with a score for the best line.
  std::optional<Score> score;
  std::vector<Move> pv;
  // The last reported node count, and the time reported with it. Some engines report only when they finish a depth.
  std::optional<std::int64_t> nodes;
  std::optional<std::int64_t> nodes_time;
};

// The GUI's side of USI: drives one running engine. Every call may throw PeerFailure or Cancelled; the engine is then
// of no more use, and destroying the client kills it. An error that the engine reports is thrown as an Error if it
// comes at the start or in place of a search, as games would then not be those that were asked for. Others are logged.
class Client {
 public:
  // Starts the engine and waits for "usiok". `role` names it in messages, such as "the teacher". `timeout` limits each
  // wait but that for a move.
  Client(const Command& command, std::string role, std::chrono::milliseconds timeout, std::stop_token stop = {});

  // Empty if the engine gave none.
  const std::string& name() const { return name_; }
  const std::vector<Option>& options() const { return options_; }
  // Ignores letter case. Null if the engine declares no such option.
  const Option* find_option(std::string_view name) const;

  void set_option(const SetOption& setting);
  // Waits until the engine is ready, which also skips any output that is left from the last game.
  void new_game();
  // None if no move comes in time; the engine is then still thinking.
  std::optional<Reply> think(const Game& game, const Go& go, std::chrono::milliseconds limit);

  // Has the engine think in its opponent's time. The game's last move is the one that it expects.
  void ponder(const Game& game, Go go);
  // The move that it is pondering on, or none. Then one of the next two calls, or game_over(), must follow.
  Move expected() const { return expected_; }
  // As think(), since the expected move was played.
  std::optional<Reply> ponder_hit(std::chrono::milliseconds limit);
  // Ends the search and drops its move. Returns the time that this took, or none if it goes on.
  std::optional<std::chrono::milliseconds> stop_pondering(std::chrono::milliseconds limit);
  // An engine that thinks out of turn stalls once its pipes are full. So until this is called again with null, every
  // wait for this engine also takes in the other's output.
  void listen_also_to(Client* other) { other_ = other; }

  // 1, 0.5 or 0 for this engine.
  void game_over(float points);
  // Lets the engine end by itself, if it does so promptly.
  void quit();

 private:
  using LineHandler = std::function<void(std::string_view command, std::string_view line)>;

  void send(std::string_view line);
  void start_search(const Game& game, const Go& go);
  std::optional<Reply> await_move(Deadline start, std::chrono::milliseconds limit);
  std::optional<std::string> read_line(Deadline deadline);
  // Returns the first line with the command `answer`, and hands the lines before it to the handler.
  std::optional<std::string> await(std::string_view answer, std::chrono::milliseconds limit, const LineHandler& handle);
  void ask(std::string_view question, std::string_view answer, std::chrono::milliseconds limit);
  void note_identity(std::string_view command, std::string_view line);
  void check_for_error(std::string_view line);

  ChildProcess process_;
  std::chrono::milliseconds timeout_;
  std::string role_;
  std::string name_;
  std::vector<Option> options_;
  bool has_been_ready_ = false;
  Deadline search_start_;
  Move expected_{};
  Client* other_ = nullptr;
  Deadline next_drain_;
  // The first error that the engine has reported since the latest "go".
  std::string error_;
};

}  // namespace tokin::usi
