#include <algorithm>
#include <sstream>
#include <utility>

#include "engine/formats/record_stream.h"
#include "io/encoding.h"
#include "io/text.h"
#include "tests/fuzz/invariants.h"
#include "tests/fuzz/targets.h"
#include "tests/support/random_games.h"

namespace tokin::fuzz {
namespace {

std::vector<GameRecord> usable_records(std::string_view bytes, RecordFormat format) {
  std::istringstream file{std::string(bytes)};
  RecordStream stream([&](char* buffer, std::size_t size) { return read_some(file, buffer, size); }, format);
  std::vector<GameRecord> records;
  for (GameRecord record;;) {
    const std::optional<bool> has_game = accepted([&] { return stream.next(record); });
    if (has_game == false) return records;
    if (has_game) records.push_back(record);
  }
}

void check_record(const GameRecord& record) {
  Position position = record.start;
  for (const RecordedMove& move : record.moves) {
    require(is_legal(position, move.move), "a record's moves are legal");
    require(move.milliseconds.value_or(0) >= 0, "a time is not negative");
    for (const Candidate& candidate : move.candidates)
      require(is_legal(position, candidate.move), "candidates are legal");
    position.play(move.move);
  }
  check_position(position);
  for (const Variation& variation : record.variations) {
    variation.play.replay([](const Position& before, const RecordedMove& move) {
      require(is_legal(before, move.move), "a variation's moves are legal");
    });
  }
  const std::string text = fmt::format("{} {} {}", record.names[kBlack], record.names[kWhite], record.event);
  require(to_utf8(text) == text, "a record's text is UTF-8");
  for (const std::string& warning : record.warnings) {
    require(warning.starts_with("line ") || warning.starts_with("byte "), "a warning names its place");
    require(warning.size() < 1000 && without_control_codes(warning) == warning, "a warning is one short line of text");
  }
  if (const auto ruled = record.game().outcome(); ruled && record.moves.size() > 1) {
    require(record.outcome && record.outcome->result == ruled->result, "the rules decide the result");
  }
}

void check_round_trip(const GameRecord& record, RecordFormat format) {
  std::string bytes;
  const bool has_kings = record.start.king_square(kBlack) != kNoSquare && record.start.king_square(kWhite) != kNoSquare;
  if (is_training_format(format) && (!has_kings || record.moves.empty())) return;
  append_record(bytes, record, format);
  const std::vector<GameRecord> copies = usable_records(bytes, format);
  require(!copies.empty(), "what is written can be read");
  require(copies[0].start.key() == record.start.key(), "the first position survives writing");
  std::vector<RecordedMove> moves;
  for (const GameRecord& copy : copies) moves.insert(moves.end(), copy.moves.begin(), copy.moves.end());
  require(std::ranges::equal(moves, record.moves, {}, &RecordedMove::move, &RecordedMove::move),
          "the moves survive writing");
  if (format == RecordFormat::kUsi) return;
  const auto result = [](const GameRecord& game) {
    return game.outcome ? std::optional(game.outcome->result) : std::nullopt;
  };
  require(result(copies[0]) == result(record), "the result survives writing");
  if (is_training_format(format)) return;
  require(copies.size() == 1, "one game is written as one");
  require(copies[0].comments.size() == record.comments.size(), "the first comments survive writing");
  const auto comment_lines = [](const RecordedMove& move) { return std::ranges::count(move.comment, '\n'); };
  require(std::ranges::equal(moves, record.moves, {}, comment_lines, comment_lines), "comments survive writing");
  if (format == RecordFormat::kCsa) return;
  const auto branch = [](const Variation& variation) { return std::pair(variation.ply, variation.play.key()); };
  require(std::ranges::equal(copies[0].variations, record.variations, {}, branch, branch),
          "variations survive writing");
}

template <RecordFormat kFormat>
bool check_records(std::string_view bytes) {
  const std::vector<GameRecord> records = usable_records(bytes, kFormat);
  for (const GameRecord& record : records) {
    check_record(record);
    check_round_trip(record, kFormat);
    if (is_japanese_format(kFormat)) check_round_trip(record, RecordFormat::kCsa);
    if (kFormat == RecordFormat::kCsa) check_round_trip(record, RecordFormat::kKif);
  }
  return !records.empty();
}

// A .txt file, whose content must show its format.
bool check_text(std::string_view bytes) {
  const std::string text = to_utf8(bytes);
  require(to_utf8(text) == text, "any bytes become UTF-8");
  std::istringstream file{std::string(bytes)};
  ByteStream stream(file);
  const std::optional<RecordFormat> format = record_format_of_text(stream);
  return format && !usable_records(bytes, *format).empty();
}

// Short games from all stages of play.
template <RecordFormat kFormat>
std::vector<std::string> written_seeds() {
  std::vector<Position> starts = test::random_positions(1, 24);
  starts.push_back(parse_sfen("4k4/9/4+P4/9/9/9/9/9/4K4 b GSr2p 1"));
  std::mt19937 random(1);
  std::vector<std::string> seeds;
  for (const Position& start : starts) {
    GameRecord record{.start = start, .names = {"先手", "b:c"}, .ratings = {3500.5}, .event = "e", .comments = {"*c"}};
    record.outcome = {static_cast<Result>(random() % 3), static_cast<Ending>(random() % 10)};
    const std::size_t plies = kFormat == RecordFormat::kHcpe || kFormat == RecordFormat::kPsv ? 1 : 1 + random() % 6;
    for (Game game(start); record.moves.size() < plies && !game.outcome(); game.play(record.moves.back().move)) {
      const MoveList moves = legal_moves(game.position());
      const Move move = moves[static_cast<int>(random() % moves.size())];
      if (!record.moves.empty()) record.moves.back().continuation = {move};
      record.moves.push_back(
          {.move = move, .score = 52, .milliseconds = 1500, .candidates = {{move, 9}, {moves[0], 2}}});
    }
    std::string& bytes = seeds.emplace_back();
    append_record(bytes, record, kFormat);
    if (seeds.size() % 4 == 0) bytes += bytes;
  }
  return seeds;
}

std::vector<std::string> sfen_seeds() {
  std::vector<std::string> seeds = written_seeds<RecordFormat::kUsi>();
  seeds.emplace_back("# comment\r\nposition startpos moves 7g7f 3c3d 8h2b+ resign\r\n");
  seeds.emplace_back("R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p 1");
  seeds.emplace_back("startpos moves 7g7f 3c3d 8h3c+ 9c9d win\nstartpos moves 7g7f rain");
  seeds.emplace_back("9/8k/9/7P1/9/9/9/9/9 b 2G");
  seeds.emplace_back("startpos moves 5i5h 5a5b 5h5i 5b5a 5i5h 5a5b 5h5i 5b5a 5i5h 5a5b 5h5i 5b5a rep_draw");
  return seeds;
}

std::vector<std::string> csa_seeds() {
  std::vector<std::string> seeds = written_seeds<RecordFormat::kCsa>();
  seeds.emplace_back("V2\nN+\x90\xe6\nPI82HI22KA\n-\n-3334FU,T1.5,+7775FU\n%ILLEGAL_MOVE\n/\nPI\n+\n%CHUDAN\n");
  seeds.emplace_back("P-51OU\nP+53TO00KI\nP-00AL\n+\n+0052KI\n%TSUMI\n");
  seeds.emplace_back("+7776FU,L600\t-3334FU,L598\t+8833UM,L590\tGOTE_WIN_TIMEOUT\n+2726FU,L180\tDRAW_SENNICHI\n");
  seeds.emplace_back(
      "'*c\nN+a(1500)\nTo_Move:+\nI-1250,840\n$SITE:s\n$囲い:v\nPI\n+\n+7776FU\n'*c\n-3334FU\n+8833UM\n-8384FU\n"
      "+3351UM\n#RESIGN\n#SENTE_WIN\n'$END_TIME:0\n'next\n$START_TIME:0\nV2\nPI\n+\n");
  return seeds;
}

std::vector<std::string> kif_seeds() {
  std::string diagram = "後手の持駒：飛　歩十三\n  ９ ８ ７ ６ ５ ４ ３ ２ １\n| ・ ・ ・ ・v玉 ・ ・ ・v杏|一\n";
  for (int rank = 2; rank < 9; ++rank) diagram += "| ・ ・ ・ ・ ・ ・ ・ ・ ・|\n";
  diagram += "| 龍 ・ ・ ・ 王 ・ ・ ・ ・|九\n先手の持駒：金二\n後手番\n1 ５二歩打\n2 ９一龍(99)\n";
  const std::string with_variation =
      "棋戦：e\n先手：a\n後手：b\n手合割：平手\n手数----指手--\n*c\n1 ７六歩(77) ( 1:05/00:01:05)\n2 ３四歩(33)+\n"
      "3 ２二角成(88)\n4 同　銀(31)\n5 ４五角打\n6 投了\n\n変化：4手\n4 同　飛(82)\n&b\n5 中断\n*c\n"
      "変化：2手\n2 ８四歩(83)\n3 ２六歩(27)\n変化：3手\n3 ６八銀(79)\n";
  const std::string from_sites =
      "場所：lishogi\n手合割：三枚得\n先手：one(800)\n結末：切断\n勝者：one\n1 ６二銀(71)\n2 接続切れ\n"
      "場所：s\n先手：b\n後手レート：9\n1 ７六歩(77)\n2 ３四歩(33)\n3 ３三角成(88)\n4 ４二玉(51)\n"
      "5 同　馬(33)\nまで5手で後手・勝又の負け\n";
  return {diagram, with_variation, from_sites,
          "手合割：左七枚落ち\n上手：a\n1 △３四歩(33)\n2 ▲７五歩(77)\nまで1手で下手の反則負け\n",
          "手合割：平手\n1 76歩(77)\n2 34歩(33)\n3 22角不成(88)\nまで3手で千日手\n",
          // "手合割：平手" and "1 ７六歩(77)" in Shift_JIS.
          "\x8e\xe8\x8d\x87\x8a\x84\x81\x46\x95\xbd\x8e\xe8\r\n1 \x82\x56\x98\x5a\x95\xe0(77)\r\n"};
}

std::vector<std::string> ki2_seeds() {
  const std::string game =
      "先手：a\n▲７六歩 △３四歩\n*c\n☗２二角不成☖同　銀 ▲５八金右 △５二金左上\n▲55角 "
      "△２二同銀\nまで8手で先手の反則勝ち\n";
  std::string problem =
      "玉方の持ち駒：残り全部\n持駒：金2、歩十\n手数＝8 △５二歩 まで\n| ・ ・ ・ ・v玉 ・ ・ ・ ・|\n";
  for (int rank = 2; rank <= 9; ++rank)
    problem += rank == 3 ? "| ・ ・ ・ 銀 銀 銀 ・ ・ ・|\n" : "| ・ ・ ・ ・ ・ ・ ・ ・ ・|\n";
  return {game + "変化：2手\n△８四歩\n" + game, problem + "▲同銀直成\nまで9手詰\n",
          "手合割：２枚落\n1 ６二銀（71）(0:1:2.5/0:0:2)\n*時間切れにて終局\n#KIF\n1.７六歩 2.３四歩 3 雨天\n"};
}

std::vector<std::string> text_seeds() {
  std::vector<std::string> seeds;
  for (const auto& group : {sfen_seeds(), csa_seeds(), kif_seeds(), ki2_seeds()}) {
    seeds.insert(seeds.end(), group.end() - 3, group.end());
  }
  return seeds;
}

}  // namespace

std::vector<Target> record_targets() {
  using enum RecordFormat;
  return {{"sfen", check_records<kUsi>, sfen_seeds},
          {"csa", check_records<kCsa>, csa_seeds},
          {"kif", check_records<kKif>, kif_seeds},
          {"ki2", check_records<kKi2>, ki2_seeds},
          {"txt", check_text, text_seeds},
          {"hcpe", check_records<kHcpe>, written_seeds<kHcpe>},
          {"hcpe3", check_records<kHcpe3>, written_seeds<kHcpe3>},
          {"psv", check_records<kPsv>, written_seeds<kPsv>}};
}

}  // namespace tokin::fuzz
