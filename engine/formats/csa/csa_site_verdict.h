#pragma once

#include <optional>
#include <string_view>

#include "engine/formats/game_builder.h"

namespace tokin {

// The words with which sites end a game instead of a % line, or after it: Shogi Wars' GOTE_WIN_TORYO, and 81Dojo's
// #RESIGN and #SENTE_WIN.
class CsaSiteVerdict {
 public:
  // Whether the statement is such a word.
  static bool is_word(std::string_view text);

  // Ends the game.
  void read(std::string_view text, GameBuilder& game);
  // Empty unless a word has named the winner, or a draw.
  std::optional<Outcome> outcome(const GameBuilder& game) const;

 private:
  std::optional<Result> result_;
  std::optional<Ending> ending_;
};

}  // namespace tokin
