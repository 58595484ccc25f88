#pragma once

#include <vector>

#include "io/command.h"
#include "match/settings.h"

namespace tokin::match {

// How to start one side's engine and set it up.
struct Launch {
  Command command;
  // What makes the match fair. Each is sent if the engine declares it, and USI_Hash in any case.
  std::vector<usi::SetOption> standard_options;
  // The user's, which are sent after those.
  std::vector<usi::SetOption> options;
  // Whether the engine puts off some of its start until its first search.
  bool needs_warm_up = false;
};

// Finds the program, and applies the preset of its name if there is one. Throws Error if it is missing.
Launch plan_launch(const EngineSettings& settings, int side);

// The engine's limit, or the nearest that it can keep, so that the records say what it really had. Throws Error for a
// kind of limit that it is known to crash on.
TimeControl playable_limit(const EngineSettings& settings, int side);

}  // namespace tokin::match
