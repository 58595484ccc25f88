#include "review/review.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/formats/game_builder.h"
#include "engine/formats/score.h"

namespace tokin::review {

float GameReview::first_value(std::size_t ply) const {
  if (!is_handicap(record.start)) return 0.5F;
  return ply % 2 == 0 ? positions[0].value : 1 - positions[0].value;
}

std::optional<double> GameReview::accuracy(Color color) const {
  double losses = 0;
  double stakes = 0;
  bool was_open = false;
  for (std::size_t ply = record.mover_at(0) == color ? 0 : 1; ply < moves.size(); ply += 2) {
    losses += moves[ply].loss;
    stakes += moves[ply].stake;
    was_open = was_open || moves[ply].stake >= kLeastStake;
  }
  if (!was_open) return std::nullopt;
  return std::exp2(-losses / std::max(stakes, 1.0) / kInaccuracyLoss);
}

std::optional<std::size_t> GameReview::decisive_move() const {
  // Giving up a larger lead than this decides nothing yet.
  constexpr float kSlightLead = 0.6F;
  std::optional<std::size_t> decisive;
  float largest = kNegligibleLoss;
  // By colour: the best chance that it had from here to the end.
  std::array<float, 2> ceilings{};
  for (std::size_t ply = moves.size(); ply-- > 0;) {
    const Color mover = record.mover_at(ply);
    ceilings[mover] = std::max(ceilings[mover], moves[ply].value);
    ceilings[opponent(mover)] = std::max(ceilings[opponent(mover)], 1 - moves[ply].value);
    if (record.outcome && record.outcome->result == win_for(mover)) continue;
    const float lasting_loss = std::min(moves[ply].best_value, kSlightLead) - ceilings[mover];
    if (lasting_loss < largest) continue;
    largest = lasting_loss;
    decisive = ply;
  }
  return decisive;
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

// The two values, with that part of a handicap's lead taken off which brings them nearest to an even game.
std::pair<float, float> discounted(float best_value, float played_value, float first_value) {
  // Discounting a larger lead would magnify the noise in the values of a game that is already decided.
  constexpr float kLargestLead = 0.97F;
  const double lead = score_of_value(std::clamp(first_value, 1 - kLargestLead, kLargestLead));
  if (lead == 0) return {best_value, played_value};
  const double best = score_of_value(best_value);
  const double played = score_of_value(played_value);
  const double discount = std::clamp((best + played) / 2, std::min(0.0, lead), std::max(0.0, lead));
  return {static_cast<float>(value_of_score(best - discount)), static_cast<float>(value_of_score(played - discount))};
}

}  // namespace

bool is_handicap(const Position& start) {
  return lacks_part_of_one_army(start) || std::ranges::any_of(std::array{kBlack, kWhite}, [&](Color receiver) {
           return start.pieces(receiver) == Position().pieces(receiver) &&
                  start.pieces(opponent(receiver)).count() < start.pieces(receiver).count();
         });
}

float loss_of(float best_value, float played_value, float first_value) {
  const auto [best, played] = discounted(best_value, played_value, first_value);
  return std::max(best_value - played_value, best - played);
}

float stake_of(float best_value, float played_value, float first_value) {
  const auto [best, played] = discounted(best_value, played_value, first_value);
  const float most_even = std::min(std::max(0.5F, played), best);
  return 4 * most_even * (1 - most_even);
}

bool is_decided(const Assessment& before, const MoveReview& move) {
  return move.stake < kLeastStake && !before.is_mate;
}

std::string fall_text(const MoveReview& move) {
  const auto looks_certain = [](float value) { return value > 0 && value < 1 && std::abs(value - 0.5F) >= 0.495F; };
  const auto percent = [&](float value, int decimals) {
    return fmt::format("{:.{}f}%", 100 * (looks_certain(value) ? std::clamp(value, 0.001F, 0.999F) : value), decimals);
  };
  const bool needs_decimal = looks_certain(move.best_value) || looks_certain(move.value);
  for (int decimals = needs_decimal ? 1 : 0; decimals <= 1; ++decimals) {
    const std::string before = percent(move.best_value, decimals);
    const std::string after = percent(move.value, decimals);
    if (before != after) return fmt::format("{} → {}", before, after);
  }
  return "";
}

}  // namespace tokin::review
