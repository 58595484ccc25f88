#pragma once

#include <functional>
#include <string>
#include <vector>

#include "selfplay/production.h"

namespace tokin::cli {

// Another USI engine as the player of training games.
struct Teacher {
  std::string command;
  // NAME=VALUE
  std::vector<std::string> options;
  // Milliseconds a move, in place of a limit on nodes; 0 for none.
  int byoyomi = 0;
  // How many copies run; 0 for one a core.
  int processes = 0;
};

// As selfplay::generate().
void generate_from_teacher(const Teacher& teacher, selfplay::Production& production,
                           const std::function<bool()>& keep_going);

}  // namespace tokin::cli
