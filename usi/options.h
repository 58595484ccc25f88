#pragma once

#include <filesystem>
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

// Names and words are read in any letter case. Throws Error, and changes nothing, if the name or the value is wrong.
void set_option(player::Options& options, const SetOption& setting);

// The Name=value lines of the file that dlshogi's networks may have beside them, if there is one.
std::vector<SetOption> read_model_settings(const std::filesystem::path& model);
// Applies those whose option exists and still has its default.
player::Options with_model_settings(player::Options options, const std::vector<SetOption>& settings);

}  // namespace tokin::usi
