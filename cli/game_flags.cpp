#include "cli/game_flags.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/shipped_files.h"
#include "io/error.h"
#include "io/files.h"
#include "match/folder.h"

namespace tokin::cli {

LimitFlags::LimitFlags(CommandLine& line, const std::string& side)
    : line_(line), prefix_(side.empty() ? "" : side + "-") {
  const auto help = [&](const char* text) { return side.empty() ? text : fmt::format("For the {} engine.", side); };
  constexpr int kDay = 86'400'000;
  line.add(prefix_ + "byoyomi", byoyomi_, 0, kDay, help("Milliseconds a move; 1000 if no limit is given."));
  line.add(prefix_ + "time", time_, 0, kDay, help("Milliseconds for the whole game."));
  line.add(prefix_ + "increment", increment_, 0, kDay, help("Milliseconds added for each move."));
  line.add(prefix_ + "nodes", nodes_, 0, 2'000'000'000, help("Nodes a move."));
  line.add(prefix_ + "bare-go", bare_go_, help("Send 'go' alone, and leave the limit to the engine's options."));
}

match::TimeControl LimitFlags::limit_beside(const LimitFlags& common) const {
  return any_given() || common.any_given() ? over(common.over({})) : match::TimeControl{.byoyomi = 1000};
}

bool LimitFlags::any_given() const {
  return given("byoyomi") || given("increment") || given("time") || given("nodes") || bare_go_;
}

match::TimeControl LimitFlags::over(const match::TimeControl& common) const {
  if (!any_given()) return common;
  const bool has_pace = given("byoyomi") || given("increment");
  const bool has_clock = has_pace || given("time");
  match::TimeControl limit{time_, byoyomi_, increment_, nodes_};
  if (has_clock && !given("time")) limit.time = common.time;
  if (has_clock && !has_pace) std::tie(limit.byoyomi, limit.increment) = std::tie(common.byoyomi, common.increment);

  const bool has_limit = limit.has_clock() || limit.nodes != 0;
  if (byoyomi_ != 0 && increment_ != 0) throw Error("--{0}byoyomi and --{0}increment exclude each other", prefix_);
  if (bare_go_ && has_limit) throw Error("--{}bare-go excludes a clock and nodes", prefix_);
  if (!bare_go_ && !has_limit) {
    throw Error("--{0}byoyomi, --{0}time, --{0}increment and --{0}nodes are all 0; for no limit use --{0}bare-go",
                prefix_);
  }
  return limit;
}

void add_game_flags(CommandLine& line, match::Settings& settings, const std::string& games_help) {
  const auto set_folder = [&settings](const std::string& folder) {
    if (folder.empty()) throw Error("--out is empty");
    settings.folder = folder;
  };
  const auto set_openings = [&settings](const std::string& name) { settings.openings = openings_file(name); };
  line.add_options()("out", po::value<std::string>()->required()->value_name("FOLDER")->notifier(set_folder),
                     "Where the games and the report are kept.");
  line.add("games", settings.games, 1, match::kMaxGames, games_help);
  line.add("concurrency", settings.concurrency, 1, 256, "How many games are played at once; they share the cores.");
  line.add("ponder", settings.ponder, "Both sides think on the other's time, each with half of the game's cores.");
  line.add_options()("openings",
                     po::value<std::string>()->default_value("")->value_name("TEXT")->notifier(set_openings),
                     "A list of openings, or a .db, .ybb or .bin book; by default Tokin's list.");
  line.add("opening-plies", settings.opening_plies, 0, 1000, "Where each opening is cut.");
  line.add("seed", settings.seed, 0, INT32_MAX, "Chooses the openings and their order.");
  line.add_settings(settings.rules);
}

void print_with_report(const CommandLine& line, const match::Settings& settings, Json result, std::string_view text) {
  const std::string report = path_text(settings.folder / match::kReportFile);
  result["report"] = report;
  line.print(result, fmt::format("{}\nReport: {}\n", text, report));
}

}  // namespace tokin::cli
