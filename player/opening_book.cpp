#include "player/opening_book.h"

#include "io/error.h"

namespace tokin::player {
namespace {

std::filesystem::file_time_type time_written(const std::string& file) {
  std::error_code ignored;
  return std::filesystem::last_write_time(file, ignored);
}

}  // namespace

void OpeningBook::prepare(const book::Settings& settings) {
  settings_ = settings;
  const std::pair source(settings.file, settings.format);
  if (!settings.own_book || source_ == source) return;
  source_ = source;
  written_ = time_written(settings.file);
  try {
    book_.emplace(settings.file, settings.format);
  } catch (const Error& error) {
    listener_.on_message({Level::kError, fmt::format("{}; playing without a book", error.what()), error.remedy()});
  }
}

void OpeningBook::forget_if_stale() {
  if (!book_ || (source_ && time_written(source_->first) != written_)) source_.reset();
}

std::optional<book::Entry> OpeningBook::probe(const Game& game, std::mt19937_64& random,
                                              const book::Book::GivesUp& gives_up) {
  if (!settings_.own_book || !book_) return std::nullopt;
  try {
    bool has_given_up = false;
    const std::optional<book::Entry> entry =
        book_->choose(game, settings_, random, [&] { return has_given_up = gives_up(); });
    if (has_given_up && !entry) {
      listener_.on_message({Level::kInfo, fmt::format("{} is still being read; searching instead", book_->name())});
    }
    return entry;
  } catch (const Error& error) {
    listener_.on_message({Level::kError, fmt::format("{}; searching instead", error.what()), error.remedy()});
    return std::nullopt;
  }
}

}  // namespace tokin::player
