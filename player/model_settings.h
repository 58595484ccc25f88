#pragma once

#include <map>
#include <string>

#include "io/message.h"

namespace tokin::player {

// The constants that a network brings in an .ini file beside it, as values by the options' names. The file is
// downloaded with the network, so it may set constants of the search and the score, and nothing else. `notify` hears
// of all that is left out.
std::map<std::string, std::string> read_model_settings(const std::string& model, const Notify& notify);

}  // namespace tokin::player
