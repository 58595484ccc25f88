#include "engine/formats/kif/kif_writer.h"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "engine/formats/kif/japanese_moves.h"
#include "engine/formats/kif/kif_setup.h"
#include "io/encoding.h"
#include "io/text.h"

namespace tokin {
namespace {

std::string kif_comment(std::string_view lines) {
  std::string text;
  while (!lines.empty()) text += fmt::format("*{}\n", on_one_line(consume_line(lines)));
  return text;
}

std::string kif_hand(const Position& position, Color color) {
  std::string text;
  for (auto type = kHandOrder.rbegin(); type != kHandOrder.rend(); ++type) {
    const int count = position.hand(color).count(*type);
    if (count == 0) continue;
    text += fmt::format("{}{}　", japanese::piece_letter(*type), count > 1 ? japanese::kanji_number(count) : "");
  }
  return fmt::format("{}の持駒：{}\n", japanese_side_names(position)[color], text.empty() ? "なし" : text);
}

std::string kif_diagram(const Position& position) {
  constexpr std::string_view kEdge = "+---------------------------+\n";
  std::string text = fmt::format("{}  ９ ８ ７ ６ ５ ４ ３ ２ １\n{}", kif_hand(position, kWhite), kEdge);
  for (int rank = 0; rank < 9; ++rank) {
    text += '|';
    for (int file = 8; file >= 0; --file) {
      const Piece piece = position.piece_on(make_square(file, rank));
      text += fmt::format("{}{}", color_of(piece) == kWhite ? 'v' : ' ', japanese::piece_letter(type_of(piece)));
    }
    text += fmt::format("|{}\n", japanese::kanji_number(rank + 1));
  }
  return fmt::format("{}{}{}{}", text, kEdge, kif_hand(position, kBlack), position.mover() == kWhite ? "後手番\n" : "");
}

std::string kif_headers(const GameRecord& record) {
  std::string text;
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) text += fmt::format("{}：{}\n", on_one_line(key), on_one_line(value));
  };
  add("棋戦", record.event);
  for (const auto& [key, value] : record.headers) add(key, value);
  const std::string_view handicap = handicap_name(record.start);
  add("手合割", handicap);
  if (handicap.empty()) text += kif_diagram(record.start);
  for (const Color color : {kBlack, kWhite}) add(japanese_side_names(record.start)[color], record.names[color]);
  return text;
}

std::string kif_first_comments(const GameRecord& record) {
  std::string text;
  for (const std::string& comment : record.comments) text += kif_comment(comment + '\n');
  return text;
}

// In place of a move. Empty if KIF has none for it.
std::string_view kif_ending_word(const GameRecord& record) {
  if (!record.outcome) return "中断";
  const auto [result, ending] = *record.outcome;
  if (result == Result::kDraw) return ending == Ending::kRepetition ? "千日手" : "持将棋";
  const bool mover_wins = result == win_for(record.mover_at(record.moves.size()));
  if (ending == Ending::kIllegalMove || ending == Ending::kPerpetualCheck) return mover_wins ? "反則勝ち" : "反則負け";
  if (mover_wins) return ending == Ending::kDeclaration ? "入玉勝ち" : "";
  if (ending == Ending::kAbnormal) return "";
  return ending == Ending::kCheckmate ? "詰み" : ending == Ending::kTimeUp ? "切れ負け" : "投了";
}

std::string kif_verdict(const GameRecord& record) {
  std::string verdict(kif_ending_word(record));
  if (record.outcome && record.outcome->result != Result::kDraw) {
    const Color winner = record.outcome->result == Result::kBlackWins ? kBlack : kWhite;
    const char* const how = verdict.starts_with("反則") ? "反則" : verdict == "入玉勝ち" ? "入玉" : "";
    verdict = fmt::format("{}の{}勝ち{}", japanese_side_names(record.start)[winner], how,
                          record.outcome->ending == Ending::kTimeUp ? "（時間切れ）" : "");
  }
  return fmt::format("まで{}手で{}\n", record.moves.size(), verdict);
}

// The numbered lines of KIF, from some point of a game on.
class KifMoves {
 public:
  KifMoves(const GameRecord& record, std::size_t ply) : position_(record.start) {
    for (const RecordedMove& move : std::span(record.moves).first(ply)) play(move.move);
  }

  std::string text_of(std::span<const RecordedMove> moves) {
    std::string text;
    for (const RecordedMove& move : moves) {
      text += entry(japanese::to_kif(position_, move.move, previous_), move.milliseconds) + kif_comment(move.comment);
      play(move.move);
    }
    return text;
  }

  std::string entry(std::string_view words, std::optional<int> milliseconds) {
    if (!milliseconds) return fmt::format("{:4} {}\n", number_, words);
    const int seconds = std::max(0, *milliseconds) / 1000;
    const std::int64_t total = (total_milliseconds_[position_.mover()] += std::max(0, *milliseconds)) / 1000;
    return fmt::format("{:4} {}   ({:2}:{:02}/{:02}:{:02}:{:02})\n", number_, words, seconds / 60, seconds % 60,
                       total / 3600, total / 60 % 60, total % 60);
  }

 private:
  void play(Move move) {
    position_.play(move);
    previous_ = move;
    ++number_;
  }

  Position position_;
  Move previous_{};
  int number_ = 1;
  std::array<std::int64_t, 2> total_milliseconds_{};
};

}  // namespace

std::array<std::string_view, 2> japanese_side_names(const Position& start) {
  if (handicap_name(start).ends_with("落ち")) return {"下手", "上手"};
  return {"先手", "後手"};
}

std::string to_kif(const GameRecord& record, std::span<const Branch> branches) {
  KifMoves moves(record, 0);
  std::string text = kif_headers(record) + "手数----指手---------消費時間--\n" + kif_first_comments(record);
  text += moves.text_of(record.moves);
  if (const std::string_view word = kif_ending_word(record); !word.empty()) {
    text += moves.entry(word, record.ending_milliseconds);
  }
  text += kif_comment(record.ending_comment) + kif_verdict(record);
  // A variation leaves the line that was written last, so the latest must come first.
  for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
    text += fmt::format("\n変化：{}手\n{}", branch->ply + 1, KifMoves(record, branch->ply).text_of(branch->moves));
  }
  return text;
}

std::string to_ki2(const GameRecord& record) {
  const std::vector<std::string> words = japanese::to_ki2(record.start, record.game().moves());
  std::string text = kif_headers(record) + '\n' + kif_first_comments(record);
  // One to a line, as cshogi can read no more.
  for (std::size_t ply = 0; ply < words.size(); ++ply)
    text += words[ply] + '\n' + kif_comment(record.moves[ply].comment);
  return text + kif_verdict(record) + kif_comment(record.ending_comment);
}

std::string in_kif_encoding(std::string_view text) {
  // As the Windows programs write it that still need this encoding.
  const std::string lines = boost::replace_all_copy(std::string(text), "\n", "\r\n");
  std::string bytes = to_shift_jis(lines);
  return to_utf8(bytes) == lines ? bytes : "#KIF version=2.0 encoding=UTF-8\r\n" + lines;
}

}  // namespace tokin
