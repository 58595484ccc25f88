#include "engine/formats/csa/csa_site_verdict.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tokin {
namespace {

using SiteResult = std::pair<std::string_view, Result>;
constexpr auto kSiteResults = std::to_array<SiteResult>(
    {{"SENTE_WIN", Result::kBlackWins}, {"GOTE_WIN", Result::kWhiteWins}, {"DRAW", Result::kDraw}});

using SiteCause = std::pair<std::string_view, Ending>;
constexpr auto kSiteCauses = std::to_array<SiteCause>({{"TORYO", Ending::kResignation},
                                                       {"RESIGN", Ending::kResignation},
                                                       {"CHECKMATE", Ending::kCheckmate},
                                                       {"TIMEOUT", Ending::kTimeUp},
                                                       {"TIME_UP", Ending::kTimeUp},
                                                       {"DISCONNECT", Ending::kAbnormal},
                                                       {"ILLEGAL_MOVE", Ending::kIllegalMove},
                                                       {"ENTERINGKING", Ending::kDeclaration},
                                                       {"JISHOGI", Ending::kDeclaration},
                                                       {"OUTE_SENNICHI", Ending::kPerpetualCheck},
                                                       {"OUTE_SENNICHITE", Ending::kPerpetualCheck},
                                                       {"SENNICHI", Ending::kRepetition},
                                                       {"SENNICHITE", Ending::kRepetition},
                                                       {"MAX_MOVES", Ending::kMoveLimit}});

}  // namespace

bool CsaSiteVerdict::is_word(std::string_view text) {
  const bool has_sign = consume(text, "#");
  if (text.empty() || text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") != std::string_view::npos) return false;
  return has_sign ||
         std::ranges::any_of(kSiteResults, [&](const SiteResult& word) { return text.starts_with(word.first); });
}

void CsaSiteVerdict::read(std::string_view text, GameBuilder& game) {
  consume(text, "#");
  for (const auto& [word, result] : kSiteResults) {
    if (consume(text, word)) result_ = result;
  }
  consume(text, "_");
  const auto* cause = std::ranges::find(kSiteCauses, text, &SiteCause::first);
  if (cause == kSiteCauses.end()) return game.end(std::nullopt);
  const Ending ending = cause->second;
  ending_ = ending;
  // Until a word names the winner. The rules decide a perpetual check, and only a % line claims a declaration.
  if (ending == Ending::kPerpetualCheck || ending == Ending::kDeclaration) return game.end(game.game().outcome());
  const bool is_draw = ending == Ending::kRepetition || ending == Ending::kMoveLimit;
  game.end(is_draw ? Outcome{Result::kDraw, ending} : game.mover_loses(ending));
}

std::optional<Outcome> CsaSiteVerdict::outcome(const GameBuilder& game) const {
  if (!result_) return std::nullopt;
  const std::optional<Outcome>& earlier = game.record.outcome;
  if (earlier && (game.has_foul() || (!ending_ && earlier->result == *result_))) return earlier;
  const bool is_impasse = *result_ == Result::kDraw && ending_ == Ending::kDeclaration;
  return Outcome{*result_, is_impasse ? Ending::kMoveLimit : ending_.value_or(Ending::kUnknown)};
}

}  // namespace tokin
