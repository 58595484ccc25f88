#pragma once

#include <filesystem>
#include <string>

namespace tokin::app {

// Asks the system to open the address in the user's browser, which outlives this process. False if it cannot be asked.
// The address stays hidden from other users, who must be unable to read `private_folder`.
bool open_in_browser(const std::string& url, const std::filesystem::path& private_folder);

}  // namespace tokin::app
