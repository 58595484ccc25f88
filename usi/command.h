#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tokin::usi {

// How to start another engine. No shell is involved.
struct Command {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  // Where it runs.
  std::filesystem::path folder;
};

// A program and its arguments, separated by spaces. Quotes, single or double, keep spaces in a word, and the path of
// the program needs none. The program is not looked for: see find_program.
Command split_command(std::string_view text);

// The absolute path of a file of that name or, for a bare name, of a program on the PATH or in /usr/games.
std::optional<std::filesystem::path> find_program(const std::filesystem::path& name);

// Users name files from where they stand, but an engine runs in its own folder. If the word names a file here and none
// there, this is the file's absolute path; otherwise it is the word.
std::string as_seen_from(const std::filesystem::path& folder, const std::string& word);

}  // namespace tokin::usi
