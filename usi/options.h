#pragma once

#include <span>
#include <vector>

#include "io/message.h"
#include "player/options.h"
#include "usi/messages.h"

// A Player's options in USI's terms.
namespace tokin::usi {

struct DescribedOption {
  // Its default is the present value.
  Option option;
  std::string help;
};

// In the order for a GUI's list.
std::vector<DescribedOption> describe(player::Options options);

// Changes them by the user's NAME=VALUE assignments, and then by the network's .ini. Throws Error.
player::Options options_with(player::Options options, std::span<const std::string> assignments, const Notify& notify);

}  // namespace tokin::usi
