#pragma once

#include <filesystem>

#include "csa/thinker.h"

namespace tokin::csa {

struct Settings {
  std::string host;
  int port = 4081;
  std::string name;
  std::string password;
  // 0 for no end.
  int games = 1;
  std::filesystem::path folder;
  bool sends_scores = true;
  int keep_alive_seconds = 60;
};

struct Tally {
  int wins = 0;
  int draws = 0;
  int losses = 0;
  // Broken off by the server or with the connection. They do not count towards the number to play.
  int unfinished = 0;

  int finished() const { return wins + draws + losses; }
};

// No text that reaches these, or an Error, has the password in it.
struct Listener {
  Notify on_message;
  std::function<void(std::string_view line, bool is_sent)> on_line;
  // Asked while no game is under way.
  std::function<bool()> should_stop;
};

// Logs in for each game, as shogi-server closes the connection after one, and saves each as CSA while it is played.
// After a lost connection it tries again, with growing waits. Throws Error if the first connection fails, a login is
// refused, or the server breaks the protocol.
Tally play_games(const Settings& settings, Thinker& thinker, const Listener& listener);

}  // namespace tokin::csa
