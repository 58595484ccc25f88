#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "engine/rules/referee.h"

// CSA's words, for its parser and its writer.
namespace tokin {

constexpr std::array<std::string_view, kPieceTypeCount> kCsaPieces = {"",   "FU", "KY", "KE", "GI", "KA", "HI", "KI",
                                                                      "OU", "TO", "NY", "NK", "NG", "UM", "RY"};
constexpr std::array<char, 2> kCsaSigns = {'+', '-'};
constexpr std::array<std::string_view, 2> kCsaRatingKeys = {"black_rate:", "white_rate:"};

constexpr bool is_csa_sign(char letter) { return letter == '+' || letter == '-'; }
constexpr Color color_of_sign(char sign) { return sign == '+' ? kBlack : kWhite; }

constexpr PieceType csa_piece_type(std::string_view name) {
  const auto* found = std::ranges::find(kCsaPieces, name);
  return found == kCsaPieces.end() ? kNoPieceType : static_cast<PieceType>(found - kCsaPieces.begin());
}

constexpr Square csa_square(std::string_view digits) {
  const int file = digits[0] - '1';
  const int rank = digits[1] - '1';
  return on_board(file, rank) ? make_square(file, rank) : kNoSquare;
}

// A header's name in CSA and in KIF.
using CsaKey = std::pair<std::string_view, std::string_view>;
constexpr auto kCsaKeys = std::to_array<CsaKey>({{"SITE", "場所"},
                                                 {"START_TIME", "開始日時"},
                                                 {"END_TIME", "終了日時"},
                                                 {"TIME_LIMIT", "持ち時間"},
                                                 {"OPENING", "戦型"},
                                                 {"NOTE", "備考"}});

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
