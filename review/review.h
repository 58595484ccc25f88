#pragma once

#include <array>
#include <string_view>

#include "engine/formats/record.h"

// What a review finds in a game. Values are winning chances.
namespace tokin::review {

// What one search, or the mate solver, says of a position, for the side to move.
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
  // Of the best of those that the search has tried.
  float natural_value = 0;
  // The well-searched moves that seem about as good as the best, which is among them.
  std::vector<Move> good_moves;
  // False until the search is done.
  bool is_known = false;
};

enum class Mark : std::uint8_t { kNone, kInaccuracy, kMistake, kBlunder, kMissedMate };

constexpr std::string_view name_of(Mark mark) {
  return std::array{"", "inaccuracy", "mistake", "blunder", "missed_mate"}[static_cast<int>(mark)];
}

// Why a move is bad, as one sentence in each language.
struct Reason {
  // For programs: "allows_mate", "loses_material" and so on. Empty if the move has no reason.
  std::string_view kind;
  std::string japanese;
  std::string english;
  // The moves that show it, from the position before the move.
  std::vector<Move> line;
};

// The judgement of one move. Its values are for the side that played it, and use what the rest of the game showed.
struct MoveReview {
  // Begins with the best move, which may be the one played.
  std::vector<Move> best_line;
  // After the best move and after the one played.
  float best_value = 0;
  float value = 0;
  // Their difference; in a handicap game it can be more. See loss_of().
  float loss = 0;
  // How open the game was. See stake_of().
  float stake = 0;
  Mark mark = Mark::kNone;
  bool is_best_hard_to_find = false;
  // The opponent now has a mate, and would have had none after the best move.
  bool allows_mate = false;
  // The loss has stood up to a deeper search.
  bool is_confirmed = false;
  // The best move, and then others that are about as good.
  std::vector<Move> good_moves;
  // In a complete review, for a marked move and for the decisive one.
  Reason reason;
};

struct GameReview {
  GameRecord record;
  // One more than there are moves, once the review has begun.
  std::vector<Assessment> positions;
  // Empty until every position has had its first search.
  std::vector<MoveReview> moves;
  bool is_complete = false;

  // Of the position after `ply` moves, whose assessment must be known.
  float value_for_black(std::size_t ply) const {
    const float value = ply < moves.size() ? moves[ply].best_value : positions[ply].value;
    return record.mover_at(ply) == kBlack ? value : 1 - value;
  }
  const std::vector<Move>& best_line_at(std::size_t ply) const {
    return ply < moves.size() ? moves[ply].best_line : positions[ply].line;
  }
  // The mover's chance at the start of a handicap game, and 0.5 in any other.
  float first_value(std::size_t ply) const;

  // From 0 to 1. Empty for a side that has not moved while the game was open.
  std::optional<double> accuracy(Color color) const;
  // The index of the move that gave away most of what its player never got back.
  std::optional<std::size_t> decisive_move() const;
};

// The least loss that earns each mark.
constexpr float kInaccuracyLoss = 0.07F;
constexpr float kMistakeLoss = 0.14F;
constexpr float kBlunderLoss = 0.25F;
// Moves whose values are closer than this are about as good as each other.
constexpr float kNegligibleLoss = 0.03F;
// With a lower stake, one side has over 96% both before and after a move, so that it can hardly earn a mark.
constexpr float kLeastStake = 0.15F;
// The moves that are shown of a line, unless it is a mate.
constexpr std::size_t kLongestLine = 9;

Mark mark_of_loss(float loss);

// Whether it is the start of a handicap game, or a later position that lacks a handicap's pieces.
bool is_handicap(const Position& start);

// The winning chance that a move gives away. `first_value` is the mover's chance at the start of a handicap game, and
// 0.5 in any other. docs/review.md says why a handicap counts.
float loss_of(float best_value, float played_value, float first_value);

// How much an error could cost at that move: 1 if the game is even anywhere between the two values, and nearly 0 if it
// is decided at both. It is the slope of the winning chance against the score.
float stake_of(float best_value, float played_value, float first_value);

// Whether the game is too one-sided to judge the move. A mate can be judged all the same.
bool is_decided(const Assessment& before, const MoveReview& move);

// "55% → 33%", with a decimal where the two would read the same, or as certain. Empty if they still read the same.
std::string fall_text(const MoveReview& move);

}  // namespace tokin::review
