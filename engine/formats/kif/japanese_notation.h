#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "engine/rules/position.h"

// Pieces, numbers and moves as KIF and KI2 write them, in UTF-8. Each take function passes over spaces and removes what
// it reads from the front of the text. If that is not there, it leaves the text alone.
namespace tokin::japanese {

// In a table, a word must come before any shorter word that it starts with.
template <class Value>
using Word = std::pair<std::string_view, Value>;

constexpr auto kSideWords =
    std::to_array<Word<Color>>({{"先手", kBlack}, {"下手", kBlack}, {"後手", kWhite}, {"上手", kWhite}});

// Of a kanji, a kana or a wide digit.
constexpr std::size_t kLetterBytes = 3;
constexpr std::string_view kWideDigits = "０１２３４５６７８９";
constexpr std::string_view kKanjiDigits = "〇一二三四五六七八九";

inline std::string_view after_spaces(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == '\t')) text.remove_prefix(1);
  return text;
}

// Most words that are tried are not there. Japanese letters differ mostly in their last byte, so that is tested first.
inline bool begins_with(std::string_view text, std::string_view word) {
  return text.size() >= word.size() && text[word.size() - 1] == word.back() && text.starts_with(word);
}

// The first of the entries whose word, which is not empty, is there. Null if none is.
template <class Entries, class WordOf>
const typename Entries::value_type* take_listed(std::string_view& text, const Entries& entries, WordOf word_of) {
  const std::string_view rest = after_spaces(text);
  for (const auto& entry : entries) {
    if (!begins_with(rest, word_of(entry))) continue;
    text = rest.substr(word_of(entry).size());
    return &entry;
  }
  return nullptr;
}

inline bool take_any(std::string_view& text, std::initializer_list<std::string_view> words) {
  return take_listed(text, words, [](std::string_view word) { return word; }) != nullptr;
}

inline bool take(std::string_view& text, std::string_view word) { return take_any(text, {word}); }

template <class Value, std::size_t kSize>
std::optional<Value> take_word(std::string_view& text, const std::array<Word<Value>, kSize>& words) {
  const Word<Value>* word = take_listed(text, words, [](const Word<Value>& entry) { return entry.first; });
  return word == nullptr ? std::nullopt : std::optional(word->second);
}

// ▲, △, ☗ or ☖.
std::optional<Color> take_mark(std::string_view& text);
std::optional<PieceType> take_piece(std::string_view& text);
// 12 or １２.
std::optional<int> take_number(std::string_view& text);
// As take_number(), or in kanji up to 十九.
std::optional<int> take_count(std::string_view& text);
// ７六 or 76; kNoSquare if there is none.
Square take_square(std::string_view& text);

// What a move's text says, which may be too little to find the move without the position.
struct WrittenMove {
  enum Lane : std::uint8_t { kAnyLane, kLeft, kRight, kStraight };
  enum Motion : std::uint8_t { kAnyMotion, kForward, kBackward, kSideways };

  std::optional<Color> side;
  // 同: to where the previous move went. `to` may be given as well.
  bool is_recapture = false;
  Square to = kNoSquare;
  PieceType type = kNoPieceType;
  Square from = kNoSquare;
  Lane lane = kAnyLane;
  Motion motion = kAnyMotion;
  bool is_drop = false;
  // False for 不成.
  std::optional<bool> promotes;
};

WrittenMove::Motion motion_of(Color color, Square from, Square to);

// One grammar for both formats: "７六歩(77)", "▲同　銀", "☖２二同銀左上不成", "55角打".
std::optional<WrittenMove> take_move(std::string_view& text);
// Whether a move begins anywhere in the text.
bool mentions_move(std::string_view text);

// The legal moves that fit the text, a drop last. 打 may be missing. `previous` is where the last move went, if known.
std::vector<Move> moves_that_fit(const WrittenMove& written, const Position& position, Square previous);

}  // namespace tokin::japanese
