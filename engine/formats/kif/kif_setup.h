#pragma once

#include <optional>
#include <string_view>

#include "engine/formats/kif/kif_lines.h"

namespace tokin {

// What 手合割 says of a game that starts here: 平手, 二枚落ち. Empty if the position has no name.
std::string_view handicap_name(const Position& start);
// Whether all programs know that name, and mean the same by it.
bool is_common_handicap(std::string_view name);

// The first position of a game in KIF or KI2, from its handicap or its diagram.
class KifSetup {
 public:
  // Passes over lines of other kinds. The line's text must outlast this.
  void read(const KifLine& line);

  bool is_given() const { return ranks_ > 0 || handicap_; }
  // Where the move before the diagram went, which 同 can refer to; kNoSquare if it is not given.
  Square previous_square() const { return previous_square_; }

  // lishogi means other pieces by 三枚落ち than other programs do.
  void use_lishogi_names() { is_from_lishogi_ = true; }

  // The game's first entry gives the move number and the side to move, where a diagram does not state them.
  Setup setup(const KifEntry& first) const;

 private:
  void read_rank(std::string_view text);
  void read_hand(Color color, std::string_view text);
  Color diagram_mover(const KifEntry& first, int move_number) const;

  Setup setup_;
  int ranks_ = 0;
  std::optional<std::string_view> handicap_;
  std::optional<Color> mover_;
  std::optional<Color> holder_of_the_rest_;
  int moves_before_ = 0;
  Square previous_square_ = kNoSquare;
  bool is_from_lishogi_ = false;
};

}  // namespace tokin
