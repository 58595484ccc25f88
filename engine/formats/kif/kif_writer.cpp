#include "engine/formats/kif/kif_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <utility>
#include <vector>

#include "engine/formats/kif/japanese_moves.h"
#include "engine/formats/kif/kif_setup.h"
#include "engine/formats/ratings.h"
#include "io/encoding.h"
#include "io/text.h"

namespace tokin {
namespace {

std::string kif_notes(std::string_view comment, std::string_view bookmarks) {
  std::string text;
  for (const std::string_view line : split_lines(comment)) text += fmt::format("*{}\n", on_one_line(line));
  for (const std::string_view line : split_lines(bookmarks)) text += fmt::format("&{}\n", on_one_line(line));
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
  text += fmt::format("{}{}", kEdge, kif_hand(position, kBlack));
  return position.mover() == kWhite ? fmt::format("{}{}番\n", text, japanese_side_names(position)[kWhite]) : text;
}

std::string kif_header(std::string_view key, std::string_view value) {
  return value.empty() ? "" : fmt::format("{}：{}\n", on_one_line(key), on_one_line(value));
}

std::string kif_headers(const GameRecord& record) {
  const std::array<std::string_view, 2> sides = japanese_side_names(record.start);
  std::string text = kif_header("棋戦", record.event);
  for (const auto& [key, value] : record.headers) {
    // A key from CSA could pass for a move or a part of the position. It then keeps its $.
    const std::string line = kif_header(key, value);
    const KifLine::Kind kind = classify_kif_line(trimmed(with_ascii_spaces_and_colons(line))).kind;
    text += line.empty() || kind == KifLine::kOtherHeader || kind == KifLine::kSignature ? line : '$' + line;
  }
  for (const Color color : {kBlack, kWhite}) {
    if (const auto rating = record.ratings[color]; rating && rating != rating_in_text(record, color)) {
      text += fmt::format("{}レーティング：{}\n", sides[color], *rating);
    }
  }
  const std::string_view handicap = handicap_name(record.start);
  text += kif_header("手合割", handicap);
  if (!is_common_handicap(handicap)) text += kif_diagram(record.start);
  for (const Color color : {kBlack, kWhite}) text += kif_header(sides[color], record.names[color]);
  return text;
}

// The word in place of a move. Each gives the right winner to a reader that sees nothing else, as ShogiHome does.
std::string_view kif_ending_word(const GameRecord& record) {
  if (!record.outcome) return "中断";
  const auto [result, ending] = *record.outcome;
  if (result == Result::kDraw) return ending == Ending::kRepetition ? "千日手" : "持将棋";
  const bool mover_wins = result == win_for(record.mover_at(record.moves.size()));
  if (ending == Ending::kIllegalMove || ending == Ending::kPerpetualCheck) return mover_wins ? "反則勝ち" : "反則負け";
  if (mover_wins) return ending == Ending::kDeclaration ? "入玉勝ち" : "不戦勝";
  if (ending == Ending::kAbnormal) return "不戦敗";
  return ending == Ending::kCheckmate ? "詰み" : ending == Ending::kTimeUp ? "切れ負け" : "投了";
}

// Writes a game's main line, and then each of its variations.
class KifPlayWriter {
 public:
  KifPlayWriter(const GameRecord& game, bool is_ki2)
      : game_(game), is_ki2_(is_ki2), sides_(japanese_side_names(game.start)), path_{{game.start}} {}

  std::string text() {
    add_play(game_, true);
    for (const Variation& variation : game_.variations) {
      path_.resize(variation.ply + 1);
      text_ += fmt::format("\n変化：{}手\n", path_.size());
      add_play(variation.play, variation.has_ending);
    }
    return std::move(text_);
  }

 private:
  struct Step {
    Position position;
    Move previous{};
    std::array<std::int64_t, 2> total_milliseconds{};
  };

