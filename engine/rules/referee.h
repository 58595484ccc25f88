#pragma once

#include <cstdint>
#include <optional>

#include "engine/rules/history.h"

namespace tokin {

// The numbers are those of the training formats.
enum class Result : std::uint8_t { kDraw, kBlackWins, kWhiteWins };

constexpr Result win_for(Color color) { return color == kBlack ? Result::kBlackWins : Result::kWhiteWins; }

// 1, 0.5 or 0.
constexpr float points_for(Color color, Result result) {
  return result == Result::kDraw ? 0.5F : static_cast<float>(result == win_for(color));
}

// Why a game ended. The referee gives the first four; the others are a player's doing or an organiser's.
enum class Ending : std::uint8_t {
  kCheckmate,
  kRepetition,
  kPerpetualCheck,
  kMoveLimit,
  kResignation,
  kDeclaration,
  kIllegalMove,
  kTimeUp,
  kAbnormal,
  kUnknown,
};

struct Outcome {
  Result result;
  Ending ending;

  bool operator==(const Outcome&) const = default;
};

constexpr int kNoMoveLimit = 0;

// Whether the rules end the game in this position. A side with no legal move has lost, even after the last move that
// the limit allows; otherwise the game is drawn once move number `move_limit` has been played.
std::optional<Outcome> judge(const Position& position, const Repetition& repetition, bool has_legal_move,
                             int move_limit);

}  // namespace tokin
