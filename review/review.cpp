#include "review/review.h"

#include <cmath>

namespace tokin::review {

std::optional<double> GameReview::accuracy(Color color) const {
  constexpr double kLossThatHalves = 0.07;
  double sum = 0;
  int count = 0;
  for (std::size_t ply = 0; ply < moves.size(); ++ply) {
    if (record.mover_at(ply) != color) continue;
    sum += std::exp2(-moves[ply].loss / kLossThatHalves);
    ++count;
  }
  return count == 0 ? std::nullopt : std::optional(sum / count);
}

Mark mark_of_loss(float loss) {
  if (loss >= kBlunderLoss) return Mark::kBlunder;
  if (loss >= kMistakeLoss) return Mark::kMistake;
  return loss >= kInaccuracyLoss ? Mark::kInaccuracy : Mark::kNone;
}

}  // namespace tokin::review
