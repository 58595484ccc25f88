#include "engine/formats/kif/kif_setup.h"

#include <algorithm>

#include "engine/formats/game_builder.h"

namespace tokin {
namespace {

// The squares, as file and rank, that White leaves empty. The names lack their 落ち, and count in ASCII.
constexpr auto kKifHandicaps = std::to_array<japanese::Word<std::string_view>>({
    {"香", "11"},
    {"左香", "11"},
    {"右香", "91"},
    {"両香", "11 91"},
    {"角", "22"},
    {"飛", "82"},
    {"飛香", "82 11"},
    {"飛角", "82 22"},
    {"2枚", "82 22"},
    {"3枚", "82 22 11"},
    {"4枚", "82 22 11 91"},
    {"5枚", "82 22 11 91 81"},
    {"右5枚", "82 22 11 91 81"},
    {"左5枚", "82 22 11 91 21"},
    {"6枚", "82 22 11 91 21 81"},
    {"左7枚", "82 22 11 91 21 81 31"},
    {"右7枚", "82 22 11 91 21 81 71"},
    {"8枚", "82 22 11 91 21 81 31 71"},
    {"10枚", "82 22 11 91 21 81 31 71 41 61"},
});

// Empty if the name is unknown.
std::optional<std::string_view> squares_of_handicap(std::string_view name) {
  if (name.empty() || name.starts_with("平手")) return "";
  // The side may also come last: "香落ち(右)".
  std::string plain = contains_any(name, {"左"}) ? "左" : contains_any(name, {"右"}) ? "右" : "";
  for (name = trimmed(name.substr(0, name.find("落"))); !name.empty();) {
    if (const auto count = japanese::take_count(name)) {
      plain += std::to_string(*count);
    } else if (!japanese::take_any(name, {"左", "右", "車", "行"})) {  // 飛車, 香車 and 角行 are 飛, 香 and 角.
      plain += name[0];
      name = trimmed(name.substr(1));
    }
  }
  const auto* found = std::ranges::find(kKifHandicaps, plain, &japanese::Word<std::string_view>::first);
  return found == kKifHandicaps.end() ? std::nullopt : std::optional(found->second);
}

void set_up_handicap(Setup& setup, std::string_view removed) {
  setup.board = Position().setup().board;
  setup.mover = removed.empty() ? kBlack : kWhite;
  while (!removed.empty()) setup.board[japanese::take_square(removed)] = kNoPiece;
}

}  // namespace

std::string_view handicap_name(const Position& start) {
  // Those that every program knows.
  for (const std::string_view name :
       {"平手", "香落ち", "右香落ち", "角落ち", "飛車落ち", "飛香落ち", "二枚落ち", "三枚落ち", "四枚落ち", "五枚落ち",
        "左五枚落ち", "六枚落ち", "八枚落ち", "十枚落ち"}) {
    Setup setup{.move_number = start.move_number()};
    set_up_handicap(setup, squares_of_handicap(name).value_or(""));
    if (setup == start.setup()) return name;
  }
  return {};
}

void KifSetup::read(const KifLine& line) {
  if (line.kind == KifLine::kHandicap) handicap_ = line.value;
  if (line.kind == KifLine::kMover) mover_ = line.side;
  if (line.kind == KifLine::kRank) read_rank(line.value);
  // A mating problem names only the attacker's hand.
  if (line.kind == KifLine::kHand) read_hand(line.side.value_or(kBlack), line.value);
  if (std::string_view text = line.value; line.kind == KifLine::kMovesBefore) {
    moves_before_ = japanese::take_number(text).value_or(0);
    if (const auto move = japanese::take_move(text)) previous_square_ = move->to;
  }
}

void KifSetup::read_rank(std::string_view text) {
  if (ranks_ == 9) throw Error("the board has more than 9 ranks");
  std::string_view cells = text;
  for (int file = 8; file >= 0; --file) {
    if (japanese::take_any(cells, {"・", "･"})) continue;
    const Color color = japanese::take_any(cells, {"v", "V", "ｖ"}) ? kWhite : kBlack;
    japanese::take(cells, "^");
    const auto type = japanese::take_piece(cells);
    if (!type) throw Error("cannot read the pieces {}", in_quotes(text));
    setup_.board[make_square(file, ranks_)] = make_piece(color, *type);
  }
  if (!japanese::take_any(cells, {"|", "｜"})) throw Error("the rank {} does not have 9 squares", in_quotes(text));
  ++ranks_;
}

void KifSetup::read_hand(Color color, std::string_view text) {
  if (text == "なし" || text == "無し" || text == "ナシ") return;
  if (text.starts_with("残り")) {
    holder_of_the_rest_ = color;
    return;
  }
  for (std::string_view rest = text; !rest.empty(); japanese::take_any(rest, {"、", "，", ",", "・"})) {
    const auto type = japanese::take_piece(rest);
    if (!type || *type > kGold) throw Error("cannot read the hand {}", in_quotes(text));
    int& count = setup_.hands[color][*type];
    count += japanese::take_count(rest).value_or(1);
    if (count > kSquareCount) throw Error("the hand {} has too many pieces", in_quotes(text));
    japanese::take(rest, "枚");
  }
}

Color KifSetup::diagram_mover(const KifEntry& first, int move_number) const {
  if (first.move && first.move->from != kNoSquare) return color_of(setup_.board[first.move->from]);
  if (first.move && first.move->side) return *first.move->side;
  const bool is_handicap = !squares_of_handicap(handicap_.value_or("")).value_or("").empty();
  return is_handicap && move_number % 2 == 1 ? kWhite : kBlack;
}

// A diagram overrides the handicap, which is often left at 平手 beside one.
Setup KifSetup::setup(const KifEntry& first) const {
  Setup setup = setup_;
  if (ranks_ == 9) {
    setup.move_number = moves_before_ > 0 ? moves_before_ + 1 : std::max(1, first.number.value_or(1));
    setup.mover = diagram_mover(first, setup.move_number);
  } else if (ranks_ == 0) {
    const std::string_view name = handicap_.value_or("");
    const auto removed = squares_of_handicap(name);
    if (!removed) throw Error("the handicap {} is unknown, and there is no diagram", in_quotes(name));
    set_up_handicap(setup, *removed);
  } else {
    throw Error("the board has only {} of its 9 ranks", ranks_);
  }
  setup.mover = mover_.value_or(setup.mover);
  if (holder_of_the_rest_) hand_over_the_rest(setup, *holder_of_the_rest_);
  return setup;
}

}  // namespace tokin
