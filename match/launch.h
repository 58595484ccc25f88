#pragma once

#include <optional>
#include <vector>

#include "io/command.h"
#include "match/fair_options.h"
#include "match/settings.h"

namespace tokin::match {

// How to start an engine and set it up.
struct Launch {
  // As in EngineSettings.
  std::string role;
  Command command;
  // For fair_options().
  Terms terms;
  // For a program that is known by its name. Each is sent if the engine declares it, and USI's own two, USI_Hash
  // and USI_Ponder=true, in any case.
  std::vector<usi::SetOption> preset_options;
  // The user's, which are sent last.
  std::vector<usi::SetOption> options;
  // Whether the engine's first search is slow, because it finishes loading only then.
  bool needs_warm_up = false;
  // The options with which it played the saved games of a resumed match.
  std::optional<OptionValues> earlier_options;
};

// Finds the program, and applies the preset of its name if there is one. Throws Error if it is missing.
Launch plan_launch(const Settings& settings, int engine);

// The engine's limit, raised to its shortest possible move if it is known to have one, so that the records state the
// time that it really had. Throws Error if it is missing, and for a kind of limit that it is known to crash on;
// that error recommends `byoyomi_flag`.
TimeControl playable_limit(const EngineSettings& engine, std::string_view byoyomi_flag);

}  // namespace tokin::match
