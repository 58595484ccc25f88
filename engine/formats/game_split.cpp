#include "engine/formats/game_split.h"

#include "engine/split_mix.h"

namespace tokin {
namespace {

std::optional<Result> result_of_record(const GameRecord& record) {
  return record.outcome ? std::optional(record.outcome->result) : std::nullopt;
}

}  // namespace

// An entry may not start just where the one before it ended: positions may have been left out, and moves replaced by
// better ones. But it has the same result and a similar board, where a new game differs from the last one's end on 30
// squares or more.
bool GameSplit::continues_game(const GameRecord& record) const {
  constexpr int kMostChangedSquares = 20;
  static const std::uint64_t even_key = Position().key();
  if (!end_ || result_of_record(record) != result_) return false;
  if (record.start.key() == end_->key()) return true;
  if (record.moves.size() != 1 || record.start.key() == even_key) return false;
  int changed = 0;
  for (Square square = 0; square < kSquareCount; ++square) {
    changed += static_cast<int>(record.start.piece_on(square) != end_->piece_on(square));
  }
  return changed <= kMostChangedSquares;
}

bool GameSplit::is_split_off(const GameRecord& record) {
  if (!continues_game(record)) {
    // Nearly all games begin with the same few entries, so an entry's hash would send them the same way.
    const std::uint64_t name = record.moves.size() == 1 ? ++games_ : record.key();
    is_split_off_ = static_cast<double>(scrambled(name + scrambled(seed_))) < share_ * 0x1p64;
  }
  end_ = record.start;
  for (const RecordedMove& move : record.moves) end_->play(move.move);
  result_ = result_of_record(record);
  return is_split_off_;
}

}  // namespace tokin
