#include "engine/formats/overrule.h"

#include <fmt/format.h>

#include "engine/formats/ending_names.h"
#include "engine/rules/declaration.h"

namespace tokin {
namespace {

std::string_view result_words(Result result) {
  return result == Result::kDraw ? "a draw" : result == Result::kBlackWins ? "a win for Black" : "a win for White";
}

}  // namespace

std::optional<std::string> overrule_result(std::optional<Outcome>& outcome, const Game& game) {
  const std::optional<Outcome> ruled = game.outcome();
  if (!ruled || (outcome && outcome->result == ruled->result)) return std::nullopt;
  const std::string_view stated = outcome ? result_words(outcome->result) : "no result";
  outcome = ruled;
  return fmt::format("the record gives {}, but by the rules it is {} ({})", stated, result_words(ruled->result),
                     ending_name(ruled->ending));
}

std::optional<std::string> overrule_declaration(std::optional<Outcome>& outcome, const Position& position) {
  const Color mover = position.mover();
  if (outcome != Outcome{win_for(mover), Ending::kDeclaration} || can_declare_win(position)) return std::nullopt;
  outcome = {win_for(opponent(mover)), Ending::kIllegalMove};
  return fmt::format("the position does not allow {}'s declaration, so by the rules it is {}", color_name(mover),
                     result_words(win_for(opponent(mover))));
}

std::optional<std::string> overlooked_repetition(const Game& game) {
  const auto is_repeated = [&](int ply) {
    return game.history().repetition_at(ply).occurrences >= Repetition::kEndsGame;
  };
  const auto plies = static_cast<int>(game.moves().size());
  if (is_repeated(plies)) return std::nullopt;
  for (int ply = 0; ply < plies; ++ply) {
    if (is_repeated(ply)) return fmt::format("play goes on after move {}, at which a repetition ended the game", ply);
  }
  return std::nullopt;
}

}  // namespace tokin
