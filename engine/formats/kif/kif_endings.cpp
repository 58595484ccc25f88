#include "engine/formats/kif/kif_endings.h"

#include <algorithm>
#include <string>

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
      {"接続切れ勝ち", {kWins, kAbnormal}},
      {"切断勝ち", {kWins, kAbnormal}},
      {"接続切れ負け", {kLoses, kAbnormal}},
      {"接続切れ", {kLoses, kAbnormal}},
      {"接続切断", {kLoses, kAbnormal}},
      {"通信切断", {kLoses, kAbnormal}},
      {"回線切断", {kLoses, kAbnormal}},
      {"切断負け", {kLoses, kAbnormal}},
      {"切断", {kLoses, kAbnormal}},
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

// Why a game was won. If a sentence has several of these, the one that is first in this table counts.
constexpr auto kKifCauses = std::to_array<japanese::Word<Ending>>({{"連続王手", Ending::kPerpetualCheck},
                                                                   {"反則", Ending::kIllegalMove},
                                                                   {"接続", Ending::kAbnormal},
                                                                   {"切断", Ending::kAbnormal},
                                                                   {"中断", Ending::kAbnormal},
                                                                   {"不戦", Ending::kAbnormal},
                                                                   {"切れ", Ending::kTimeUp},
                                                                   {"宣言", Ending::kDeclaration},
                                                                   {"入玉", Ending::kDeclaration},
                                                                   {"投了", Ending::kResignation},
                                                                   {"詰", Ending::kCheckmate}});

Ending cause_in(std::string_view text) {
  const auto* cause =
      std::ranges::find_if(kKifCauses, [&](const auto& word) { return contains_any(text, {word.first}); });
  return cause == kKifCauses.end() ? Ending::kUnknown : cause->second;
}

bool starts_with_kanji(std::string_view text) { return text >= "一" && text < "\uA000"; }

bool is_end_of_clause(std::string_view text) {
  return text.empty() || japanese::take_any(text, {"。", "、", "，", "（", "）", "！", ",", ".", "(", ")", "!"});
}

// True for a word that says "wins", false for "loses". The 勝 of 決勝, 勝勢, the tally 3勝 or the name 勝又 is
// no such word.
std::optional<bool> take_win_or_loss(std::string_view& text) {
  constexpr auto kWords = std::to_array<japanese::Word<bool>>({{"勝ち", true},
                                                               {"勝利", true},
                                                               {"勝っ", true},
                                                               {"負け", false},
                                                               {"敗北", false},
                                                               {"敗れ", false},
                                                               {"敗退", false}});
  constexpr auto kLetters = std::to_array<japanese::Word<bool>>({{"勝", true}, {"負", false}, {"敗", false}});
  if (japanese::take_any(text, {"決勝", "優勝", "勝負", "勝敗"})) return std::nullopt;
  if (std::string_view rest = text;
      japanese::take_count(rest) && japanese::take_word(rest, kLetters) && is_end_of_clause(rest)) {
    text = rest;
    return std::nullopt;
  }
  if (const auto wins = japanese::take_word(text, kWords)) return starts_with_kanji(text) ? std::nullopt : wins;
  const auto wins = japanese::take_word(text, kLetters);
  return is_end_of_clause(text) || text[0] == ' ' ? wins : std::nullopt;
}

// Each such word is about the side named last before it: "後手の反則により先手の勝ち". If no word says who wins or
// loses, a side loses that resigns, fouls or is cut off.
std::optional<Color> named_winner(std::string_view text) {
  std::optional<Color> side;
  std::optional<Color> stated;
  std::optional<Color> implied;
  for (text = trimmed(text); !text.empty();) {
    const std::size_t size = text.size();
    std::optional<Color> named = japanese::take_word(text, japanese::kSideWords);
    if (!named) named = japanese::take_mark(text);
    if (named) {
      side = named;
    } else if (const auto wins = take_win_or_loss(text); wins && side) {
      stated = *wins ? *side : opponent(*side);
    } else if (side && japanese::take_any(text, {"投了", "切れ", "切断", "反則"})) {
      implied = opponent(*side);
    } else if (stated && is_end_of_clause(text)) {
      side.reset();
    }
    if (text.size() == size) text.remove_prefix(1);
    text = trimmed(text);
  }
  return stated ? stated : implied;
}

