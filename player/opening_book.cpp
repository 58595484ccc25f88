#include "player/opening_book.h"

#include "io/error.h"

namespace tokin::player {

void OpeningBook::prepare(const book::Settings& settings) {
  settings_ = settings;
  const std::pair source(settings.file, settings.format);
  if (!settings.own_book || source_ == source) return;
  source_ = source;
  try {
    book_.emplace(settings.file, settings.format);
  } catch (const Error& error) {
    listener_.on_message({Level::kError, fmt::format("{}; playing without a book", error.what()), error.remedy()});
  }
}

void OpeningBook::forget_failure() {
  if (!book_) source_.reset();
}

std::optional<book::Entry> OpeningBook::probe(const Game& game, std::mt19937_64& random) {
  if (!settings_.own_book || !book_) return std::nullopt;
  try {
    return book_->choose(game, settings_, random);
  } catch (const Error& error) {
    listener_.on_message({Level::kError, fmt::format("{}; searching instead", error.what()), error.remedy()});
    return std::nullopt;
  }
}

}  // namespace tokin::player
