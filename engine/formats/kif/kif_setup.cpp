#include "engine/formats/kif/kif_setup.h"

#include <algorithm>
#include <string>
#include <vector>

#include "engine/formats/game_builder.h"
#include "engine/formats/sfen.h"

namespace tokin {
namespace {

struct Handicap {
  std::string_view name;
  // White's three ranks and hand, as in SFEN.
  std::string_view ranks;
  std::string_view hand = "-";
};

// Of two names for one position, the first is written.
constexpr auto kKifHandicaps = std::to_array<Handicap>({
    {"香落ち", "lnsgkgsn1/1r5b1/ppppppppp"},
    {"左香落ち", "lnsgkgsn1/1r5b1/ppppppppp"},
    {"右香落ち", "1nsgkgsnl/1r5b1/ppppppppp"},
    {"両香落ち", "1nsgkgsn1/1r5b1/ppppppppp"},
    {"角落ち", "lnsgkgsnl/1r7/ppppppppp"},
    {"飛車落ち", "lnsgkgsnl/7b1/ppppppppp"},
    {"飛香落ち", "lnsgkgsn1/7b1/ppppppppp"},
    {"二枚落ち", "lnsgkgsnl/9/ppppppppp"},
    {"飛角落ち", "lnsgkgsnl/9/ppppppppp"},
    {"三枚落ち", "lnsgkgsn1/9/ppppppppp"},
    {"左三枚落ち", "lnsgkgsn1/9/ppppppppp"},
    {"右三枚落ち", "1nsgkgsnl/9/ppppppppp"},
    {"四枚落ち", "1nsgkgsn1/9/ppppppppp"},
    {"五枚落ち", "2sgkgsn1/9/ppppppppp"},
    {"右五枚落ち", "2sgkgsn1/9/ppppppppp"},
    {"左五枚落ち", "1nsgkgs2/9/ppppppppp"},
    {"六枚落ち", "2sgkgs2/9/ppppppppp"},
    {"左七枚落ち", "2sgkg3/9/ppppppppp"},
    {"右七枚落ち", "3gkgs2/9/ppppppppp"},
    {"七枚落ち", "3gkgs2/9/ppppppppp"},
    {"八枚落ち", "3gkg3/9/ppppppppp"},
    {"九枚落ち", "4kg3/9/ppppppppp"},
    {"十枚落ち", "4k4/9/ppppppppp"},
    {"歩三兵", "4k4/9/9", "3p"},
    {"裸玉", "4k4/9/9"},
    {"トンボ", "4k4/1r5b1/ppppppppp"},
    {"トンボ＋香", "l3k3l/1r5b1/ppppppppp"},
    {"トンボ＋桂香", "ln2k2nl/1r5b1/ppppppppp"},
    {"太閤将棋", "lnsgkgsnl/1r5b1/p1ppppppp"},
});

Setup setup_of(const Handicap& handicap) {
  return parse_sfen(fmt::format("{}/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w {} 1", handicap.ranks, handicap.hand)).setup();
}

// The same for all spellings of a name: "五枚落ち（左）" and "左５枚落" both give "左5枚".
std::string plain_handicap_name(std::string_view name) {
  std::string plain = contains_any(name, {"左"}) ? "左" : contains_any(name, {"右"}) ? "右" : "";
  for (name = trimmed(name.substr(0, std::min(name.find("落"), name.find("得")))); !name.empty();) {
    if (const auto count = japanese::take_count(name)) {
      plain += std::to_string(*count);
    } else if (!japanese::take_any(name, {"左", "右", "車", "行", "＋", "+"})) {  // 飛車 is 飛, and 角行 is 角.
      plain += name[0];
      name = trimmed(name.substr(1));
    }
  }
  return plain;
}

// Empty if the name is unknown.
std::optional<Setup> setup_of_handicap(std::string_view name, bool is_from_lishogi) {
  if (name.empty() || name.starts_with("平手")) return Position().setup();
  // Only lishogi has the names in 得, under which Black gets the pieces in hand.
  const bool is_gift = contains_any(name, {"得"});
  std::string plain = plain_handicap_name(name);
  if (plain == "3枚" && (is_from_lishogi || is_gift)) plain = "右3枚";
  const auto* found = std::ranges::find(kKifHandicaps, plain,
                                        [](const Handicap& handicap) { return plain_handicap_name(handicap.name); });
  if (found == kKifHandicaps.end()) return std::nullopt;
  Setup setup = setup_of(*found);
  if (is_gift) hand_over_the_rest(setup, kBlack);
  return setup;
}

}  // namespace

std::string_view handicap_name(const Position& start) {
  static const std::vector<japanese::Word<Setup>> named = [] {
    std::vector<japanese::Word<Setup>> all = {{"平手", Position().setup()}};
    for (const Handicap& handicap : kKifHandicaps) all.emplace_back(handicap.name, setup_of(handicap));
    return all;
  }();
  Setup setup = start.setup();
  setup.move_number = 1;
  const auto found = std::ranges::find(named, setup, &japanese::Word<Setup>::second);
  return found == named.end() ? "" : found->first;
}

bool is_common_handicap(std::string_view name) {
  constexpr auto kCommon =
      std::to_array<std::string_view>({"平手", "香落ち", "右香落ち", "角落ち", "飛車落ち", "飛香落ち", "二枚落ち",
                                       "四枚落ち", "六枚落ち", "八枚落ち", "十枚落ち"});
  return std::ranges::find(kCommon, name) != kCommon.end();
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
  const std::optional<Setup> named = setup_of_handicap(handicap_.value_or(""), is_from_lishogi_);
  return named && named->mover == kWhite && move_number % 2 == 1 ? kWhite : kBlack;
}

// A diagram overrides the handicap, which is often left at 平手 beside one.
Setup KifSetup::setup(const KifEntry& first) const {
  Setup setup = setup_;
  if (ranks_ == 9) {
    setup.move_number = moves_before_ > 0 ? moves_before_ + 1 : std::max(1, first.number.value_or(1));
    setup.mover = diagram_mover(first, setup.move_number);
  } else if (ranks_ == 0) {
    const std::string_view name = handicap_.value_or("");
    const std::optional<Setup> named = setup_of_handicap(name, is_from_lishogi_);
    if (!named) throw Error("the handicap {} is unknown, and there is no diagram", in_quotes(name));
    setup.board = named->board;
    setup.mover = named->mover;
    // Hands that are written out override the name's.
    if (setup.hands == Setup().hands) setup.hands = named->hands;
  } else {
    throw Error("the board has only {} of its 9 ranks", ranks_);
  }
  setup.mover = mover_.value_or(setup.mover);
  if (holder_of_the_rest_) hand_over_the_rest(setup, *holder_of_the_rest_);
  return setup;
}

}  // namespace tokin
