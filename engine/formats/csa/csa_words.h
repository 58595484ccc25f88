#pragma once

#include <array>
#include <string_view>

#include "engine/rules/referee.h"

// What the CSA parser and writer have in common.
namespace tokin {

constexpr std::array<std::string_view, kPieceTypeCount> kCsaPieces = {"",   "FU", "KY", "KE", "GI", "KA", "HI", "KI",
                                                                      "OU", "TO", "NY", "NK", "NG", "UM", "RY"};
constexpr std::array<char, 2> kCsaSigns = {'+', '-'};
constexpr std::array<std::string_view, 2> kCsaRatingKeys = {"black_rate:", "white_rate:"};

struct SummaryReason {
  std::string_view text;
  Ending ending;
};

// The first reason of each ending is the one to write. Floodgate has no "checkmate", "unknown" or "illegal action";
// we write the last because cshogi takes "illegal move" for a loss of the side to move, whatever the line says.
constexpr std::array kSummaryReasons = {
    SummaryReason{"toryo", Ending::kResignation},
    SummaryReason{"checkmate", Ending::kCheckmate},
    SummaryReason{"sennichite", Ending::kRepetition},
    SummaryReason{"oute_sennichite", Ending::kPerpetualCheck},
    SummaryReason{"max_moves", Ending::kMoveLimit},
    SummaryReason{"kachi", Ending::kDeclaration},
    SummaryReason{"time up", Ending::kTimeUp},
    SummaryReason{"abnormal", Ending::kAbnormal},
    SummaryReason{"unknown", Ending::kUnknown},
    SummaryReason{"illegal move", Ending::kIllegalMove},
    SummaryReason{"illegal action", Ending::kIllegalMove},
    SummaryReason{"illegal kachi", Ending::kIllegalMove},
    SummaryReason{"uchifuzume", Ending::kIllegalMove},
    SummaryReason{"oute_kaihimore", Ending::kIllegalMove},
    SummaryReason{"outori", Ending::kIllegalMove},
};

}  // namespace tokin
