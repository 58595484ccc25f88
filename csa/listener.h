#pragma once

#include <functional>
#include <string_view>

#include "io/message.h"

namespace tokin::csa {

// How the client reports to its caller, and learns when to end.
struct Listener {
  Notify on_message;
  std::function<void(std::string_view line, bool is_sent)> on_line;
  // Whether to end once no game is under way.
  std::function<bool()> should_stop;
  // Whether to end at once. should_stop() must then be true as well.
  std::function<bool()> should_abandon_game;
};

}  // namespace tokin::csa
