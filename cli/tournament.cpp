#include "match/tournament.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/game_flags.h"
#include "cli/interrupts.h"
#include "io/encoding.h"
#include "io/error.h"
#include "io/text.h"
#include "match/launch.h"

namespace tokin::cli {
namespace {

using Engines = std::vector<match::EngineSettings>;

Engines parse_engines(const std::vector<std::string>& texts) {
  if (texts.size() < 2 || texts.size() > match::kMaxTournamentEngines) {
    throw Error("a tournament needs from 2 to {} of --engine NAME=CMD, not {}; to add one, name the others too",
                match::kMaxTournamentEngines, texts.size());
  }
  Engines engines;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    const std::string name = to_utf8(trimmed(std::string_view(text).substr(0, equals)));
    if (equals == std::string::npos || name.empty()) throw Error("--engine {} is not NAME=CMD", in_quotes(text));
    if (name.find(':') != std::string::npos || name != without_control_codes(on_one_line(name))) {
      throw Error("--engine: the name {} has a colon or a control code", in_quotes(name));
    }
    if (std::ranges::count(engines, name, &match::EngineSettings::name) != 0) {
      throw Error("--engine: two engines are named {}", in_quotes(name));
    }
    engines.push_back({.role = "the engine " + name, .command = text.substr(equals + 1), .name = name});
  }
  return engines;
}

// What follows NAME: in each of a flag's texts, by engine.
std::vector<std::vector<std::string>> by_engine(const Engines& engines, std::string_view flag,
                                                const std::vector<std::string>& texts) {
  std::vector<std::vector<std::string>> values(engines.size());
  for (const std::string& text : texts) {
    const std::size_t colon = text.find(':');
    const std::string name = to_utf8(trimmed(std::string_view(text).substr(0, colon)));
    const auto engine = std::ranges::find(engines, name, &match::EngineSettings::name);
    if (colon == std::string::npos || engine == engines.end()) {
      throw Error("--{} {} does not begin with the name of an --engine and a colon", flag, in_quotes(text));
    }
    values[engine - engines.begin()].push_back(text.substr(colon + 1));
  }
  return values;
}

// Each text is a limit's flag without its dashes.
match::TimeControl parse_own_limit(std::vector<std::string> texts, const LimitFlags& common) {
  constexpr std::array<std::string_view, 5> kKinds = {"byoyomi", "time", "increment", "nodes", "bare-go"};
  for (std::string& text : texts) {
    const std::size_t length = std::min(text.find('='), text.size());
    text.replace(0, length, "--" + CommandLine::choose("limit", text.substr(0, length), kKinds));
  }
  CommandLine line("", "");
  LimitFlags own(line);
  line.parse(texts);
  return own.limit_beside(common);
}

}  // namespace

void run_tournament(Arguments arguments) {
  match::Settings settings;
  std::vector<std::string> engines;
  std::vector<std::string> options;
  std::vector<std::string> limits;
  std::vector<std::string> folders;
  CommandLine line("tournament --engine NAME=CMD --engine NAME=CMD... --out FOLDER [--games N] [--byoyomi MS]",
                   "Plays USI engines against each other, rates them together, and saves the games and a report.\n"
                   "The same command resumes a tournament; with one more --engine, it plays only that engine's games.");
  line.add_options()("engine", po::value(&engines)->required()->value_name("NAME=CMD"),
                     "A USI engine with its arguments; one flag for each.")(
      "option", po::value(&options)->value_name("NAME:K=V"), "A USI option for that engine; may be repeated.")(
      "limit", po::value(&limits)->value_name("NAME:K=V"), "Its own limit, such as A:nodes=800; may be repeated.")(
      "folder", po::value(&folders)->value_name("NAME:FOLDER"), "The folder that it runs in, in place of its own.");
  line.add("gauntlet", settings.gauntlet, "The first engine plays all the others, which do not play each other.");
  add_game_flags(line, settings, "How many games each pair of engines plays.");
  LimitFlags common(line);
  if (!line.parse(arguments)) return;

  settings.engines = parse_engines(engines);
  const auto own_options = by_engine(settings.engines, "option", options);
  const auto own_limits = by_engine(settings.engines, "limit", limits);
  const auto own_folders = by_engine(settings.engines, "folder", folders);
  // A fault in the common limit is no engine's.
  common.limit_beside(common);
  for (std::size_t index = 0; index < settings.engines.size(); ++index) {
    match::EngineSettings& engine = settings.engines[index];
    try {
      engine.options = own_options[index];
      if (!own_folders[index].empty()) engine.folder = own_folders[index].back();
      engine.limit = parse_own_limit(own_limits[index], common);
      engine.limit = match::playable_limit(engine, fmt::format("--limit {}:byoyomi=1000", engine.name));
    } catch (const std::exception& error) {
      throw Error("--engine {}: {}", engine.name, error.what());
    }
  }

  catch_interrupts();
  const match::CrossTable table = match::play_tournament(settings, was_interrupted);
  if (table.games() != 0) print_with_report(line, settings, table.json(), table.text());
  if (table.games() < table.expected_games()) {
    throw Error("interrupted after {} of {} games; the same command resumes the tournament", table.games(),
                table.expected_games());
  }
}

}  // namespace tokin::cli