// Puts 先手 and 後手 for the players' names, whose letters could pass for a verdict.
std::string with_sides_for_names(std::string_view text, const std::array<std::string, 2>& full_names) {
  constexpr std::size_t kLongestName = 100;
  std::array<std::string_view, 2> names;
  for (const Color color : {kBlack, kWhite}) {
    // Without a rank, a rating or a given name.
    const std::string_view name = full_names[color];
    names[color] = name.substr(0, std::min({name.find_first_of(" ("), name.find("　"), name.find("（")}));
    if (std::string_view rest = names[color]; japanese::take_word(rest, japanese::kSideWords) && rest.empty()) {
      names[color] = {};
    }
  }
  const Color longer = names[kWhite].size() > names[kBlack].size() ? kWhite : kBlack;
  std::string replaced;
  while (!text.empty()) {
    const auto comes_next = [&](Color color) {
      const std::string_view name = names[color];
      return name.size() > 1 && name.size() < std::min(kLongestName, text.size()) && text.starts_with(name);
    };
    const Color color = comes_next(longer) ? longer : opponent(longer);
    const bool is_name = comes_next(color) && names[kBlack] != names[kWhite];
    replaced += !is_name ? text.substr(0, 1) : color == kBlack ? "先手" : "後手";
    text.remove_prefix(is_name ? names[color].size() : 1);
  }
  return replaced;
}

// A result may be given in points, as in chess, or as no more than the winner's side.
std::string result_as_sentence(const std::string& value) {
  if (value == "1-0") return "先手の勝ち";
  if (value == "0-1") return "後手の勝ち";
  if (value == "1/2-1/2" || value == "0.5-0.5") return "引き分け";
  std::string_view rest = value;
  const bool has_mark = japanese::take_mark(rest).has_value();
  const bool has_side = japanese::take_word(rest, japanese::kSideWords).has_value();
  return (has_mark || has_side) && rest.empty() ? value + "の勝ち" : value;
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

std::optional<KifEnding> read_kif_verdict(std::string_view text, const GameRecord& record, const Position& position) {
  const std::string sentence = with_sides_for_names(text, record.names);
  if (const auto winner = named_winner(sentence)) return KifEnding{Outcome{win_for(*winner), cause_in(sentence)}};
  for (const std::string_view tail : {"成立", "により", "にて", "。"}) text = text.substr(0, text.find(tail));
  return take_kif_ending(text, position);
}

std::optional<Outcome> outcome_in_kif_headers(const GameRecord& record, const Position& position) {
  const auto outcome_of = [&](const std::string& sentence) {
    return read_kif_verdict(sentence, record, position).value_or(KifEnding{}).outcome;
  };
  std::optional<Outcome> outcome;
  std::string how;
  for (const auto& [key, value] : record.headers) {
    if (key == "結末") how = value;
    if (outcome) continue;
    if (key == "勝者" || key == "敗者") {
      outcome = outcome_of(value + (key == "勝者" ? "の勝ち" : "の負け"));
      if (!outcome && cause_in(value) == Ending::kUnknown) outcome = outcome_of(value);
    } else if (key == "結果" || key == "勝敗") {
      outcome = outcome_of(result_as_sentence(value));
    }
  }
  if (!outcome) return record.outcome ? std::nullopt : outcome_of(how);
  if (outcome->result != Result::kDraw && outcome->ending == Ending::kUnknown) outcome->ending = cause_in(how);
  return outcome;
}

}  // namespace tokin
