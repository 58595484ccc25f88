#include "engine/rules/referee.h"

namespace tokin {

std::optional<Outcome> judge(const Position& position, const Repetition& repetition, bool has_legal_move,
                             int move_limit) {
  const Color mover = position.mover();
  if (!has_legal_move) return Outcome{win_for(opponent(mover)), Ending::kCheckmate};
  if (repetition.occurrences >= Repetition::kEndsGame) {
    if (repetition.opponent_kept_checking) return Outcome{win_for(mover), Ending::kPerpetualCheck};
    if (repetition.mover_kept_checking) return Outcome{win_for(opponent(mover)), Ending::kPerpetualCheck};
    return Outcome{Result::kDraw, Ending::kRepetition};
  }
  if (move_limit != kNoMoveLimit && position.move_number() > move_limit)
    return Outcome{Result::kDraw, Ending::kMoveLimit};
  return std::nullopt;
}

}  // namespace tokin
