#pragma once

#include <filesystem>
#include <random>

#include "book/book.h"
#include "player/request.h"

namespace tokin::player {

// The book that the options name. A missing or broken one is reported to the listener, and never stops play.
class OpeningBook {
 public:
  explicit OpeningBook(const Listener& listener) : listener_(listener) {}

  // Tries each file once.
  void prepare(const book::Settings& settings);
  // Makes prepare() try again if the file could not be opened, or has changed since.
  void forget_if_stale();

  std::optional<book::Entry> probe(const Game& game, std::mt19937_64& random, const book::Book::GivesUp& gives_up);

 private:
  const Listener& listener_;
  book::Settings settings_;
  std::optional<book::Book> book_;
  // The file and format of the last try at opening it.
  std::optional<std::pair<std::string, std::string>> source_;
  std::filesystem::file_time_type written_;
};

}  // namespace tokin::player
