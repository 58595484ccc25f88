#include "book/book.h"

#include <map>

#include "book/apery.h"
#include "book/openings.h"
#include "book/yaneuraou.h"
#include "engine/formats/sfen.h"
#include "io/files.h"
#include "tests/support/errors.h"
#include "tests/support/random_games.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/ybb_books.h"

namespace tokin::book {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::string_view kEvenSfen = "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b -";

Entry entry_of(std::string_view move, std::uint64_t count, int score = 0) {
  return {.move = parse_usi_move(move), .score = score, .count = count};
}

Entry unscored(std::string_view move, std::uint64_t count) {
  return {.move = parse_usi_move(move), .count = count, .has_score = false};
}

Position position_after(const std::string& moves) { return parse_game("startpos moves " + moves).position(); }

std::vector<std::string> moves_of(const std::vector<Entry>& entries) {
  std::vector<std::string> moves(entries.size());
  std::ranges::transform(entries, moves.begin(), [](const Entry& entry) { return to_usi(entry.move); });
  return moves;
}

using BookRows = std::vector<std::pair<Position, std::vector<Entry>>>;

std::string book_bytes(BookRows contents, Format format) {
  std::ranges::sort(contents, {}, [=](const auto& item) {
    return std::pair(format == Format::kApery ? apery_key(item.first) : 0, to_sfen(item.first));
  });
  std::string bytes;
  for (const auto& [position, entries] : contents) {
    if (format == Format::kApery) append_apery(bytes, apery_key(position), entries);
    if (format == Format::kYaneuraOu) append_yaneuraou(bytes, to_sfen(position), entries);
  }
  return bytes;
}

// Different positions, each with up to three of its moves.
BookRows random_contents(unsigned seed, int count) {
  std::map<std::uint64_t, Position> positions;
  for (const Position& position : test::random_positions(seed, count)) positions.emplace(position.key(), position);
  BookRows contents;
  for (const auto& [key, position] : positions) {
    std::vector<Entry> entries;
    for (const Move move : legal_moves(position)) {
      if (entries.size() > key % 3) break;
      entries.push_back({.move = move, .score = static_cast<int>(key % 500) * 2 - 499, .count = 9 - entries.size()});
    }
    if (!entries.empty()) contents.emplace_back(position, entries);
  }
  return contents;
}

class EitherBook : public testing::TestWithParam<Format> {
 protected:
  Book open(const BookRows& contents) const {
    return Book(
        folder_.write(GetParam() == Format::kApery ? u8"定跡.BIN" : u8"定跡.DB", book_bytes(contents, GetParam())));
  }

  // How often each move is chosen; "none" when out of the book.
  static std::map<std::string, int> choices(Book& book, const Settings& settings, int draws = 1,
                                            const Position& position = {}) {
    return choices(book, settings, draws, Game(position));
  }
  static std::map<std::string, int> choices(Book& book, const Settings& settings, int draws, const Game& game) {
    std::mt19937_64 random(1);
    std::map<std::string, int> counts;
    for (int draw = 0; draw < draws; ++draw) {
      const auto entry = book.choose(game, settings, random);
      ++counts[entry ? to_usi(entry->move) : "none"];
    }
    return counts;
  }

