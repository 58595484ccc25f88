#pragma once

#include <string>

namespace tokin::app {

// Asks the system to open the address in the user's browser, which outlives this process. False if it cannot be asked.
bool open_in_browser(const std::string& url);

}  // namespace tokin::app
