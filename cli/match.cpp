#include "match/match.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/commands.h"
#include "cli/game_flags.h"
#include "cli/interrupts.h"
#include "io/encoding.h"
#include "io/error.h"
#include "match/launch.h"

namespace tokin::cli {
namespace {

void add_engine_flags(CommandLine& line, const std::string& side, match::EngineSettings& engine) {
  line.add_options()(side.c_str(), po::value(&engine.command)->required()->value_name("CMD"),
                     "A USI engine with its arguments. Known kinds are set up for a fair match.")(
      (side + "-option").c_str(), po::value(&engine.options)->value_name("K=V"), "A USI option; may be repeated.");
  line.add(side + "-name", engine.name, "Its name in the records, in place of its own.");
  line.add(side + "-folder", engine.folder, "The folder that it runs in, in place of its own.");
}

measure::Sprt parse_sprt(const std::string& bounds, double error_rate) {
  measure::Sprt sprt{.error_rate = error_rate};
  std::istringstream text(bounds);
  char comma = 0;
  const bool is_read = text >> sprt.elo0 >> comma >> sprt.elo1 && comma == ',' && !(text >> comma);
  if (!is_read || sprt.elo0 < -1000 || sprt.elo0 >= sprt.elo1 || sprt.elo1 > 1000) {
    throw Error("--sprt is '{}', but must be two rising Elo differences from -1000 to 1000, such as 0,10", bounds);
  }
  if (!(error_rate > 0 && error_rate < 0.5))
    throw Error("--sprt-error is {}, but must be between 0 and 0.5", error_rate);
  return sprt;
}

}  // namespace

void run_match(Arguments arguments) {
  constexpr int kGamesWithSprt = 20'000;
  match::Settings settings{.engines = {{.role = "the first engine"}, {.role = "the second engine"}}};
  std::string sprt;
  double sprt_error = measure::Sprt().error_rate;
  CommandLine line("match --first CMD --second CMD --out FOLDER [--games N] [--byoyomi MS]",
                   "Plays two USI engines against each other, and saves the games and a report.\n"
                   "The same command resumes an interrupted match.");
  for (const int side : {0, 1}) add_engine_flags(line, match::kSideNames[side], settings.engines[side]);
  add_game_flags(line, settings, "How many games; with --sprt the default is 20000.");
  line.add_options()("sprt", po::value(&sprt)->value_name("ELO0,ELO1"), "Stop when the games decide between the two.")(
      "sprt-error", po::value(&sprt_error)->default_value(sprt_error, "0.05")->value_name("P"),
      "The chance of each wrong decision.");
  LimitFlags common(line);
  std::array own = {LimitFlags(line, match::kSideNames[0]), LimitFlags(line, match::kSideNames[1])};
  if (!line.parse(arguments)) return;

  for (const int side : {0, 1}) {
    match::EngineSettings& engine = settings.engines[side];
    engine.name = to_utf8(engine.name);
    engine.limit = own[side].limit_beside(common);
    try {
      engine.limit = match::playable_limit(engine, fmt::format("--{}-byoyomi", match::kSideNames[side]));
    } catch (const Error& error) {
      throw Error("--{}: {}", match::kSideNames[side], error.what());
    }
  }
  if (line.given("sprt")) {
    settings.sprt = parse_sprt(sprt, sprt_error);
    if (!line.given("games")) settings.games = kGamesWithSprt;
  }

  catch_interrupts();
  const match::Standings standings = match::play_match(settings, was_interrupted);
  const int games = standings.games();
  if (games != 0) print_with_report(line, settings, standings.json(), standings.text());
  if (games < settings.games && !standings.is_decided()) {
    throw Error("interrupted after {} of {} games; the same command resumes the match", games, settings.games);
  }
}

}  // namespace tokin::cli
