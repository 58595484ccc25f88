#include "engine/formats/record_stream.h"

#include <sstream>

#include "engine/formats/training/training_records.h"
#include "tests/support/errors.h"
#include "tests/support/random_records.h"

namespace tokin {
namespace {

// The games that are not broken.
std::vector<GameRecord> games_in(const std::string& bytes, RecordFormat format) {
  std::istringstream file(bytes);
  RecordStream stream([&](char* buffer, std::size_t size) { return read_some(file, buffer, size); }, format);
  std::vector<GameRecord> games;
  for (GameRecord record;;) {
    try {
      if (!stream.next(record)) return games;
      games.push_back(record);
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), testing::AnyOf(testing::StartsWith("line "), testing::StartsWith("byte ")));
    }
  }
}

std::string bytes_of(const GameRecord& record, RecordFormat format) {
  std::string bytes;
  append_record(bytes, record, format);
  return bytes;
}

TEST(ByteStream, CountsLinesWithEveryEndingWhereverAChunkEnds) {
  for (std::size_t chunk = 1; chunk < 8; ++chunk) {
    std::istringstream file("ab\r\n\r\nc\rd\n\nef\r");
    ByteStream stream(file, chunk);
    std::vector<std::string> lines;
    while (const auto line = stream.read_line()) lines.emplace_back(*line);
    EXPECT_THAT(lines, testing::ElementsAre("ab", "", "c", "d", "", "ef"));
  }
}

TEST(GameRecord, TheKeyIsOfTheStartAndTheMovesAndNeverChanges) {
  GameRecord record = parse_usi_record("startpos moves 7g7f 3c3d 2g2f");
  EXPECT_NE(record.key(), parse_usi_record("startpos moves 2g2f 3c3d 7g7f").key());
  record.event = "another";
  record.moves[0].score = 5;
  EXPECT_EQ(record.key(), 11120647773782404383U);
}

TEST(RecordStream, DamagedBytesGiveLegalGamesOrAnErrorWithItsPlace) {
  std::mt19937 random(1);
  for (const RecordFormat format : {RecordFormat::kCsa, RecordFormat::kKif, RecordFormat::kUsi, RecordFormat::kHcpe,
                                    RecordFormat::kHcpe3, RecordFormat::kPsv}) {
    const std::string clean = format == RecordFormat::kKif
                                  ? "手合割：二枚落ち\n上手の持駒：歩\n手数--\n1 ３四歩(33) (0:01/0:00:01)\n2 投了\n"
                                  : bytes_of(test::random_record(1, 20), format);
    for (int trial = 0; trial < 500; ++trial) {
      std::string bytes = clean;
      const char replacement = trial % 2 == 0 ? static_cast<char>(random()) : bytes[random() % bytes.size()];
      bytes[random() % bytes.size()] = replacement;
      if (trial % 5 == 0) bytes.resize(random() % bytes.size());
      for (const GameRecord& game : games_in(bytes, format)) {
        game.replay(
            [](const Position& position, const RecordedMove& move) { ASSERT_TRUE(is_legal(position, move.move)); });
      }
    }
  }
}

TEST(RecordStream, FindsEveryKifGameEvenWithoutHeaders) {
  const auto count = [](const std::string& text) { return games_in(text, RecordFormat::kKif).size(); };
  const std::string kif = "1 ７六歩(77)\n2 ３四歩(33)\n";
  const std::string ki2 = "▲７六歩\nまで1手で先手の勝ち\n";
  EXPECT_EQ(count(kif + kif + "3 投了\n" + kif), 3);
  EXPECT_EQ(count(ki2 + "変化：1手\n" + ki2 + ki2), 2);
  EXPECT_EQ(count(kif + "変化：1手\n手数----指手--\n" + kif + "終了日時：0\n"), 1);
  EXPECT_EQ(count(kif + "変化：1手\n" + kif + "手数----指手--\n" + kif), 2);
}

TEST(Hcpe3, KeepsCandidatesAndScalesTheirVisitsToFit) {
  GameRecord record = test::random_record(2, 2);
  const MoveList moves = legal_moves(record.start);
  record.moves[0].candidates = {{moves[0], 655'350}, {moves[1], 1000}, {moves[2], 1}};
  record.moves[1].is_sample = false;
  const GameRecord read = games_in(bytes_of(record, RecordFormat::kHcpe3), RecordFormat::kHcpe3).at(0);
  EXPECT_THAT(read.moves[0].candidates,
              testing::ElementsAre(Candidate{moves[0], 65535}, Candidate{moves[1], 100}, Candidate{moves[2], 1}));
  EXPECT_FALSE(read.moves[1].is_sample);
}

TEST(Hcpe3, AGameTooLongForDlshogiIsWrittenInParts) {
  GameRecord record;
  for (unsigned seed = 0; record.moves.size() <= kMaxHcpe3Plies; ++seed) record = test::random_record(seed, 600);
  const auto parts = games_in(bytes_of(record, RecordFormat::kHcpe3), RecordFormat::kHcpe3);
  ASSERT_EQ(parts.size(), 2);
  EXPECT_EQ(parts[0].moves.size(), kMaxHcpe3Plies);
  EXPECT_EQ(bytes_of(parts[0], RecordFormat::kHcpe) + bytes_of(parts[1], RecordFormat::kHcpe),
            bytes_of(record, RecordFormat::kHcpe));
}

}  // namespace
}  // namespace tokin
