#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "book/openings.h"
#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "cli/shipped_files.h"
#include "measure/tuner.h"

namespace tokin::cli {

void run_tune(Arguments arguments) {
  CommandLine line("tune",
                   "Finds the search settings that suit a network. Players with random settings play each other, and\n"
                   "a quadratic fit of their results gives the best settings and their gain over the present ones.");
  measure::Tuning tuning;
  std::vector<std::string> ranges = {"C_init=40..200", "C_init_root=40..200", "C_fpu_reduction=0..50",
                                     "Softmax_Temperature=100..280"};
  std::string openings;
  int seconds = 0;
  line.add_options()(
      "vary", po::value(&ranges)->value_name("NAME=LOW..HIGH"),
      fmt::format("A setting to tune; repeat it for more. By default: {}.", fmt::join(ranges, " ")).c_str());
  line.add_settings(tuning.rules);
  line.add("seconds", seconds, 0, 2'000'000'000,
           "Then, or at Ctrl-C, fit the games that are finished. 0 for no limit.");
  line.add("playouts", tuning.playouts, 1, 100'000'000, "Playouts a move.");
  line.add("openings", openings, "An opening list or book. Empty for the list that comes with Tokin.");
  line.add("seed", tuning.seed, 0, 2'000'000'000, "Chooses the players and their openings.");
  PoolOptions options(line, {}, /*may_be_wide=*/true);
  if (!line.parse(arguments)) return;

  for (const std::string& range : ranges) tuning.ranges.push_back(measure::TuningRange::parse(range));
  tuning.settings = options.search();
  tuning.openings = book::shuffled_openings(openings_file(openings), tuning.rules.games, tuning.seed);
  mcts::SearchPool& pool = options.open();
  ProgressBar progress("Tuning");
  catch_interrupts();
  const std::vector<measure::Trial> trials = measure::play_trials(pool, tuning, [&](int games) {
    const double time_used = seconds > 0 ? progress.seconds() / seconds : 0;
    progress.update(std::max(time_used, static_cast<double>(games) / tuning.rules.games), "{} games", games);
    return time_used < 1 && !was_interrupted();
  });
  progress.clear();

  const measure::TuningResult result = measure::fit_trials(tuning, trials);
  const auto [elo, margin] = result.gain;
  std::string text = fmt::format("{} games at {} playouts in {:.0f} s\n{:<24}{:>8}   Elo when it alone changes\n",
                                 trials.size(), tuning.playouts, progress.seconds(), "setting", "best");
  Json settings = Json::object();
  for (const measure::TunedSetting& setting : result.settings) {
    settings[setting.name] = setting.best;
    text += fmt::format("{:<24}{:>8}", setting.name, setting.best);
    for (const auto& [value, change] : setting.alternatives)
      text += fmt::format("   {}: {:+.0f} +- {:.0f}", value, change.elo, change.margin);
    text += '\n';
  }
  text += fmt::format("The fit puts them {:+.0f} +- {:.0f} Elo from the present settings. Confirm that with a match.\n",
                      elo, margin);
  line.print({{"games", trials.size()}, {"best", settings}, {"elo", elo}, {"elo_margin", margin}}, text);
}

}  // namespace tokin::cli
