#include "match/standings.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace tokin::match {
namespace {

Json results_json(const measure::Results& results) {
  return {{"wins", results.wins}, {"draws", results.draws}, {"losses", results.losses}};
}

std::string results_row(std::string_view label, const measure::Results& results) {
  return fmt::format("{:<18}{:>7}{:>7}{:>7}\n", label, results.wins, results.draws, results.losses);
}

struct Pace {
  double milliseconds_per_move;
  double nodes_per_move;
  double nodes_per_second;
};

// A figure is 0 if nothing was measured.
Pace pace_of(const Effort& effort) {
  const auto ratio = [](double part, double whole) { return whole == 0 ? 0 : part / whole; };
  return {ratio(effort.milliseconds, effort.moves), ratio(effort.nodes, effort.counted_moves),
          1000 * ratio(effort.nodes, effort.counted_milliseconds)};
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

void Standings::add(const PlayedGame& game) {
  scoreboard_.add(game.index, game.points_of_first());
  endings_[game.ending].add(game.points_of_first());
  for (const Color color : {kBlack, kWhite}) {
    const int side = side_playing(color, game.index);
    efforts_[side].add(game.efforts[color]);
    time_due_[side] += settings_.engines[side].limit.time_due(game.efforts[color].moves);
    threads_[side] = std::max(threads_[side], game.load.threads[side]);
  }
  if (game.load.threads_at_once() > game.load.cores) {
    ++overloaded_games_;
    if (game.load.threads_at_once() > worst_load_.threads_at_once()) worst_load_ = game.load;
  }
}

std::vector<std::string> Standings::warnings() const {
  std::vector<std::string> sentences;
  for (const int side : {0, 1}) {
    const Effort& effort = efforts_[side];
    if (2 * effort.milliseconds >= time_due_[side] || effort.moves == 0) continue;
    sentences.push_back(
        fmt::format("The {} engine used far less than its time: {} ms a move, where its clock allowed {} ms. "
                    "Look for a book, a time reserve or another limit in its options.",
                    kSideNames[side], effort.milliseconds / effort.moves, time_due_[side] / effort.moves));
  }
  for (const int side : {0, 1}) {
    if (profiles_[side].games_before_upgrade == 0) continue;
    sentences.push_back(
        fmt::format("The {} engine was upgraded after {} game(s), so the result mixes two releases of Tokin. "
                    "To measure the present one alone, choose another --out.",
                    kSideNames[side], profiles_[side].games_before_upgrade));
  }
  if (overloaded_games_ != 0) {
    sentences.push_back(
        fmt::format("More threads ran than there are cores in {} of {} games: up to {} threads on {} core(s). "
                    "That weakens an engine on a clock; lower --concurrency or the engines' threads.",
                    overloaded_games_, scoreboard_.total().games(), worst_load_.threads_at_once(), worst_load_.cores));
  }
  return sentences;
}

std::string Standings::live_score() const {
  const measure::Results& total = scoreboard_.total();
  const measure::Strength strength = scoreboard_.strength();
  std::string line = fmt::format("+{} ={} -{}, Elo {:+.0f} [{:+.0f}, {:+.0f}]", total.wins, total.draws, total.losses,
                                 strength.elo, strength.low, strength.high);
  if (scoreboard_.sprt()) line += fmt::format(", LLR {:+.2f}", scoreboard_.sprt_state().ratio);
  return line;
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
  for (const std::string& warning : warnings()) text += fmt::format("Warning: {}\n", warning);

  text += fmt::format("\n{:<8}{:>10}{:>14}{:>14}{:>18}{:>9}  Limit\n", "Engine", "ms a move", "nodes a move", "nodes/s",
                      "longest overrun", "threads");
  for (const int side : {0, 1}) {
    const Pace pace = pace_of(efforts_[side]);
    text += fmt::format("{:<8}{:>10.0f}{:>14.0f}{:>14.0f}{:>15} ms{:>9}  {}\n", kSideNames[side],
                        pace.milliseconds_per_move, pace.nodes_per_move, pace.nodes_per_second,
                        efforts_[side].longest_overrun, threads_[side] == 0 ? "?" : std::to_string(threads_[side]),
                        settings_.engines[side].limit.describe());
  }
  return text;
}

Json Standings::json() const {
  const measure::Strength strength = scoreboard_.strength();
  Json object = results_json(scoreboard_.total());
  // An infinite bound is written as null.
  object.update({{"games", scoreboard_.total().games()},
                 {"elo", strength.elo},
                 {"elo_low", strength.low},
                 {"elo_high", strength.high},
                 {"superiority", strength.superiority},
                 {"warnings", warnings()},
                 {"as_black", results_json(scoreboard_.as(kBlack))},
                 {"as_white", results_json(scoreboard_.as(kWhite))},
                 {"pairs", scoreboard_.pairs()},
                 {"endings", Json::object()}});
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
    const Pace pace = pace_of(efforts_[side]);
    object[kSideNames[side]] = {{"name", profiles_[side].name},
                                {"limit", settings_.engines[side].limit.describe()},
                                {"threads", threads_[side] == 0 ? Json() : Json(threads_[side])},
                                {"moves", efforts_[side].moves},
                                {"ms_per_move", pace.milliseconds_per_move},
                                {"nodes_per_move", pace.nodes_per_move},
                                {"nodes_per_second", pace.nodes_per_second},
                                {"longest_overrun_ms", efforts_[side].longest_overrun}};
  }
  return object;
}

}  // namespace tokin::match
