#include "io/command.h"

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <cstdlib>
#include <optional>

#include "io/error.h"
#include "io/text.h"

namespace tokin {
namespace {

#ifdef _WIN32
constexpr const char* kPathSeparator = ";";
constexpr const char* kProgramSuffix = ".exe";
#else
constexpr const char* kPathSeparator = ":";
constexpr const char* kProgramSuffix = "";
#endif

bool names_a_file(const std::filesystem::path& path) {
  std::error_code not_a_path;
  return std::filesystem::is_regular_file(path, not_a_path);
}

// A backslash is an ordinary letter, as Windows paths need.
std::vector<std::string> split_quoted(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (const char letter : text) {
    if (quote == 0 && (letter == ' ' || letter == '\t')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw Error("a quote is not closed in {}", in_quotes(text));
  return words;
}

// The absolute path of a file of that name or, for a bare name, of a program on the PATH or in /usr/games.
std::optional<std::filesystem::path> find_program(const std::filesystem::path& name) {
  std::vector<std::string> folders;
  if (!name.has_parent_path()) {
    const char* path = std::getenv("PATH");
    boost::split(folders, std::string(path != nullptr ? path : ""), boost::is_any_of(kPathSeparator));
    folders.emplace_back("/usr/games");  // Debian's engines live there, and it is not on root's PATH.
  }
  folders.insert(folders.begin(), "");
  for (const std::string& folder : folders) {
    for (const char* suffix : {"", kProgramSuffix}) {
      const std::filesystem::path file = (folder / name) += suffix;
      if (names_a_file(file)) return std::filesystem::absolute(file);
    }
  }
  return std::nullopt;
}

}  // namespace

Command split_command(std::string_view text) {
  text = trimmed(text);
  for (std::size_t end = text.size(); end != 0 && end != std::string_view::npos; end = text.rfind(' ', end - 1)) {
    if (names_a_file(text.substr(0, end))) return {text.substr(0, end), split_quoted(text.substr(end))};
  }
  const std::vector<std::string> words = split_quoted(text);
  if (words.empty()) throw Error("the command is empty");
  return {words[0], {words.begin() + 1, words.end()}};
}

std::string as_seen_from(const std::filesystem::path& folder, const std::string& word) {
  return names_a_file(word) && !names_a_file(folder / word) ? std::filesystem::absolute(word).string() : word;
}

bool locate(Command& command, const std::filesystem::path& folder) {
  const auto program = find_program(command.program);
  if (!program) return false;
  command.program = *program;
  command.folder = folder.empty() ? program->parent_path() : std::filesystem::absolute(folder);
  for (std::string& argument : command.arguments) argument = as_seen_from(command.folder, argument);
  return true;
}

}  // namespace tokin
