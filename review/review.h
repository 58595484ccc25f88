#pragma once

#include <array>
#include <string_view>

#include "engine/formats/record.h"

// What a review finds in a game. Values are winning chances.
namespace tokin::review {

// What is known of one position, for the side to move.
struct Assessment {
  float value = 0.5F;
  // Best play. Empty if the game is over.
  std::vector<Move> line;
  // The line is a mate that the solver has proved.
  bool is_mate = false;
  // The solver has shown that there is no mate by checks. Where it ran out of nodes, neither this nor is_mate holds.
  bool has_no_mate = false;
  // Every move is proved to lose.
  bool is_lost = false;
  // The moves that the policy alone would consider.
  std::vector<Move> natural_moves;
};

enum class Mark : std::uint8_t { kNone, kInaccuracy, kMistake, kBlunder, kMissedMate };

constexpr std::string_view name_of(Mark mark) {
  return std::array{"", "inaccuracy", "mistake", "blunder", "missed_mate"}[static_cast<int>(mark)];
}

// The judgement of one move. Its values are for the side that played it.
struct MoveReview {
  // Begins with the best move, which may be the one played.
  std::vector<Move> best_line;
  // After the best move and after the one played, from searches of the same size.
  float best_value = 0;
  float value = 0;
  // Their difference; in a handicap game it can be more. See loss_of().
  float loss = 0;
  Mark mark = Mark::kNone;
  bool is_best_hard_to_find = false;
  // The opponent now has a mate, and would have had none after the best move.
  bool allows_mate = false;
};

struct GameReview {
  GameRecord record;
  // One more than there are moves.
  std::vector<Assessment> positions;
  std::vector<MoveReview> moves;

  float value_for_black(std::size_t ply) const {
    return record.mover_at(ply) == kBlack ? positions[ply].value : 1 - positions[ply].value;
  }
  // From 0 to 1. Empty for a side that has not moved.
  std::optional<double> accuracy(Color color) const;
};

// The least loss that earns each mark.
constexpr float kInaccuracyLoss = 0.07F;
constexpr float kMistakeLoss = 0.14F;
constexpr float kBlunderLoss = 0.25F;

Mark mark_of_loss(float loss);

// Whether it is the start of a handicap game, or a later position that lacks a handicap's pieces.
bool is_handicap(const Position& start);

// The winning chance that a move gives away. `first_value` is the mover's chance at the start of a handicap game, and
// 0.5 in any other. docs/review.md says why a handicap counts.
float loss_of(float best_value, float played_value, float first_value);

}  // namespace tokin::review
