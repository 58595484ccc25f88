#include "engine/formats/kif/japanese_moves.h"

#include <fmt/format.h>

#include <algorithm>

#include "engine/formats/kif/japanese_notation.h"
#include "engine/rules/legality.h"

namespace tokin::japanese {
namespace {

std::string_view letter_at(std::string_view letters, int index) {
  return letters.substr(index * kLetterBytes, kLetterBytes);
}

PieceType moved_type(const Position& position, Move move) {
  return move.is_drop() ? move.dropped() : type_of(position.piece_on(move.from()));
}

std::string piece_name(PieceType type) {
  const bool is_long = type >= kPromotedLance && type <= kPromotedSilver;
  return is_long ? fmt::format("成{}", piece_letter(unpromoted(type))) : std::string(piece_letter(type));
}

bool is_recapture(Move move, Move previous) { return previous && previous.to() == move.to(); }

std::string square_name(Square square) {
  return fmt::format("{}{}", letter_at(kWideDigits, file_of(square) + 1), kanji_number(rank_of(square) + 1));
}

// The other pieces of that type that reach the square. A pinned one counts, as a reader would not rule it out.
std::vector<Square> rivals_of(const Position& position, Move move) {
  std::vector<Square> rivals;
  position.attackers(position.mover(), move.to(), position.occupied()).for_each([&](Square from) {
    if (from != move.from() && type_of(position.piece_on(from)) == moved_type(position, move)) rivals.push_back(from);
  });
  return rivals;
}

// By the Japan Shogi Association's rules: the motion if that is enough, else the side, else both.
std::string relative_words(const Position& position, Move move, const std::vector<Square>& rivals) {
  const Color mover = position.mover();
  const auto motion = [&](Square from) { return motion_of(mover, from, move.to()); };
  std::string motion_word(letter_at("上引寄", motion(move.from()) - WrittenMove::kForward));
  if (std::ranges::count(rivals, motion(move.from()), motion) == 0) return motion_word;

  // A horse or dragon is left or right of the other one. Other pieces are left or right of the destination.
  const Square centre = moved_type(position, move) >= kHorse ? rivals[0] : move.to();
  const auto side = [&](Square from) {
    return std::clamp(file_of(relative_square(mover, from)) - file_of(relative_square(mover, centre)), -1, 1);
  };
  const int own_side = side(move.from());
  const std::string side_word(letter_at("右直左", own_side + 1));
  return own_side == 0 || std::ranges::count(rivals, own_side, side) == 0 ? side_word : side_word + motion_word;
}

}  // namespace

std::string_view piece_letter(PieceType type) { return letter_at("・歩香桂銀角飛金玉と杏圭全馬龍", type); }

std::string kanji_number(int number) {
  return fmt::format("{}{}", number >= 10 ? "十" : "", number == 10 ? "" : letter_at(kKanjiDigits, number % 10));
}

std::string to_kif(const Position& position, Move move, Move previous) {
  const std::string text =
      (is_recapture(move, previous) ? "同　" : square_name(move.to())) + piece_name(moved_type(position, move));
  if (move.is_drop()) return text + "打";
  return fmt::format("{}{}({}{})", text, move.promotes() ? "成" : "", file_of(move.from()) + 1,
                     rank_of(move.from()) + 1);
}

std::string to_ki2(const Position& position, Move move, Move previous) {
  const PieceType type = moved_type(position, move);
  std::string words = piece_name(type);
  if (const std::vector<Square> rivals = rivals_of(position, move); !rivals.empty()) {
    words += move.is_drop() ? "打" : relative_words(position, move, rivals);
  }
  if (!move.is_drop() && may_promote(position.mover(), type, move.from(), move.to())) {
    words += move.promotes() ? "成" : "不成";
  }
  const char* const same = words.size() == kLetterBytes ? "同　" : "同";
  return fmt::format("{}{}{}", position.mover() == kBlack ? "▲" : "△",
                     is_recapture(move, previous) ? same : square_name(move.to()), words);
}

std::vector<std::string> to_ki2(Position position, std::span<const Move> line, Move previous) {
  std::vector<std::string> words;
  for (const Move move : line) {
    words.push_back(to_ki2(position, move, previous));
    position.play(move);
    previous = move;
  }
  return words;
}

}  // namespace tokin::japanese
