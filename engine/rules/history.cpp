#include "engine/rules/history.h"

namespace tokin {

Repetition History::repetition_at(int last) const {
  const Entry& now = entries_[last];
  Repetition result;
  int first = last;
  for (int index = last - 4; index >= 0; index -= 2) {
    const Entry& then = entries_[index];
    if (then.board_key != now.board_key) continue;
    if (then.hand == now.hand) {
      ++result.occurrences;
      first = index;
    } else if (now.hand.covers(then.hand)) {
      result.mover_gained_pieces = true;
    }
  }
  if (first != last) {
    result.opponent_kept_checking = in_check_every_turn(last, first);
    result.mover_kept_checking = in_check_every_turn(last - 1, first);
  }
  return result;
}

bool History::in_check_every_turn(int last, int first) const {
  for (int index = last; index > first; index -= 2) {
    if (!entries_[index].in_check) return false;
  }
  return true;
}

}  // namespace tokin
