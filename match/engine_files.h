#pragma once

#include <map>
#include <string>

#include "io/command.h"

namespace tokin::match {

// Keyed by each file's role, such as "program" or "DNN_Model", and not by its path, so that the files may move.
using Checksums = std::map<std::string, std::string>;

// The checksums of the files that decide how an engine plays: its program, and every file but a log that its arguments
// and options name. `options` must include the defaults.
Checksums checksums_of_engine(const Command& command, const std::map<std::string, std::string>& options);

}  // namespace tokin::match
