#include "csa/game_line.h"

#include <map>

#include "engine/formats/csa/csa.h"
#include "engine/rules/movegen.h"
#include "io/text.h"

namespace tokin::csa {

GameLine parse_game_line(const Position& position, std::string_view line) {
  using enum GameLine::Kind;
  static const std::map<std::string_view, Ending> kReasons = {
      {"#RESIGN", Ending::kResignation},       {"#TIME_UP", Ending::kTimeUp},
      {"#ILLEGAL_MOVE", Ending::kIllegalMove}, {"#ILLEGAL_ACTION", Ending::kIllegalMove},
      {"#SENNICHITE", Ending::kRepetition},    {"#OUTE_SENNICHITE", Ending::kPerpetualCheck},
      {"#JISHOGI", Ending::kDeclaration},      {"#MAX_MOVES", Ending::kMoveLimit},
      {"#ABNORMAL", Ending::kAbnormal}};
  if (const auto reason = kReasons.find(line); reason != kReasons.end()) {
    return {.kind = kReason, .ending = reason->second};
  }
  if (line == "#WIN") return {kWin};
  if (line == "#LOSE") return {kLoss};
  if (line == "#DRAW" || line == "#CENSORED") return {kDraw};
  if (line == "#CHUDAN") return {kSuspended};
  // The echo of %TORYO or %KACHI adds nothing to the reason that follows it.
  if (line.starts_with('%') || line.starts_with("##")) return {kRemark};

  const std::string_view text = line.substr(0, line.find(','));
  const std::optional<Move> move = parse_csa_move(position, text);
  if (!move || !is_legal(position, *move)) return {kStray};
  std::string_view time = line.substr(text.size());
  return {kMove, *move,
          consume(time, ",T") ? parse_integer<std::uint32_t>(time.substr(0, time.find(','))) : std::nullopt};
}

}  // namespace tokin::csa
