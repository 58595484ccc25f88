#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tokin {

// How to start another engine. No shell is involved.
struct Command {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  // Where it runs.
  std::filesystem::path folder;
};

// A program and its arguments, separated by spaces. Quotes, single or double, keep spaces in a word, and the path of
// the program needs none. The program is not looked for: see locate.
Command split_command(std::string_view text);

// Users name files from where they stand, but an engine runs in its own folder. If the word names a file here and none
// there, this is the file's absolute path; otherwise it is the word.
std::string as_seen_from(const std::filesystem::path& folder, const std::string& word);

// Finds the program, and sets the folder (the program's own if `folder` is empty) and the arguments as seen from there.
// Returns false, and changes nothing, if there is no such program.
bool locate(Command& command, const std::filesystem::path& folder = {});

}  // namespace tokin
