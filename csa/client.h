#pragma once

#include <filesystem>

#include "csa/listener.h"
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

// Logs in for each game, as shogi-server closes the connection after one, and saves each as CSA while it is played.
// Throws Error if the first login fails. After that, every failure is reported and followed by a new login, with
// growing waits. The password is hidden in all that reaches the listener or an Error.
Tally play_games(const Settings& settings, Thinker& thinker, const Listener& listener);

}  // namespace tokin::csa
