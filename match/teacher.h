#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/rules/game.h"
#include "match/engine_files.h"
#include "usi/client.h"

namespace tokin::match {

// Another USI engine as the player of both sides of training games.
struct Teacher {
  std::string command;
  // NAME=VALUE
  std::vector<std::string> options;
  std::int64_t nodes = 0;
  // Milliseconds a move, in place of the limit on nodes; 0 for none.
  int byoyomi = 0;
  // How many copies run; 0 for one a core.
  int processes = 0;
  // False for a job that began when a teacher was given only its threads, hash and book, and kept its other defaults.
  bool has_match_set_up = true;
};

// A game as its teacher sees it. The caller chooses the opening, says when it is over, and keeps the record.
class TeacherGame {
 public:
  virtual ~TeacherGame() = default;

  virtual const Game& game() const = 0;
  virtual bool is_over() const = 0;
  // The move is legal.
  virtual void play(Move move, std::optional<usi::Score> score, std::int64_t nodes) = 0;
  virtual void resign() = 0;
  // Not called for a game that is dropped.
  virtual void finish() = 0;
};

struct TeacherGames {
  // May be called from any thread. Returns null if the games under way may already complete the job.
  std::function<std::unique_ptr<TeacherGame>()> start;
  std::function<bool()> are_complete;
};

// Starts the teacher once, to learn its defaults.
Checksums checksums_of_teacher(const Teacher& teacher);

// The running copies of a teacher. Each starts when it first has a game.
class TeacherPool {
 public:
  explicit TeacherPool(Teacher teacher);
  TeacherPool(const TeacherPool&) = delete;
  ~TeacherPool();

  std::size_t size() const { return clients_.size(); }
  // Plays until the games are complete, or until `keep_going` returns false. That is called several times a second.
  // After that, or after an Error, the pool plays no more.
  void play(const TeacherGames& games, const std::function<bool()>& keep_going);

 private:
  void run(std::optional<usi::Client>& client, const TeacherGames& games);

  Teacher teacher_;
  Command command_;
  std::stop_source stop_;
  std::vector<std::optional<usi::Client>> clients_;
};

}  // namespace tokin::match
