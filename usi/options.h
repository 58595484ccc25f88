#pragma once

#include <vector>

#include "player/options.h"
#include "usi/messages.h"

// A Player's options as text.
namespace tokin::usi {

struct DescribedOption {
  // Its default is the present value.
  Option option;
  std::string help;
};

std::vector<DescribedOption> describe(player::Options options);
// Empty if there is no such option.
std::optional<std::string> value_of(const player::Options& options, std::string_view name);

// Names and words are read in any letter case. Throws Error, and changes nothing, if the name or the value is wrong.
void set_option(player::Options& options, const SetOption& setting);

}  // namespace tokin::usi
