#pragma once

#include <istream>
#include <ostream>
#include <string>

#include "player/resources.h"

namespace tokin::usi {

// Speaks USI until "quit" or the end of the input. A bad command gets an info string and changes nothing else.
// `on_unread_output` is called if the GUI does not take the last lines; only ending the process ends the wait for it.
void run_engine(
    std::istream& input, std::ostream& output, const std::string& name, player::EvaluatorFactory factory,
    std::function<void()> on_unread_output = [] {});

}  // namespace tokin::usi
