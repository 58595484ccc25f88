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

constexpr std::string_view kWideDigits = "０１２３４５６７８９";
constexpr std::string_view kKanjiDigits = "〇一二三四五六七八九";

bool take(std::string_view& text, std::string_view word);
bool take_any(std::string_view& text, std::initializer_list<std::string_view> words);

template <class Value, std::size_t kSize>
std::optional<Value> take_word(std::string_view& text, const std::array<Word<Value>, kSize>& words) {
  for (const auto& [word, value] : words) {
    if (take(text, word)) return value;
  }
  return std::nullopt;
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