  void add_play(const GameRecord& play, bool has_ending) {
    for (const std::string& comment : play.comments) text_ += kif_notes(comment + '\n', {});
    text_ += kif_notes({}, play.first_bookmarks);
    for (const RecordedMove& move : play.moves) {
      Step step = path_.back();
      // KI2 gets one move to a line, as cshogi can read no more.
      text_ += is_ki2_ ? japanese::to_ki2(step.position, move.move, step.previous) + '\n'
                       : entry(japanese::to_kif(step.position, move.move, step.previous), move.milliseconds, step);
      text_ += kif_notes(move.comment, move.bookmarks);
      path_.push_back({step.position.after(move.move), move.move, step.total_milliseconds});
    }
    if (!has_ending) return;
    const std::string notes = kif_notes(play.ending_comment, play.ending_bookmarks);
    const std::string verdict = fmt::format("まで{}手で{}\n", path_.size() - 1, verdict_of(play));
    Step last = path_.back();
    text_ += is_ki2_ ? verdict + notes : entry(kif_ending_word(play), play.ending_milliseconds, last) + notes;
    if (!is_ki2_ && &play == &game_) text_ += verdict;
  }

  // A numbered line of KIF. Adds the time to the mover's total.
  std::string entry(std::string_view words, std::optional<int> milliseconds, Step& step) const {
    if (!milliseconds) return fmt::format("{:4} {}\n", path_.size(), words);
    const int seconds = std::max(0, *milliseconds) / 1000;
    const std::int64_t total = (step.total_milliseconds[step.position.mover()] += std::max(0, *milliseconds)) / 1000;
    return fmt::format("{:4} {}   ({:2}:{:02}/{:02}:{:02}:{:02})\n", path_.size(), words, seconds / 60, seconds % 60,
                       total / 3600, total / 60 % 60, total % 60);
  }

  // cshogi takes KIF's result from the side that this names. ShogiHome takes KI2's from the other words, and applies
  // them to the side to move.
  std::string verdict_of(const GameRecord& play) const {
    const std::string_view word = kif_ending_word(play);
    if (!play.outcome || play.outcome->result == Result::kDraw) return std::string(word);
    const std::string_view winner = sides_[play.outcome->result == Result::kBlackWins ? kBlack : kWhite];
    const bool is_time_up = play.outcome->ending == Ending::kTimeUp;
    if (is_ki2_) {
      if (word == "不戦勝") return std::string(word);
      if (word == "反則負け") return fmt::format("{}の反則負け", sides_[path_.back().position.mover()]);
      if (is_time_up) return fmt::format("時間切れにより{}の勝ち", winner);
    }
    const char* const how = word.starts_with("反則") ? "反則" : word == "入玉勝ち" ? "入玉" : "";
    return fmt::format("{}の{}勝ち{}", winner, how, is_time_up ? "（時間切れ）" : "");
  }

  const GameRecord& game_;
  bool is_ki2_;
  std::array<std::string_view, 2> sides_;
  // From the first position to the latest that was written.
  std::vector<Step> path_;
  std::string text_;
};

}  // namespace

std::array<std::string_view, 2> japanese_side_names(const Position& start) {
  const std::string_view handicap = handicap_name(start);
  if (!handicap.empty() && handicap != "平手") return {"下手", "上手"};
  return {"先手", "後手"};
}

std::string to_kif(const GameRecord& record) {
  return kif_headers(record) + "手数----指手---------消費時間--\n" + KifPlayWriter(record, false).text();
}

std::string to_ki2(const GameRecord& record) { return kif_headers(record) + '\n' + KifPlayWriter(record, true).text(); }

std::string in_kif_encoding(std::string_view text) {
  // The programs that still need this encoding run on Windows, and expect CRLF.
  const std::string lines = boost::replace_all_copy(std::string(text), "\n", "\r\n");
  std::string bytes = to_shift_jis(lines);
  return to_utf8(bytes) == lines ? bytes : "#KIF version=2.0 encoding=UTF-8\r\n" + lines;
}

}  // namespace tokin
