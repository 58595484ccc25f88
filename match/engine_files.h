#pragma once

#include <map>
#include <string>

#include "io/command.h"

namespace tokin::match {

// By the part that each file plays, such as "program" or "DNN_Model", so that the files may move.
using Checksums = std::map<std::string, std::string>;

// Of the files that decide how an engine plays: its program, and those that its arguments and options name, logs apart.
// `options` are all that it has, defaults included.
Checksums checksums_of_engine(const Command& command, const std::map<std::string, std::string>& options);

}  // namespace tokin::match
