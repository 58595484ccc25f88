#include "engine/formats/kif/japanese_notation.h"

#include <algorithm>
#include <functional>

#include "engine/rules/movegen.h"
#include "io/encoding.h"

namespace tokin::japanese {
namespace {

constexpr auto kPieceWords = std::to_array<Word<PieceType>>({{"歩", kPawn},
                                                             {"香", kLance},
                                                             {"桂", kKnight},
                                                             {"銀", kSilver},
                                                             {"角", kBishop},
                                                             {"飛", kRook},
                                                             {"金", kGold},
                                                             {"玉", kKing},
                                                             {"王", kKing},
                                                             {"と", kPromotedPawn},
                                                             {"成香", kPromotedLance},
                                                             {"杏", kPromotedLance},
                                                             {"成桂", kPromotedKnight},
                                                             {"圭", kPromotedKnight},
                                                             {"成銀", kPromotedSilver},
                                                             {"全", kPromotedSilver},
                                                             {"馬", kHorse},
                                                             {"龍", kDragon},
                                                             {"竜", kDragon}});

constexpr auto kMarks = std::to_array<Word<Color>>(
    {{"▲", kBlack}, {"☗", kBlack}, {"▼", kBlack}, {"△", kWhite}, {"☖", kWhite}, {"▽", kWhite}});

constexpr auto kLaneWords = std::to_array<Word<WrittenMove::Lane>>(
    {{"左", WrittenMove::kLeft}, {"右", WrittenMove::kRight}, {"直", WrittenMove::kStraight}});

constexpr auto kMotionWords = std::to_array<Word<WrittenMove::Motion>>({{"上", WrittenMove::kForward},
                                                                        {"行", WrittenMove::kForward},
                                                                        {"引", WrittenMove::kBackward},
                                                                        {"下", WrittenMove::kBackward},
                                                                        {"寄", WrittenMove::kSideways}});

constexpr auto kPromotionWords = std::to_array<Word<bool>>({{"不成", false},
                                                            {"成らず", false},
                                                            {"ならず", false},
                                                            {"生", false},
                                                            {"成る", true},
                                                            {"成り", true},
                                                            {"成", true}});

constexpr int kNoDigit = -1;

// These three pass over no spaces.
int consume_ascii_digit(std::string_view& text) {
  if (text.empty() || text[0] < '0' || text[0] > '9') return kNoDigit;
  const int digit = text[0] - '0';
  text.remove_prefix(1);
  return digit;
}

// The wide digits differ only in their last byte.
int consume_wide_digit(std::string_view& text) {
  if (text.size() < kLetterBytes || !text.starts_with(kWideDigits.substr(0, 2))) return kNoDigit;
  const int digit = text[2] - kWideDigits[2];
  if (digit < 0 || digit > 9) return kNoDigit;
  text.remove_prefix(kLetterBytes);
  return digit;
}

int consume_kanji_digit(std::string_view& text) {
  for (int digit = 0; digit < 10; ++digit) {
    if (!begins_with(text, {&kKanjiDigits[digit * kLetterBytes], kLetterBytes})) continue;
    text.remove_prefix(kLetterBytes);
    return digit;
  }
  return kNoDigit;
}

int take_digit(std::string_view& text) {
  std::string_view rest = after_spaces(text);
  int digit = consume_ascii_digit(rest);
  if (digit == kNoDigit) digit = consume_wide_digit(rest);
  if (digit == kNoDigit) digit = consume_kanji_digit(rest);
  if (digit != kNoDigit) text = rest;
  return digit;
}

// "(77)", or "(00)" for a drop.
bool take_origin(std::string_view& text, WrittenMove& move) {
  std::string_view rest = text;
  if (!take_any(rest, {"(", "（"})) return false;
  const Square from = take_square(rest);
  if ((from == kNoSquare && !take_any(rest, {"00", "００"})) || !take_any(rest, {")", "）"})) return false;
  move.from = from;
  move.is_drop = move.is_drop || from == kNoSquare;
  text = rest;
  return true;
}

// One of the words after the piece, which programs write in more than one order.
bool take_detail(std::string_view& text, WrittenMove& move) {
  if (const auto lane = take_word(text, kLaneWords)) {
    move.lane = *lane;
  } else if (const auto motion = take_word(text, kMotionWords)) {
    move.motion = *motion;
  } else if (const auto promotes = take_word(text, kPromotionWords)) {
    move.promotes = promotes;
  } else if (take(text, "打")) {
    move.is_drop = true;
  } else {
    return take_origin(text, move);
  }
  return true;
}

// The mover's pieces of that type that reach the square as the relative words say, even if they are pinned.
std::vector<Square> origins_that_fit(const WrittenMove& written, const Position& position, Square to) {
  const Color mover = position.mover();
  const auto leftward = [&](Square from) {
    return file_of(relative_square(mover, from)) - file_of(relative_square(mover, to));
  };
  std::vector<Square> origins;
  std::array<int, WrittenMove::kSideways + 1> by_motion{};
  position.attackers(mover, to, position.occupied()).for_each([&](Square from) {
    if (type_of(position.piece_on(from)) != written.type) return;
    const WrittenMove::Motion motion = motion_of(mover, from, to);
    ++by_motion[motion];
    const bool is_straight = motion == WrittenMove::kForward && leftward(from) == 0;
    if (written.motion != WrittenMove::kAnyMotion && written.motion != motion) return;
    if (written.lane != WrittenMove::kStraight || is_straight) origins.push_back(from);
  });
  if (written.lane != WrittenMove::kLeft && written.lane != WrittenMove::kRight) return origins;

  // For long-range pieces 左 means left of the other piece. For the rest it means left of the destination.
  const auto reach = [&](Square from) { return written.lane == WrittenMove::kLeft ? leftward(from) : -leftward(from); };
  const PieceType base = unpromoted(written.type);
  int furthest = base == kBishop || base == kRook ? -8 : 0;
  for (const Square from : origins) furthest = std::max(furthest, reach(from));
  std::erase_if(origins, [&](Square from) { return reach(from) < furthest; });
  // If 上, 引 or 寄 alone would single out a piece, the writer would not have called it 左 or 右.
  const auto shares_motion = [&](Square from) { return by_motion[motion_of(mover, from, to)] > 1; };
  if (std::ranges::any_of(origins, shares_motion)) std::erase_if(origins, std::not_fn(shares_motion));
  return origins;
}

}  // namespace

std::optional<Color> take_mark(std::string_view& text) {
  const auto side = take_word(text, kMarks);
  if (side) take_any(text, {"\uFE0E", "\uFE0F"});  // Phones add a variation selector.
  return side;
}

std::optional<PieceType> take_piece(std::string_view& text) { return take_word(text, kPieceWords); }

std::optional<int> take_number(std::string_view& text) {
  constexpr int kTooLarge = 100'000'000;
  std::string_view rest = after_spaces(text);
  // A number's digits are all ASCII or all wide, so that "1７六歩" is move 1.
  const bool is_wide = rest.starts_with(kWideDigits[0]);
  const auto next_digit = [&] { return is_wide ? consume_wide_digit(rest) : consume_ascii_digit(rest); };
  int number = next_digit();
  if (number == kNoDigit) return std::nullopt;
  for (int digit = next_digit(); digit != kNoDigit; digit = next_digit())
    number = std::min(kTooLarge, number * 10 + digit);
  text = rest;
  return number;
}

std::optional<int> take_count(std::string_view& text) {
  if (const auto number = take_number(text)) return number;
  if (take(text, "十")) return 10 + std::max(0, take_digit(text));
  const int digit = take_digit(text);
  return digit == kNoDigit ? std::nullopt : std::optional(digit);
}

Square take_square(std::string_view& text) {
  std::string_view rest = text;
  const int file = take_digit(rest) - 1;
  if (file < 0) return kNoSquare;
  const int rank = take_digit(rest) - 1;
  if (!on_board(file, rank)) return kNoSquare;
  text = rest;
  return make_square(file, rank);
}

WrittenMove::Motion motion_of(Color color, Square from, Square to) {
  const int advance = ranks_ahead(color, from) - ranks_ahead(color, to);
  return advance > 0 ? WrittenMove::kForward : advance < 0 ? WrittenMove::kBackward : WrittenMove::kSideways;
}

std::optional<WrittenMove> take_move(std::string_view& text) {
  std::string_view rest = text;
  WrittenMove move{.side = take_mark(rest)};
  move.to = take_square(rest);
  move.is_recapture = take_any(rest, {"同", "仝"});
  if (move.to == kNoSquare) move.to = take_square(rest);
  const auto type = take_piece(rest);
  if (!type || (move.to == kNoSquare && !move.is_recapture)) return std::nullopt;
  move.type = *type;
  while (!rest.empty() && take_detail(rest, move)) continue;
  text = rest;
  return move;
}

bool mentions_move(std::string_view text) {
  // No piece has a name in ASCII.
  if (is_ascii(text)) return false;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (std::string_view rest = text; text[0] != ' ' && text[0] != '\t' && take_move(rest)) return true;
  }
  return false;
}

std::vector<Move> moves_that_fit(const WrittenMove& written, const Position& position, Square previous) {
  const Square to = written.is_recapture && previous != kNoSquare ? previous : written.to;
  if (to == kNoSquare || (written.to != kNoSquare && written.to != to)) return {};
  const bool promotes = written.promotes.value_or(false);
  std::vector<Move> moves;
  if (written.from != kNoSquare) {
    // The origin says all, so marks and relative words beside it are not checked.
    if (type_of(position.piece_on(written.from)) == written.type) moves = {Move::board(written.from, to, promotes)};
  } else if (written.side.value_or(position.mover()) == position.mover()) {
    if (!written.is_drop) {
      for (const Square from : origins_that_fit(written, position, to))
        moves.push_back(Move::board(from, to, promotes));
    }
    const bool is_bare = written.lane == WrittenMove::kAnyLane && written.motion == WrittenMove::kAnyMotion;
    if (is_bare && !written.promotes.has_value() && written.type <= kGold)
      moves.push_back(Move::drop(written.type, to));
  }
  std::erase_if(moves, [&](Move move) { return !is_legal(position, move); });
  return moves;
}

}  // namespace tokin::japanese
