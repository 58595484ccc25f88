#include "engine/formats/kif/kif_lines.h"

#include <algorithm>

#include "engine/formats/kif/kif_endings.h"
#include "io/encoding.h"
#include "io/text.h"

namespace tokin {
namespace {

using japanese::take;
using japanese::take_any;

// The numbers of the files, above a diagram.
bool is_file_row(std::string_view line) {
  for (int file = 9; file > 0; --file) {
    if (japanese::take_count(line) != file) return false;
  }
  return line.empty();
}

// "先手", "▲" or both; in a mating problem, the attacker or the defender.
std::optional<Color> take_kif_side(std::string_view& text) {
  const auto mark = japanese::take_mark(text);
  if (const auto side = japanese::take_word(text, japanese::kSideWords)) return side;
  if (take_any(text, {"攻方", "攻め方", "詰方"})) return kBlack;
  return take_any(text, {"玉方", "受方", "受け方"}) ? kWhite : mark;
}

std::optional<KifLine> classify_side_line(std::string_view text) {
  const bool names_mover = take(text, "手番:");
  const std::optional<Color> side = take_kif_side(text);
  take(text, "の");
  if (take_any(text, {"持駒", "持ち駒", "もち駒", "手駒", "駒台"})) {
    take(text, ":");
    return KifLine{KifLine::kHand, trimmed(text), side};
  }
  if (!side) return std::nullopt;
  const bool says_turn = take_any(text, {"番", "手番"});
  const bool has_colon = take(text, ":");
  if (names_mover || (says_turn && (has_colon ? text.empty() : !contains_any(text, {":"}))))
    return KifLine{KifLine::kMover, {}, side};
  return has_colon ? std::optional(KifLine{KifLine::kName, trimmed(text), side}) : std::nullopt;
}

// Unlike "４五角戦法", which names an opening.
bool is_moves(std::string_view text) {
  return japanese::take_move(text) && (text.empty() || take(text, "(") || japanese::take_move(text));
}

// Whether the line is a header such as "４五角戦法:あり", whose key is one word that begins like a move.
bool has_key_like_a_move(std::string_view line) {
  std::string_view key = line.substr(0, line.find(':'));
  if (key.size() == line.size() || contains_any(key, {" ", "\t", "("})) return false;
  return !japanese::take_mark(key) && japanese::take_move(key) && !key.empty() && !japanese::mentions_move(key) &&
         !contains_any(key, {"（"});
}

bool is_hand(std::string_view text) {
  if (text.empty()) return false;
  while (japanese::take_piece(text)) {
    japanese::take_count(text);
    take(text, "、");
  }
  return text.empty();
}

KifLine classify_header(std::string_view line) {
  const std::size_t colon = line.find(':');
  const std::string_view key = trimmed(line.substr(0, colon));
  if (line.starts_with('$') && colon != std::string_view::npos) return {KifLine::kOtherHeader, line.substr(colon + 1)};
  // A hand whose owner is not understood must give an error, or its pieces would be lost.
  if (contains_any(key, {"持駒", "持ち駒"})) return {KifLine::kHand, line};
  if (colon == std::string_view::npos || japanese::mentions_move(key)) return {KifLine::kUnknown, line};
  const std::string_view value = trimmed(line.substr(colon + 1));
  if (key == "手合割" || key == "手合" || key == "手合い" || key == "手合い割" || key == "手合割り")
    return {KifLine::kHandicap, value};
  if (key == "棋戦") return {KifLine::kEvent, value};
  // Programs begin a file with these, and nothing else need lie between two games of KI2.
  if (key == "開始日時" || key == "対局日" || key == "表題" || key == "作品番号" || key == "作品名")
    return {KifLine::kSignature, value};
  // A key is a word; a number in front makes the line a move or an ending.
  if (std::string_view rest = key; take_kif_entry(rest).number) return {KifLine::kUnknown, line};
  // Nor is it a header if the colon is that of a move's time, or if key and value both suggest moves or a hand.
  const bool is_in_time = key.substr(0, key.find_last_not_of(" 0123456789") + 1).ends_with('(');
  std::string_view after_number = key;
  const bool names_moves = contains_any(key, {"指し手", "指手", "棋譜"}) ||
                           (japanese::take_number(after_number) && take(after_number, "手"));
  if (is_in_time || (names_moves && is_moves(value)) || (contains_any(key, {"持"}) && is_hand(value))) {
    return {KifLine::kUnknown, line};
  }
  return {KifLine::kOtherHeader, value};
}

}  // namespace

std::string with_ascii_spaces_and_colons(std::string text) {
  constexpr auto kWideForms = std::to_array<japanese::Word<char>>({{"　", ' '}, {"\u00A0", ' '}, {"：", ':'}});
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty(); ++size) {
    const auto* wide =
        std::ranges::find_if(kWideForms, [&](const auto& form) { return japanese::begins_with(rest, form.first); });
    text[size] = wide == kWideForms.end() ? rest[0] : wide->second;
    rest.remove_prefix(wide == kWideForms.end() ? 1 : wide->first.size());
  }
  text.resize(size);
  return text;
}

