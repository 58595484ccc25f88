#include "engine/formats/kif/kif_endings.h"

#include <algorithm>

#include "engine/formats/kif/japanese_notation.h"
#include "io/text.h"

namespace tokin {
namespace {

enum class MoverFate : std::uint8_t { kLoses, kWins, kWinsIfChecked, kDraws, kNone };

constexpr auto kKifEndings = [] {
  using enum MoverFate;
  using enum Ending;
  return std::to_array<japanese::Word<std::pair<MoverFate, Ending>>>({
      {"投了", {kLoses, kResignation}},
      {"詰み", {kLoses, kCheckmate}},
      {"詰", {kLoses, kCheckmate}},
      {"時間切れ勝ち", {kWins, kTimeUp}},
      {"切れ勝ち", {kWins, kTimeUp}},
      {"時間切れ負け", {kLoses, kTimeUp}},
      {"時間切れ", {kLoses, kTimeUp}},
      {"時間切", {kLoses, kTimeUp}},
      {"切れ負け", {kLoses, kTimeUp}},
      {"Time-up", {kLoses, kTimeUp}},
      {"反則負け", {kLoses, kIllegalMove}},
      {"反則勝ち", {kWins, kIllegalMove}},
      {"入玉宣言勝ち", {kWins, kDeclaration}},
      {"入玉宣言", {kWins, kDeclaration}},
      {"入玉勝ち", {kWins, kDeclaration}},
      {"宣言勝ち", {kWins, kDeclaration}},
      {"勝ち宣言", {kWins, kDeclaration}},
      {"不戦勝", {kWins, kAbnormal}},
      {"不戦敗", {kLoses, kAbnormal}},
      {"連続王手の千日手", {kWinsIfChecked, kPerpetualCheck}},
      {"王手千日手", {kWinsIfChecked, kPerpetualCheck}},
      {"千日手", {kDraws, kRepetition}},
      {"持将棋", {kDraws, kMoveLimit}},
      {"最大手数", {kDraws, kMoveLimit}},
      {"引き分け", {kDraws, kUnknown}},
      {"引分け", {kDraws, kUnknown}},
      {"引分", {kDraws, kUnknown}},
      {"中断", {kNone, kUnknown}},
      {"不詰", {kNone, kUnknown}},
      {"封じ手", {kNone, kUnknown}},
  });
}();

// In a sentence that names the winner or the loser. The first that is in it counts.
constexpr auto kKifCauses = std::to_array<japanese::Word<Ending>>({{"連続王手", Ending::kPerpetualCheck},
                                                                   {"反則", Ending::kIllegalMove},
                                                                   {"接続", Ending::kAbnormal},
                                                                   {"不戦", Ending::kAbnormal},
                                                                   {"切れ", Ending::kTimeUp},
                                                                   {"宣言", Ending::kDeclaration},
                                                                   {"入玉", Ending::kDeclaration},
                                                                   {"投了", Ending::kResignation},
                                                                   {"詰", Ending::kCheckmate}});

// The last side that is named counts: "後手の反則により先手の勝ち".
std::optional<Color> named_winner(std::string_view text) {
  std::optional<Color> side;
  std::string_view predicate;
  while (!text.empty()) {
    std::optional<Color> named = japanese::take_word(text, japanese::kSideWords);
    if (!named) named = japanese::take_mark(text);
    if (named) {
      side = named;
      predicate = text;
    } else {
      text.remove_prefix(std::max<std::size_t>(1, std::min(text.size(), text.find_first_not_of(" \t"))));
    }
  }
  if (!side || contains_any(predicate, {"勝"})) return side;
  return contains_any(predicate, {"負", "敗", "投了", "切れ", "反則"}) ? std::optional(opponent(*side)) : std::nullopt;
}

}  // namespace

std::optional<KifEnding> take_kif_ending(std::string_view& text, const Position& position) {
  std::string_view rest = text;
  japanese::take_mark(rest);
  const auto word = japanese::take_word(rest, kKifEndings);
  // Not the start of a longer word, such as 詰将棋.
  if (!word || (!rest.empty() && static_cast<unsigned char>(rest[0]) >= 0x80 && !rest.starts_with("（")))
    return std::nullopt;
  text = rest;
  const auto [fate, ending] = *word;
  if (fate == MoverFate::kNone) return KifEnding{};
  if (fate == MoverFate::kDraws) return KifEnding{Outcome{Result::kDraw, ending}};
  const bool wins = fate == MoverFate::kWins || (fate == MoverFate::kWinsIfChecked && position.in_check());
  return KifEnding{Outcome{win_for(wins ? position.mover() : opponent(position.mover())), ending}};
}

std::optional<KifEnding> read_kif_verdict(std::string_view text, const Position& position) {
  if (const auto winner = named_winner(text)) {
    const auto* cause =
        std::ranges::find_if(kKifCauses, [&](const auto& word) { return contains_any(text, {word.first}); });
    return KifEnding{Outcome{win_for(*winner), cause == kKifCauses.end() ? Ending::kUnknown : cause->second}};
  }
  for (const std::string_view tail : {"成立", "により", "にて", "。"}) text = text.substr(0, text.find(tail));
  return take_kif_ending(text, position);
}

}  // namespace tokin