 private:
  test::ScratchFolder folder_;
};

INSTANTIATE_TEST_SUITE_P(Formats, EitherBook, testing::Values(Format::kApery, Format::kYaneuraOu),
                         [](const auto& test) { return test.param == Format::kApery ? "Apery" : "YaneuraOu"; });

template <class... Moves>
auto only(Moves... moves) {
  return ElementsAre(testing::Key(moves)...);
}

TEST_P(EitherBook, FindsEveryPositionAndNoOther) {
  BookRows contents = random_contents(1, 300);
  const BookRows absent(contents.begin() + 200, contents.end());
  contents.resize(200);
  Book book = open(contents);
  for (const auto& [position, entries] : contents) EXPECT_EQ(book.probe(position), entries);
  for (const auto& [position, entries] : absent) EXPECT_THAT(book.probe(position), IsEmpty());
}

TEST_P(EitherBook, TheBestMoveHasTheHighestCountThenTheHighestScore) {
  Book book = open({{{}, {entry_of("1g1f", 2, 30), entry_of("7g7f", 5, 10), entry_of("2g2f", 5, 20)}}});
  EXPECT_THAT(moves_of(book.probe({})), ElementsAre("2g2f", "7g7f", "1g1f"));
  EXPECT_THAT(choices(book, {}, 20), only("2g2f"));
}

TEST_P(EitherBook, AWeightedChoiceFollowsTheCounts) {
  Book book = open({{{}, {entry_of("7g7f", 6), entry_of("2g2f", 3), entry_of("5g5f", 1), entry_of("1g1f", 0)}}});
  auto counts = choices(book, {.best_move = false}, 2000);
  EXPECT_THAT(counts, only("2g2f", "5g5f", "7g7f"));
  EXPECT_NEAR(counts["7g7f"], 1200, 70);
  EXPECT_NEAR(counts["2g2f"], 600, 70);
  EXPECT_NEAR(counts["5g5f"], 200, 50);
}

TEST_P(EitherBook, MovesThatAllCountZeroAreEquallyLikely) {
  Book book = open({{{}, {entry_of("7g7f", 0), entry_of("2g2f", 0)}}});
  EXPECT_NEAR(choices(book, {.best_move = false}, 1000)["7g7f"], 500, 60);
}

TEST_P(EitherBook, ThePlyLimitIsTheLastMoveNumberPlayed) {
  const Position third = position_after("7g7f 3c3d");
  Book book = open({{{}, {entry_of("7g7f", 1)}}, {third, {entry_of("2g2f", 1)}}});
  EXPECT_THAT(choices(book, {.max_ply = 3}, 1, third), only("2g2f"));
  EXPECT_THAT(choices(book, {.max_ply = 2}, 1, third), only("none"));
  EXPECT_THAT(choices(book, {.max_ply = 0}), only("none"));
}

TEST_P(EitherBook, LowScoresAreLeftOut) {
  Book book = open({{{}, {entry_of("1g1f", 9, -3001), entry_of("7g7f", 5, -50), entry_of("2g2f", 4, 50)}}});
  EXPECT_THAT(choices(book, {.best_move = false, .score_margin = 9999}, 50), only("2g2f", "7g7f"));
  EXPECT_THAT(choices(book, {.score_margin = 100}), only("7g7f"));
  EXPECT_THAT(choices(book, {.score_margin = 99}), only("2g2f"));
  EXPECT_THAT(choices(book, {.min_score = 51}), only("none"));
}

TEST_P(EitherBook, ByDefaultAMoveMayBe30BelowTheBest) {
  Book book = open({{{}, {entry_of("8g8f", 3, 19), entry_of("7g7f", 2, 20), entry_of("2g2f", 1, 50)}}});
  EXPECT_THAT(choices(book, {}), only("7g7f"));
  EXPECT_THAT(choices(book, {.best_move = false}, 50), only("2g2f", "7g7f"));
}

TEST_P(EitherBook, MovesWithoutScoresStayWithout) {
  const std::vector entries = {unscored("7g7f", 2), unscored("2g2f", 1)};
  Book book = open({{{}, entries}});
  EXPECT_EQ(book.probe({}), entries);
  EXPECT_THAT(choices(book, {.min_score = 100}), only("7g7f"));
}

TEST_P(EitherBook, RepetitionsAreLeftToTheSearch) {
  const auto choice = [&](const std::string& line, const char* move) {
    const Game game = parse_game(line);
    Book book = open({{game.position(), {entry_of(move, 1)}}});
    EXPECT_THAT(choices(book, {}, 1, game.position()), only(move));
    return choices(book, {}, 1, game).begin()->first;
  };
  const std::string checks = "7k1/9/7R1/9/9/9/9/9/K8 w - 1 moves ";
  const std::string cycle = "2a1a 2c1c 1a2a 1c2c ";
  EXPECT_EQ(choice(checks + cycle + cycle + "2a1a 2c1c 1a2a", "1c2c"), "none");
  EXPECT_EQ(choice(checks + "2a1a 2c1c 1a2a", "1c2c"), "none");
  EXPECT_EQ(choice(checks + cycle, "2a1a"), "2a1a");  // The other side is checking.
  EXPECT_EQ(choice("startpos moves 5i5h 5a5b 5h5i", "5b5a"), "none");
  // The same board again, with Black's pawn in White's hand.
  EXPECT_EQ(choice("4k4/9/9/9/9/9/9/9/4K4 w P 1 moves 5a4a P*4b 4a4b 5i4h 4b5a", "4h5i"), "none");
}

TEST_P(EitherBook, ARepetitionGivesWayOnlyToAGoodMove) {
  const Game game = parse_game("startpos moves 5i5h 5a5b 5h5i");
  for (const auto& [score, expected] : {std::pair(-20, "3c3d"), {-900, "none"}}) {
    Book book = open({{game.position(), {entry_of("5b5a", 9), entry_of("3c3d", 1, score)}}});
    EXPECT_THAT(choices(book, {}, 1, game), only(expected));
  }
}

TEST_P(EitherBook, IllegalMovesAreNeverGiven) {
  // A pinned gold steps aside, a second pawn, a piece not held, the opponent's piece, and a promotion at home.
  const Position pinned = parse_sfen("k3r4/9/9/9/9/9/8P/4G4/4K4 b P 1");
  Book book = open({{pinned,
                     {entry_of("5h4h", 9), entry_of("P*1e", 8), entry_of("R*3e", 7), entry_of("5a5b", 6),
                      entry_of("1g1f+", 5), entry_of("5h5g", 1)}},
                    {{}, {entry_of("7g7e", 1)}}});
  EXPECT_THAT(choices(book, {}, 1, pinned), only("5h5g"));
  EXPECT_THAT(choices(book, {.best_move = false}, 50, pinned), only("5h5g"));
  EXPECT_THAT(choices(book, {}), only("none"));
}

TEST_P(EitherBook, FindsTheTurnedBoardAndIgnoresTheMoveNumber) {
  Book book = open({{parse_sfen("4k4/9/9/9/9/9/9/9/K8 b Gp 7"), {entry_of("G*3c", 2), entry_of("9i8h", 1)}}});
  const Position turned = parse_sfen("8k/9/9/9/9/9/9/9/4K4 w Pg 20");
  EXPECT_THAT(moves_of(book.probe(turned)), ElementsAre("G*7g", "1a2b"));
  EXPECT_THAT(choices(book, {.turned_board = false}, 1, turned), only("none"));
}

TEST_P(EitherBook, OpeningsAreDrawnWithoutRepeats) {
  Book book = open({{{}, {entry_of("7g7f", 2), entry_of("2g2f", 1)}},
                    {position_after("7g7f"), {entry_of("3c3d", 1), entry_of("8c8d", 1)}},
                    {position_after("7g7f 3c3d"), {entry_of("2g2f", 1)}}});
  std::vector<std::string> lines;
  for (const Game& opening : draw_openings(book, 10, 1, 2)) lines.push_back(to_usi(opening.moves()));
  EXPECT_THAT(lines, testing::UnorderedElementsAre("2g2f", "7g7f 3c3d", "7g7f 8c8d"));
}

TEST(AperyBook, EveryMoveCodeIsCheckedForLegality) {
  const test::ScratchFolder folder;
  const Position position = parse_sfen("l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1");
  std::vector<Move> found;
  for (int first = 0; first <= UINT16_MAX; first += 512) {
    std::vector<Entry> entries;
    for (int bits = first; bits < first + 512; ++bits) entries.push_back({.move = Move::from_bits(bits)});
    Book book(folder.write("book.bin", book_bytes({{position, entries}}, Format::kApery)));
    for (const Entry& entry : book.probe(position)) found.push_back(entry.move);
  }
  const MoveList legal = legal_moves(position);
  EXPECT_THAT(found, testing::UnorderedElementsAreArray(legal.begin(), legal.end()));
}

TEST(AperyBook, LargeCountsAreScaledTogether) {
  const test::ScratchFolder folder;
  const std::vector entries = {unscored("7g7f", 655'350), unscored("2g2f", 1000), unscored("1g1f", 1)};
  EXPECT_THAT(Book(folder.write("book.bin", book_bytes({{{}, entries}}, Format::kApery))).probe({}),
              ElementsAre(unscored("7g7f", 65535), unscored("2g2f", 100), unscored("1g1f", 1)));
}

TEST(YaneuraOuBook, ReadsFilesAsTheyAreSaved) {
  const test::ScratchFolder folder;
  Book book(folder.write("book.db", fmt::format("\xEF\xBB\xBF// note\r\n\r\nsfen {} \r\n7g7f 3c3d 10 20 5 # note\r\n"
                                                "# note\r\n2g2f None   4\r\n5g5f 5g5f none none 3\r\n1g1f\r\nresign\r\n"
                                                "sfen 4k4/9/9/9/9/9/9/9/4K4 b pPG 0\r\nG*5e none",
                                                kEvenSfen)));
  EXPECT_THAT(book.probe({}), ElementsAre(Entry{parse_usi_move("7g7f"), parse_usi_move("3c3d"), 10, 20, 5},
                                          unscored("2g2f", 4), unscored("5g5f", 3), unscored("1g1f", 1)));
  EXPECT_THAT(moves_of(book.probe(parse_sfen("4k4/9/9/9/9/9/9/9/4K4 b GPp 9"))), ElementsAre("G*5e"));
}

TEST(YaneuraOuBook, ExtraSpacesShiftNoField) {
  const test::ScratchFolder folder;
  for (const auto& [line, expected] : {std::pair("9g9f  none  7  0  5", entry_of("9g9f", 5, 7)),
                                       {"9g9f none  7 0 5", entry_of("9g9f", 5, 7)},
                                       {"9g9f\tnone 7 0 \t5  # note", entry_of("9g9f", 5, 7)},
                                       {"9g9f  none  7", entry_of("9g9f", 1, 7)},
                                       {"9g9f none  7", entry_of("9g9f", 1, 7)},
                                       {"9g9f none 7  5", entry_of("9g9f", 5, 7)},
                                       {"9g9f none  -900 0", entry_of("9g9f", 1, -900)},
                                       {"9g9f  7 0 5", entry_of("9g9f", 5, 7)},
                                       {"9g9f none   5 a note", unscored("9g9f", 5)}}) {
    EXPECT_THAT(Book(folder.write("book.db", fmt::format("sfen  {}  1\n{}", kEvenSfen, line))).probe({}),
                ElementsAre(expected))
        << line;
  }
}

TEST(YaneuraOuBook, AMissingScoreIsNeitherHighNorLow) {
  const test::ScratchFolder folder;
  std::mt19937_64 random(1);
  for (const char* moves : {"7g7f none none none 2\n2g2f none 500 0 1", "7g7f none -500 0 2\n2g2f none none none 1"}) {
    Book book(folder.write("book.db", fmt::format("sfen {}\n{}", kEvenSfen, moves)));
    EXPECT_EQ(book.choose(Game(), {}, random).value_or(Entry{}).move, parse_usi_move("7g7f"));
  }
}

TEST(YbbBook, FindsEveryPositionAndNoOther) {
  const test::ScratchFolder folder;
  for (const bool has_depths : {false, true}) {
    BookRows contents = random_contents(5, 150);
    const BookRows absent(contents.begin() + 100, contents.end());
    contents.resize(100);
    for (auto& [position, entries] : contents) {
      for (Entry& entry : entries) entry = {.move = entry.move, .score = entry.score, .depth = has_depths ? 12 : 0};
    }
    Book book(folder.write("book.YBB", test::ybb_bytes(contents, has_depths)));
    for (const auto& [position, entries] : contents) EXPECT_EQ(book.probe(position), entries);
    for (const auto& [position, entries] : absent) EXPECT_THAT(book.probe(position), IsEmpty());
    EXPECT_THAT(book.probe(parse_sfen("4k4/9/9/9/9/9/9/9/9 b G 1")), IsEmpty());
  }
}

TEST(YaneuraOuBook, TheMoveNumberDecidesBetweenEntriesOfOnePosition) {
  const test::ScratchFolder folder;
  Book book(folder.write("book.db", fmt::format("sfen {0} 1\n7g7f\nsfen {0} 5\n2g2f\n", kEvenSfen)));
  const auto at = [&](int number) { return moves_of(book.probe(parse_sfen(fmt::format("{} {}", kEvenSfen, number)))); };
  EXPECT_THAT(at(5), ElementsAre("2g2f"));
  EXPECT_THAT(at(9), ElementsAre("7g7f"));
}

std::unique_ptr<EntrySource> open_as_large(const std::filesystem::path& path) {
  return open_yaneuraou(path, std::filesystem::file_size(path), 0);
}

TEST(YaneuraOuBook, ALargeSortedFileAnswersBeforeItIsRead) {
  const test::ScratchFolder folder;
  const BookRows contents = random_contents(2, 500);
  const auto source = open_as_large(folder.write("book.db", book_bytes(contents, Format::kYaneuraOu) + "rubbish\n"));
  const auto last = std::ranges::max_element(contents, {}, [](const auto& item) { return to_sfen(item.first); });
  for (auto item = contents.begin(); item != contents.end(); ++item) {
    if (item != last) {
      EXPECT_EQ(source->find(item->first), item->second);
    }
  }
  EXPECT_THAT(source->find(parse_sfen("4k4/9/9/9/9/9/9/9/4K4 b - 1")), IsEmpty());
  EXPECT_ERROR(source->find(last->first), "'rubbish' is not a USI move");
}

TEST(YaneuraOuBook, ALargeFileMissesNothingHoweverItWasEdited) {
  const test::ScratchFolder folder;
  BookRows contents = random_contents(3, 300);
  std::ranges::sort(contents, {}, [](const auto& item) { return to_sfen(item.first); });
  std::mt19937 random(1);
  for (const int pastes : {0, 1, 1, 5, 300}) {
    for (int paste = 0; paste < pastes; ++paste) {
      const auto from = contents.begin() + random() % contents.size();
      std::iter_swap(from, contents.begin() + random() % contents.size());
    }
    std::string text;
    for (const auto& [position, entries] : contents) append_yaneuraou(text, to_sfen(position), entries);
    text.insert(text.find("sfen", text.size() / 2), "sfen  4k4/45/9/9/9/9/9/9/4K4\tb p1PG\nG*5e\n");
    const auto source = open_as_large(folder.write("book.db", text));
    while (!source->wait_until_complete(std::chrono::seconds(1))) continue;
    for (const auto& [position, entries] : contents) EXPECT_EQ(source->find(position), entries) << pastes;
    EXPECT_THAT(source->find(parse_sfen("4k4/9/9/9/9/9/9/9/4K4 b GPp 1")), ElementsAre(unscored("G*5e", 1)));
    EXPECT_THAT(source->find(parse_sfen("4k4/9/9/9/9/9/9/9/4K4 b GP 1")), IsEmpty());
  }
}

TEST(AperyBook, AFileOfAnySizeThatWasJoinedOrAddedToMissesNothing) {
  const test::ScratchFolder folder;
  const BookRows contents = random_contents(4, 300);
  const auto part = [&](int first, int end) {
    return book_bytes({contents.begin() + first, contents.begin() + end}, Format::kApery);
  };
  const std::string whole = book_bytes({contents.begin() + 41, contents.end()}, Format::kApery);
  const std::string bytes = part(0, 40) + whole + part(40, 41) + part(20, 60);
  for (const std::uint64_t checked_bytes : {kMostCheckedBytes, std::uint64_t{160}}) {
    const auto source = open_apery(folder.write("book.bin", bytes), bytes.size(), checked_bytes);
    while (!source->wait_until_complete(std::chrono::seconds(1))) continue;
    for (const auto& [position, entries] : contents) EXPECT_EQ(source->find(position), entries);
  }
}

TEST(Book, AFaultNamesTheFileThePlaceAndTheCause) {
  const test::ScratchFolder folder;
  const auto open = [&](const char* name, const std::string& bytes) { return Book(folder.write(name, bytes)); };
  const std::string apery = book_bytes(random_contents(4, 50), Format::kApery);
  EXPECT_ERROR(open("a.bin", apery.substr(0, 40)), "a.bin: byte 32: the file ends inside an entry");
  std::string noise(16'000, 0);
  std::ranges::generate(noise, std::mt19937(1));
  EXPECT_ERROR(open("a.bin", noise), "the keys are not sorted, so this is no Apery book");
  EXPECT_ERROR(open("a.bin", ""), "a.bin: there is no position");
  EXPECT_ERROR(open("a.db", "# only a comment\n"), "a.db: there is no position");
  EXPECT_ERROR(open("a.db", "7g7f none 0 0 1\n"), "a.db: line 1: '7g7f none 0 0 1' is not a position");
  EXPECT_ERROR(open("a.db", fmt::format("\nsfen {}\n7g7f none x", kEvenSfen)), "a.db: line 3: 'x' is not a number");
  EXPECT_ERROR(open("a.db", "sfen 9/9 b - 1\n"), "a.db: line 1: the board '9/9' does not have 9 ranks");
  EXPECT_ERROR(open("a.db", "\n" + std::string(ByteStream::kMaxLineBytes + 1, 'x')),
               "a.db: line 2: the line is longer");
  const std::string ybb = test::ybb_bytes(random_contents(4, 50), false);
  for (const std::size_t size : {std::size_t{20}, std::size_t{200}, ybb.size() - 1}) {
    EXPECT_ERROR(open("a.ybb", ybb.substr(0, size)), fmt::format("a.ybb: byte {}: the file is cut short", size));
  }
  EXPECT_ERROR(open("a.ybb", std::string(ybb).replace(14, 1, "2")), "a later version of .ybb");
  EXPECT_ERROR(open("a.ybb", apery), "this is no .ybb book");
  EXPECT_ERROR(open("a.bin", std::string(kYaneuraOuHeader)), "this is a YaneuraOu book");
  EXPECT_ERROR(open("a.sbk", apery), "a.sbk is a ShogiGUI book");
  EXPECT_ERROR(load_openings(folder.path() / "a.sbk", 1, 1), "a.sbk is a ShogiGUI book");
  EXPECT_ERROR(open("a.book", apery), "a.book ends in neither .db");
  EXPECT_ERROR(Book(folder.path() / "absent.db"), "cannot open");
  EXPECT_THAT(Book(folder.path() / "a.book", "apery").probe(random_contents(4, 50)[0].first), testing::Not(IsEmpty()));
}

}  // namespace
}  // namespace tokin::book