KifLine classify_kif_line(std::string_view line) {
  std::string_view rest = line;
  if (take_any(rest, {"*", "＊"})) return {KifLine::kComment, trimmed(rest)};
  if (take(rest, "#KIF") || take(rest, "#KI2")) return {KifLine::kSignature};
  if (take(rest, "&")) return {KifLine::kBookmark, rest};
  if (line.empty() || take_any(rest, {"#", "+-", "盤面反転", "盤面回転"}) || is_file_row(line))
    return {KifLine::kIgnored};
  if (take_any(rest, {"|", "｜"})) return {KifLine::kRank, rest};
  if (take(rest, "変化")) {
    const bool has_colon = take(rest, ":");
    if (has_colon || !contains_any(rest, {":"})) return {KifLine::kVariation, rest};
    return classify_header(line);
  }
  if (take(rest, "手数")) {
    if (take_any(rest, {"＝", "="})) return {KifLine::kMovesBefore, rest};
    if (take(rest, "-") || contains_any(rest, {"指手", "指し手"})) return {KifLine::kHeading};
  }
  if (has_key_like_a_move(line)) return {KifLine::kOtherHeader, trimmed(line.substr(line.find(':') + 1))};
  rest = line;
  const KifEntry entry = take_kif_entry(rest);
  if (entry.move) return {.kind = KifLine::kMoves, .value = rest, .first = entry};
  if (entry.number == 0 && take(rest, "開始局面")) return {KifLine::kIgnored};
  if (take(rest, "まで") || (take_kif_ending(rest, {}) && !take(rest, ":"))) return {KifLine::kEnding, line};
  if (const auto side_line = classify_side_line(line)) return *side_line;
  return classify_header(line);
}

KifEntry take_kif_entry(std::string_view& text) {
  // The digits of "76歩" are a square, but those of "76 同歩" are the move's number.
  std::string_view rest = text;
  const std::optional<int> number = japanese::take_number(rest);
  const bool is_apart =
      take_any(rest, {".", "．", "手目:", "手目", ":"}) || rest.starts_with(' ') || rest.starts_with('\t');
  if (number && (is_apart || is_ascii(trimmed(text).substr(0, 1)))) {
    if (const auto move = japanese::take_move(rest)) {
      text = rest;
      return {number, move};
    }
  }
  // "3 二歩" names a foul, and is not ３二歩.
  const bool is_foul = is_apart && trimmed(rest).starts_with("二歩");
  if (const auto move = is_foul ? std::nullopt : japanese::take_move(text)) return {std::nullopt, move};
  if (std::string_view ending = rest; !number || !(is_apart || take_kif_ending(ending, {}))) return {};
  text = rest;
  return {number};
}

LineOwner KifGameBoundary::owner_of(std::string_view bytes) {
  // Decoding is slow, and most lines are comments or moves after the first.
  if ((is_ascii(bytes) && !bytes.starts_with("#KI")) || bytes[0] == '*') return LineOwner::kThisGame;
  int number = 0;
  std::from_chars(bytes.data(), bytes.data() + bytes.size(), number);
  if (stage_ && number > 1) {
    stage_ = KifLine::kMoves;
    return LineOwner::kThisGame;
  }
  const std::string text = with_ascii_spaces_and_colons(to_utf8(bytes));
  const KifLine line = classify_kif_line(trimmed(text));
  if (stage_ && line.kind == KifLine::kOtherHeader) {
    // A header after the moves may already be the next game's, unless it tells how this one ended.
    std::string_view key = text;
    const bool is_closing = take_any(key, {"終", "勝", "敗", "結", "消費"});
    return is_closing ? LineOwner::kThisGame : LineOwner::kUndecided;
  }
  return begins_next_game(line) ? LineOwner::kNextGame : LineOwner::kThisGame;
}

bool KifGameBoundary::begins_next_game(const KifLine& line) {
  if (line.kind == KifLine::kVariation && !stage_) return false;
  if (line.kind < KifLine::kSignature || line.kind == KifLine::kUnknown) return false;
  if (line.kind < KifLine::kHeading) return stage_.has_value();

  const std::optional<KifLine::Kind> before = stage_;
  // A variation may have a heading of its own, and may begin at move 1.
  stage_ = line.kind == KifLine::kHeading && before == KifLine::kVariation ? KifLine::kVariation : line.kind;
  if (line.kind == KifLine::kHeading) return before.value_or(KifLine::kVariation) != KifLine::kVariation;
  if (line.kind != KifLine::kMoves) return false;
  const std::optional<int> number = line.first.number;
  const KifLine::Kind earlier = before.value_or(KifLine::kIgnored);
  return earlier == KifLine::kEnding ? number.value_or(1) == 1 : earlier == KifLine::kMoves && number == 1;
}

}  // namespace tokin
