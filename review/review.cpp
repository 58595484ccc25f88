#include "review/review.h"

#include <algorithm>
#include <cmath>

#include "engine/formats/game_builder.h"
#include "engine/formats/score.h"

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

namespace {

// Whether pieces have left the game, and no more of them than one side starts with. A composed problem that leaves its
// spare pieces out lacks more, or a king.
bool lacks_part_of_one_army(const Position& position) {
  Setup rest = position.setup();
  hand_over_the_rest(rest, kBlack);
  int total = 0;
  for (const PieceType type : kHandOrder) {
    const int missing = rest.hands[kBlack][type] - position.hand(kBlack).count(type);
    if (2 * missing > kPiecesInSet[type]) return false;
    total += missing;
  }
  return total > 0 && position.king_square(kBlack) != kNoSquare && position.king_square(kWhite) != kNoSquare;
}

}  // namespace

bool is_handicap(const Position& start) {
  return lacks_part_of_one_army(start) || std::ranges::any_of(std::array{kBlack, kWhite}, [&](Color receiver) {
           return start.pieces(receiver) == Position().pieces(receiver) &&
                  start.pieces(opponent(receiver)).count() < start.pieces(receiver).count();
         });
}

float loss_of(float best_value, float played_value, float first_value) {
  // Discounting a larger lead would magnify the noise in the values of a game that is already decided.
  constexpr float kLargestLead = 0.97F;
  const double lead = score_of_value(std::clamp(first_value, 1 - kLargestLead, kLargestLead));
  if (lead == 0) return best_value - played_value;
  const double best = score_of_value(best_value);
  const double played = score_of_value(played_value);
  // The loss is largest where the two scores lie on either side of 0.
  const double discount = std::clamp((best + played) / 2, std::min(0.0, lead), std::max(0.0, lead));
  const double loss = value_of_score(best - discount) - value_of_score(played - discount);
  return std::max(best_value - played_value, static_cast<float>(loss));
}

}  // namespace tokin::review
