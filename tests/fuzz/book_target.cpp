#include <map>

#include "book/apery.h"
#include "book/openings.h"
#include "book/yaneuraou.h"
#include "book/yaneuraou_lines.h"
#include "io/files.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"
#include "tests/support/random_games.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/ybb_books.h"

namespace tokin::fuzz {
namespace {

// The first byte of an input chooses one, and the rest is the file.
constexpr std::array<const char*, 4> kBookNames = {"book.db", "book.bin", "openings.sfen", "book.ybb"};

// Reads it as if it were large, which must find just what the full index does.
void compare_with_large(const std::filesystem::path& path, std::size_t size, const std::vector<Game>& openings) {
  const auto large = book::open_yaneuraou(path, size, 0);
  large->find({});
  while (!large->wait_until_complete(std::chrono::seconds(1))) continue;
  large->find({});
  const auto small = book::open_yaneuraou(path, size);
  const auto compare = [&](const Position& position) {
    require(accepted([&] { return large->find(position); }) == small->find(position), "the size changes no answer");
  };
  compare({});
  for (const Game& opening : openings) compare(opening.position());
  std::ifstream file = open_file(path);
  for (book::BookCursor cursor(file, 0); cursor.next_position();) {
    const Position position = parse_sfen(cursor.sfen());
    require(to_sfen(position) == fmt::format("{} {}", cursor.key(), position.move_number()), "a key has one spelling");
    compare(position);
  }
}

bool check_book(std::string_view bytes) {
  static const test::ScratchFolder folder;
  if (bytes.empty()) return false;
  const std::filesystem::path path =
      folder.write(kBookNames[static_cast<unsigned char>(bytes[0]) % kBookNames.size()], bytes.substr(1));
  const std::vector<Game> openings =
      accepted([&] { return book::load_openings(path, 1, 1, 6); }).value_or(std::vector<Game>{});
  for (const Game& opening : openings) {
    require(!opening.outcome() && opening.moves().size() <= 6, "an opening is short and unfinished");
    require(parse_game(to_usi(opening)).moves() == opening.moves(), "an opening's moves are legal");
    check_position(opening.position());
  }
  if (path.extension() == ".db") accepted([&] { return compare_with_large(path, bytes.size() - 1, openings), true; });
  return !openings.empty();
}

std::vector<std::string> book_seeds() {
  std::vector<std::string> seeds;
  for (int plies = 1; plies <= 4; ++plies) {
    const Game game = test::random_game(plies, plies);
    std::map<std::string, std::vector<book::Entry>> by_sfen;
    Position position;
    for (const Move move : game.moves()) {
      by_sfen[to_sfen(position)] = {{move, legal_moves(position.after(move))[0], 45, 20, 7},
                                    {legal_moves(position)[0]}};
      position.play(move);
    }
    std::string text = '\0' + std::string(book::kYaneuraOuHeader);
    std::map<std::uint64_t, std::vector<book::Entry>> by_key;
    std::vector<std::pair<Position, std::vector<book::Entry>>> contents;
    for (const auto& [sfen, entries] : by_sfen) {
      contents.emplace_back(parse_sfen(sfen), entries);
      book::append_yaneuraou(text, sfen, entries);
      by_key[book::apery_key(parse_sfen(sfen))] = entries;
    }
    seeds.push_back('\3' + test::ybb_bytes(contents, plies % 2 == 0));
    std::string binary = "\1";
    for (const auto& [key, entries] : by_key) book::append_apery(binary, key, entries);
    seeds.insert(seeds.end(), {text, binary, fmt::format("\2# list\n{}\n\n{}\n", to_usi(game), to_sfen(position))});
  }
  seeds.push_back('\0' + fmt::format("sfen {}\r\n7g7f none   3 // comment\r\n", to_sfen({})));
  seeds.push_back('\0' + fmt::format("sfen {}\n7g7f\nsfen 4k4/45/9/9/9/9/9/9/4K4 b 2G1S10Pr2p\nG*5e\n", to_sfen({})));
  return seeds;
}

}  // namespace

Target book_target() { return {"books", check_book, book_seeds}; }

}  // namespace tokin::fuzz
