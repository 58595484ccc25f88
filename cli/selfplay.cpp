#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "book/openings.h"
#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/job_conditions.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "engine/formats/record_format.h"
#include "io/error.h"
#include "match/teacher_job.h"
#include "mcts/short_search.h"
#include "selfplay/generator.h"
#include "selfplay/shard.h"

namespace tokin::cli {
namespace {

void print_selfplay_result(const CommandLine& line, const selfplay::Job& job, const std::string& out) {
  const selfplay::Tally tally = job.tally();
  const auto percent = [](std::int64_t part, std::int64_t whole) {
    return 100.0 * static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(1, whole));
  };
  const double rate = static_cast<double>(job.positions_made()) / job.seconds();
  Json object;
  selfplay::Tally::each([&](const char* name, auto member) { object[name] = tally.*member; });
  object["extended_share"] = percent(tally.extended_moves, tally.positions) / 100;
  object["seconds"] = job.seconds();
  object["positions_per_second"] = rate;
  line.print(object, fmt::format("{} has {} games with {} positions; this run made {:.0f} a second.\n"
                                 "Black won {:.1f}% and White {:.1f}%. {:.1f}% of the searches were extended.\n"
                                 "{} games were resigned; of {} that went on instead, {} were not lost.\n",
                                 out, tally.games, tally.positions, rate, percent(tally.black_wins, tally.games),
                                 percent(tally.white_wins, tally.games), percent(tally.extended_moves, tally.positions),
                                 tally.resignations, tally.checked_resignations, tally.false_resignations));
}

}  // namespace

void run_selfplay(Arguments arguments) {
  constexpr int kLargest = std::numeric_limits<int>::max();
  constexpr std::size_t kLinesFromABook = 10'000;
  CommandLine line(
      "selfplay --games N --out FILE",
      "Plays games for training, and writes them as hcpe3. The same command continues an interrupted job,\n"
      "and a higher limit extends a finished one.");
  std::string out;
  std::string openings;
  std::string shard_text = "0/1";
  int games = 0;
  int positions = 0;
  int seconds = 0;
  int opening_plies = book::kDefaultOpeningPlies;
  match::Teacher teacher;
  selfplay::Settings settings;
  line.add_options()("out", po::value(&out)->required()->value_name("FILE"),
                     "NAME.hcpe3, or NAME.hcpe3.zst, .xz, .gz.");
  line.add("games", games, 0, kLargest, "Stop when the file has this many games.");
  line.add("positions", positions, 0, kLargest, "Stop when the file has at least this many positions.");
  line.add("seconds", seconds, 0, kLargest, "Stop this run within this time.");
  line.add("shard", shard_text, "I/N: make the Ith of N parts of the games or positions, with seeds of its own.");
  line.add("openings", openings, "An opening list or a book. Empty starts from the even position.");
  line.add("opening-plies", opening_plies, 0, 10'000, "Cut the openings after this many moves.");
  add_teacher_flags(line, teacher, "Let this USI engine play instead, --playouts nodes a move, in --threads copies.");
  line.add_settings(settings);
  PoolOptions options(line, mcts::kShortSearch);
  if (!line.parse(arguments)) return;
  if (games == 0 && positions == 0 && seconds == 0) throw Error("give a limit: --games, --positions or --seconds");
  const bool has_teacher = !teacher.command.empty();
  if (settings.playouts == 0 && (has_teacher || settings.gumbel))
    throw Error("--playouts 0 does not work with {}", has_teacher ? "--teacher" : "--gumbel");
  // A teacher has no noise: it would replay the game that it restarts, and needs random moves to vary its openings.
  if (has_teacher && settings.restart_share > 0) throw Error("--restart-share does not work with --teacher");
  if (has_teacher && !line.given("random-plies")) settings.random_plies = openings.empty() ? 4 : 1;
  teacher.nodes = settings.playouts;
  teacher.processes = options.threads();
  const auto shard = selfplay::Shard::parse(shard_text);
  if (record_format_of_file(out) != RecordFormat::kHcpe3)
    throw Error("{} should end in .hcpe3, and then optionally in .zst, .xz or .gz", out);

  std::vector<Game> lines;
  if (!openings.empty()) lines = book::load_openings(openings, kLinesFromABook, settings.seed, opening_plies);
  mcts::Settings search = options.search();
  selfplay::JobFile::Conditions conditions = conditions_of("selfplay", settings_of(settings, search));
  conditions.merge(conditions_of_source(teacher, options.network(), shard));
  conditions.insert({{"--opening-plies", std::to_string(opening_plies)}, {"--openings", file_name_of(openings)}});
  const std::string set_up = "the teacher's set-up";
  if (has_teacher) conditions[set_up] = "match";
  std::vector<Setting> changing = settings_of(search);
  for (const char* name : {"Resign_Handicaps", "Policy_Power", "Odds_Power", "Visits_Power"})
    changing.push_back(*find_setting(settings_of(settings), name));
  nn::Settings network = options.network();
  selfplay::JobFile file = open_job(line, out, conditions, changing, network, {set_up});
  if (has_teacher) teacher.has_match_set_up = file.conditions().at(set_up) == "match";

  mcts::SearchPool* const pool = has_teacher ? nullptr : &options.open(std::array{network});
  const int games_per_append = has_teacher ? 1 : selfplay::games_per_append(options.evaluator().attributes());
  selfplay::Job job(settings, std::move(lines), shard.index,
                    {shard.part_of(games), shard.part_of(positions), 1.0 * seconds}, &file, games_per_append);
  ProgressBar progress("Self-play");
  const auto keep_going = [&] {
    const selfplay::Tally tally = job.tally();
    progress.update(job.fraction(), "{} games, {} positions, {:.0f}/s", tally.games, tally.positions,
                    static_cast<double>(job.positions_made()) / job.seconds());
    return !was_interrupted();
  };
  catch_interrupts();
  try {
    if (has_teacher) {
      match::generate_with_teacher(teacher, job, keep_going);
    } else {
      selfplay::generate(*pool, job, search, keep_going);
    }
  } catch (...) {
    job.flush();
    throw;
  }
  job.flush();
  progress.clear();
  if (job.tally().games == 0) throw Error("no game was finished in {:.0f} s, so nothing was written", job.seconds());
  if (const std::int64_t dropped = job.games_under_way(); dropped > 0)
    spdlog::warn("{} unfinished games were dropped", dropped);
  print_selfplay_result(line, job, out);
  if (was_interrupted() && !job.is_complete()) throw Error("interrupted; the same command continues the job");
}

}  // namespace tokin::cli
