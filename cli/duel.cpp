#include "measure/duel.h"

#include <nlohmann/json.hpp>

#include "book/openings.h"
#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "cli/shipped_files.h"
#include "io/error.h"
#include "io/text.h"
#include "match/settings.h"
#include "measure/duel_summary.h"
#include "player/options.h"
#include "usi/messages.h"

namespace tokin::cli {
namespace {

// The common flags, changed by one side's own options.
player::Options options_of_side(const PoolOptions& common, std::span<const std::string> assignments) {
  player::Options options{.network = common.network(), .search = common.search()};
  std::vector<Setting> settings = settings_of(options.play);
  std::erase_if(settings, [](const Setting& setting) { return setting.name() != "Skill_Level"; });
  for (const Setting& setting : settings_of(options.network, options.search)) {
    // Both sides have the move limit of --max-moves.
    if (setting.name() != "Draw_Ply") settings.push_back(setting);
  }
  for (const std::string& assignment : assignments) {
    const usi::SetOption option = usi::parse_assignment(assignment);
    const std::optional<Setting> setting = find_setting(settings, option.name);
    if (!setting) throw Error("{} is not an option of a duel's network or search", in_quotes(option.name));
    setting->set(option.value.value_or(""));
  }
  return options;
}

void print_duel(const CommandLine& line, std::span<const measure::DuelGame> games,
                std::span<const nn::Settings> networks, double seconds) {
  const auto [total, strength, playouts] = measure::summarize(games);
  line.print({{"games", total.games()},
              {"wins", total.wins},
              {"draws", total.draws},
              {"losses", total.losses},
              {"elo", strength.elo},
              {"elo_low", strength.low},
              {"elo_high", strength.high},
              {"playouts_per_move", playouts},
              {"models", {path_text(model_file(networks.front())), path_text(model_file(networks.back()))}},
              {"seconds", seconds}},
             fmt::format("{} wins, {} draws and {} losses for the first, in {:.0f} s: {:+.0f} Elo, 95% from {:+.0f} to "
                         "{:+.0f}\nPlayouts a move: {:.1f} against {:.1f}\n",
                         total.wins, total.draws, total.losses, seconds, strength.elo, strength.low, strength.high,
                         playouts[0], playouts[1]));
}

}  // namespace

void run_duel(Arguments arguments) {
  CommandLine line(
      "duel [--first-option K=V]... [--second-option K=V]...",
      "Compares two networks or search settings at fixed playouts. It plays thousands of games at once in\n"
      "one process and keeps no records, which is many times faster than 'tokin match'. Each search has one\n"
      "leaf under way, unless --batch-growth makes it as wide as in play.");
  measure::DuelRules rules;
  std::array<std::vector<std::string>, 2> assignments;
  std::array<int, 2> own_playouts{};
  int playouts = 200;
  std::string openings_name;
  int seed = 1;
  line.add_settings(rules);
  line.add("playouts", playouts, 1, 100'000'000, "Playouts a move, before the search extension.");
  for (const int side : {0, 1}) {
    const std::string name = match::kSideNames[side];
    line.add_options()((name + "-option").c_str(), po::value(&assignments[side])->value_name("K=V"),
                       "A USI option of the network or the search, or Skill_Level; may be repeated.");
    line.add(name + "-playouts", own_playouts[side], 0, 100'000'000, "In place of --playouts, unless 0.");
  }
  line.add("openings", openings_name, "An opening list or book. Empty for the list that comes with Tokin.");
  line.add("seed", seed, 0, 2'000'000'000, "Chooses the openings.");
  PoolOptions common(line, {}, /*may_be_wide=*/true);
  if (!line.parse(arguments)) return;

  std::vector<nn::Settings> networks;
  std::array<measure::DuelPlayer, 2> players;
  for (const int side : {0, 1}) {
    const player::Options options = options_of_side(common, assignments[side]);
    if (networks.empty() || networks[0] != options.network) networks.push_back(options.network);
    players[side] = {options.search, own_playouts[side] > 0 ? own_playouts[side] : playouts,
                     static_cast<int>(networks.size()) - 1, options.play.skill_level};
  }
  const std::filesystem::path file = openings_file(openings_name);
  const std::size_t pairs = (rules.games + 1) / 2;
  const std::vector<Game> openings = book::shuffled_openings(file, pairs, seed);
  if (openings.size() < pairs) {
    throw Error("{} gives {} openings, enough for {} games; more would repeat them move for move", path_text(file),
                openings.size(), 2 * openings.size());
  }

  mcts::SearchPool& pool = common.open(networks);
  ProgressBar progress("Duel");
  catch_interrupts();
  const auto pairing_of = [&](int pair) { return measure::DuelPairing{openings[pair], players}; };
  const std::vector<measure::DuelGame> games = measure::play_duel(pool, rules, pairing_of, [&](int finished) {
    progress.update(static_cast<double>(finished) / rules.games, "{} games", finished);
    return !was_interrupted();
  });
  progress.clear();
  // Short games finish first, and are not typical.
  if (std::ssize(games) < rules.games) throw Error("interrupted after {} of {} games", games.size(), rules.games);
  print_duel(line, games, networks, progress.seconds());
}

}  // namespace tokin::cli
