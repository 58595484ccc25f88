#pragma once

#include <functional>
#include <string>
#include <vector>

#include "book/contents.h"
#include "cli/command_line.h"

// The input and output of the subcommands that write books.
namespace tokin::cli {

// Joins books and opening lists, whose lines go to `add_line`.
book::Contents read_books(const std::vector<std::string>& inputs,
                          const std::function<void(book::Contents&, const Game&)>& add_line);
void add_book(book::Contents& contents, const std::string& path, std::string_view format = "auto");

class BookOutput {
 public:
  // Adds --out and --out-format.
  explicit BookOutput(CommandLine& line);
  BookOutput(const BookOutput&) = delete;

  // These are for when the line is parsed.
  const std::string& path() const { return path_; }
  book::Format format() const;
  // Commits the file, warns of what it could not hold, and returns the counts as JSON.
  Json write(const book::Contents& contents, OutputFile& file, const std::function<void()>& before_commit = {}) const;

 private:
  std::string path_;
  std::string format_ = "auto";
};

}  // namespace tokin::cli
