#include "match/standings.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace tokin::match {
namespace {

std::string results_row(std::string_view label, const measure::Results& results) {
  return fmt::format("{:<18}{:>7}{:>7}{:>7}\n", label, results.wins, results.draws, results.losses);
}

std::string sprt_text(const measure::Sprt& sprt, const measure::SprtState& state) {
  std::string verdict = "undecided";
  if (state.decision != measure::SprtState::Decision::kNone) {
    verdict = fmt::format("{} Elo is accepted",
                          state.decision == measure::SprtState::Decision::kElo1 ? sprt.elo1 : sprt.elo0);
  }
  return fmt::format("SPRT of {} against {} Elo: log-likelihood ratio {:+.2f}, bounds +-{:.2f}; {}\n", sprt.elo1,
                     sprt.elo0, state.ratio, sprt.bound(), verdict);
}

}  // namespace

Json results_json(const measure::Results& results) {
  return {{"wins", results.wins}, {"draws", results.draws}, {"losses", results.losses}};
}

Json score_json(const measure::Scoreboard& scoreboard) {
  const measure::Strength strength = scoreboard.strength();
  Json object = results_json(scoreboard.total());
  // An infinite bound is written as null.
  object.update({{"games", scoreboard.total().games()},
                 {"elo", strength.elo},
                 {"elo_low", strength.low},
                 {"elo_high", strength.high},
                 {"superiority", strength.superiority},
                 {"as_black", results_json(scoreboard.as(kBlack))},
                 {"as_white", results_json(scoreboard.as(kWhite))},
                 {"pairs", scoreboard.pairs()}});
  return object;
}

std::string score_line(const measure::Scoreboard& scoreboard) {
  const measure::Results& total = scoreboard.total();
  const measure::Strength strength = scoreboard.strength();
  std::string line = fmt::format("+{} ={} -{}, Elo {:+.0f} [{:+.0f}, {:+.0f}]", total.wins, total.draws, total.losses,
                                 strength.elo, strength.low, strength.high);
  if (scoreboard.sprt()) line += fmt::format(", LLR {:+.2f}", scoreboard.sprt_state().ratio);
  return line;
}

std::string verdict_line(const PlayedGame& game) {
  const float points = game.points_of_first();
  return fmt::format("game {} {} as {}: {}", game.index + 1,
                     points == 1   ? "won"
                     : points == 0 ? "lost"
                                   : "drawn",
                     color_name(measure::color_of_first(game.index)), game.reason);
}

void Standings::add(const PlayedGame& game) {
  scoreboard_.add(game.index, game.points_of_first());
  endings_[game.ending].add(game.points_of_first());
  usage_.add(game);
}

std::string Standings::text() const {
  const measure::Results& total = scoreboard_.total();
  const measure::Strength strength = scoreboard_.strength();
  std::string text = fmt::format("{} against {}: {} of {} points\n\n", profiles_[0].name, profiles_[1].name,
                                 total.points(), total.games());
  text += fmt::format("{:<18}{:>7}{:>7}{:>7}\n", "First engine", "wins", "draws", "losses");
  text += results_row("all games", total) + results_row("as Black", scoreboard_.as(kBlack)) +
          results_row("as White", scoreboard_.as(kWhite));
  for (const auto& [ending, results] : endings_) text += results_row("  " + ending, results);
  text += fmt::format("\nElo {:+.1f}, 95% interval [{:+.1f}, {:+.1f}]; probability of superiority {:.1f}%\n",
                      strength.elo, strength.low, strength.high, 100 * strength.superiority);
  if (const auto& sprt = scoreboard_.sprt()) text += sprt_text(*sprt, scoreboard_.sprt_state());
  return text + warnings_text(usage_.warnings(profiles_)) + '\n' + usage_.table({kSideNames[0], kSideNames[1]});
}

Json Standings::json() const {
  Json object = score_json(scoreboard_);
  object.update({{"warnings", usage_.warnings(profiles_)}, {"endings", Json::object()}});
  for (const auto& [ending, results] : endings_) object["endings"][ending] = results_json(results);
  if (const auto& sprt = scoreboard_.sprt()) {
    constexpr std::array kDecisions = {"none", "elo0", "elo1"};
    object["sprt"] = {{"elo0", sprt->elo0},
                      {"elo1", sprt->elo1},
                      {"llr", scoreboard_.sprt_state().ratio},
                      {"bound", sprt->bound()},
                      {"decision", kDecisions[static_cast<int>(scoreboard_.sprt_state().decision)]}};
  }
  for (const int side : {0, 1}) {
    object[kSideNames[side]] = {{"name", profiles_[side].name}};
    object[kSideNames[side]].update(usage_.json(side));
  }
  return object;
}

}  // namespace tokin::match
