#include "book/openings.h"

#include <unordered_set>

#include "engine/formats/sfen.h"
#include "engine/formats/usi_record.h"
#include "io/error.h"
#include "io/files.h"

namespace tokin::book {
namespace {

Game parse_opening(std::string_view line, int max_plies) {
  const Game whole = parse_game(without_usi_ending(line));
  Game opening(whole.start());
  for (const Move move : whole.moves()) {
    if (std::ssize(opening.moves()) < max_plies) opening.play(move);
  }
  if (opening.outcome()) throw Error("the game is already over");
  return opening;
}

Game draw_opening(Book& book, std::mt19937_64& random, int max_plies) {
  // No score margin, so that every line of the book may be drawn. A stored match resumes only if its seed still draws
  // the same lines.
  const Settings weighted{.best_move = false, .score_margin = Settings::kNoLimit};
  Game opening;
  while (std::ssize(opening.moves()) < max_plies) {
    const auto entry = book.choose(Game(opening.position()), weighted, random);
    if (!entry) break;
    Game longer = opening;
    longer.play(entry->move);
    if (longer.outcome()) break;
    opening = std::move(longer);
  }
  return opening;
}

}  // namespace

std::vector<Game> read_openings(const std::filesystem::path& path, int max_plies) {
  std::vector<Game> openings;
  read_list(path, [&](std::string_view line, std::uint64_t) { openings.push_back(parse_opening(line, max_plies)); });
  if (openings.empty()) throw Error("{}: there is no opening in it", path_text(path));
  return openings;
}

std::vector<Game> draw_openings(Book& book, std::size_t count, std::uint64_t seed, int max_plies) {
  constexpr int kMaxRepeatsInARow = 200;
  std::mt19937_64 random(seed);
  std::vector<Game> openings;
  std::unordered_set<std::uint64_t> reached;
  for (int repeats = 0; (openings.empty() || openings.size() < count) && repeats < kMaxRepeatsInARow; ++repeats) {
    Game opening = draw_opening(book, random, max_plies);
    if (opening.moves().empty() && max_plies > 0) throw Error("{} has no move for the even position", book.name());
    if (!reached.insert(opening.position().key()).second) continue;
    openings.push_back(std::move(opening));
    repeats = 0;
  }
  return openings;
}

std::vector<Game> load_openings(const std::filesystem::path& path, std::size_t count, std::uint64_t seed,
                                int max_plies) {
  if (!format_of_file(path)) return read_openings(path, max_plies);
  Book book(path);
  return draw_openings(book, count, seed, max_plies);
}

std::vector<Game> shuffled_openings(const std::filesystem::path& path, std::size_t count, std::uint64_t seed,
                                    int max_plies) {
  std::vector<Game> openings = load_openings(path, count, seed, max_plies);
  // A book's lines come in random order already, and shuffling them would make each depend on their number.
  if (format_of_file(path)) return openings;
  // std::shuffle gives another order with each standard library.
  std::mt19937_64 random(seed);
  for (std::size_t left = openings.size(); left > 1; --left) std::swap(openings[left - 1], openings[random() % left]);
  return openings;
}

}  // namespace tokin::book
