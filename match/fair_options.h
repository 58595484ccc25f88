#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "match/time_control.h"
#include "usi/client.h"

// Sets an engine up by the options that it declares, so that a renamed or derived engine is recognised too.
namespace tokin::match {

// By name, as UTF-8.
using OptionValues = std::map<std::string, std::string>;

// What an engine plays under.
struct Terms {
  TimeControl limit;
  // Milliseconds by which a move may overrun the clock.
  std::int64_t time_margin = 0;
  int max_moves = kNoMoveLimit;
  // Its share of the cores. None if it has the machine to itself.
  std::optional<int> cores;
  // Whether any engine's book is turned off, and not only that of a known family.
  bool forbids_any_book = false;
};

// The values with which the engine plays by these terms: on its whole clock, without a book, and to the end of the
// game. All are of options that it declares, and within their ranges. The caller sends `users_options` after them.
std::vector<usi::SetOption> fair_options(const usi::Client& engine, const Terms& terms,
                                         std::span<const usi::SetOption> users_options);

// The option that limits the engine's threads. Null if it declares none that is known.
const usi::Option* threads_option(const usi::Client& engine);

// The most threads that these options let an engine think with. 0 if they do not say.
int threads_allowed_by(const OptionValues& options);

}  // namespace tokin::match
