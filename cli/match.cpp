#include "match/match.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/shipped_files.h"
#include "io/error.h"
#include "io/files.h"
#include "match/launch.h"

namespace tokin::cli {
namespace {

// The flags that limit a move: --byoyomi and the rest, or the same after --first- or --second-.
class LimitFlags {
 public:
  LimitFlags(CommandLine& line, const std::string& side) : line_(line), prefix_(side.empty() ? "" : side + "-") {
    const auto help = [&](const char* text) { return side.empty() ? text : fmt::format("For the {} engine.", side); };
    constexpr int kDay = 86'400'000;
    line.add(prefix_ + "byoyomi", byoyomi_, 0, kDay, help("Milliseconds a move; 1000 if no limit is given."));
    line.add(prefix_ + "time", time_, 0, kDay, help("Milliseconds for the whole game."));
    line.add(prefix_ + "increment", increment_, 0, kDay, help("Milliseconds added for each move."));
    line.add(prefix_ + "nodes", nodes_, 0, 2'000'000'000, help("Nodes a move."));
    line.add(prefix_ + "bare-go", bare_go_, help("Send 'go' alone, and leave the limit to the engine's options."));
  }

  bool any_given() const {
    return given("byoyomi") || given("increment") || given("time") || given("nodes") || bare_go_;
  }

  // One side's flags replace the common limit. But its --time alone keeps the common byoyomi or increment, and its
  // byoyomi or increment alone keeps the common --time.
  match::TimeControl over(const match::TimeControl& common) const {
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

 private:
  bool given(const char* flag) const { return line_.given(prefix_ + flag); }

  const CommandLine& line_;
  std::string prefix_;
  int byoyomi_ = 0;
  int time_ = 0;
  int increment_ = 0;
  int nodes_ = 0;
  bool bare_go_ = false;
};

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
  match::Settings settings;
  std::string folder;
  std::string openings;
  std::string sprt;
  double sprt_error = measure::Sprt().error_rate;
  CommandLine line("match --first CMD --second CMD --out FOLDER [--games N] [--byoyomi MS]",
                   "Plays two USI engines against each other, and saves the games and a report.\n"
                   "The same command resumes an interrupted match.");
  for (const int side : {0, 1}) add_engine_flags(line, match::kSideNames[side], settings.engines[side]);
  line.add_options()("out", po::value(&folder)->required()->value_name("FOLDER"), "Where the match is kept.");
  line.add("games", settings.games, 1, match::kMaxGames, "How many games; with --sprt the default is 20000.");
  line.add("concurrency", settings.concurrency, 1, 256, "How many games are played at once; they share the cores.");
  line.add("openings", openings, "A list of openings, or a .db, .ybb or .bin book; by default Tokin's list.");
  line.add("opening-plies", settings.opening_plies, 0, 1000, "Where each opening is cut.");
  line.add("seed", settings.seed, 0, INT32_MAX, "Chooses the openings and their order.");
  line.add_options()("sprt", po::value(&sprt)->value_name("ELO0,ELO1"), "Stop when the games decide between the two.")(
      "sprt-error", po::value(&sprt_error)->default_value(sprt_error, "0.05")->value_name("P"),
      "The chance of each wrong decision.");
  line.add_settings(settings.rules);
  LimitFlags common(line, "");
  std::array own = {LimitFlags(line, match::kSideNames[0]), LimitFlags(line, match::kSideNames[1])};
  if (!line.parse(arguments)) return;

  for (const int side : {0, 1}) {
    match::TimeControl& limit = settings.engines[side].limit = own[side].over(common.over({}));
    if (!common.any_given() && !own[side].any_given()) limit.byoyomi = 1000;
    limit = match::playable_limit(settings, side);
  }
  if (folder.empty()) throw Error("--out is empty");
  settings.folder = folder;
  settings.openings = openings_file(openings);
  if (line.given("sprt")) {
    settings.sprt = parse_sprt(sprt, sprt_error);
    if (!line.given("games")) settings.games = kGamesWithSprt;
  }

  catch_interrupts();
  const match::Standings standings = match::play_match(settings, was_interrupted);
  const int games = standings.scoreboard().total().games();
  if (games != 0) {
    const std::string report = path_text(settings.folder / match::kReportFile);
    Json result = standings.json();
    result["report"] = report;
    line.print(result, fmt::format("{}\nReport: {}\n", standings.text(), report));
  }
  if (games < settings.games && !standings.is_decided()) {
    throw Error("interrupted after {} of {} games; the same command resumes the match", games, settings.games);
  }
}

}  // namespace tokin::cli
