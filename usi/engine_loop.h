#pragma once

#include <istream>
#include <ostream>
#include <string>

#include "player/resources.h"

namespace tokin::usi {

// Speaks USI until "quit" or the end of the input. A bad command gets an info string and changes nothing else.
void run_engine(std::istream& input, std::ostream& output, const std::string& name, player::EvaluatorFactory factory);

}  // namespace tokin::usi
