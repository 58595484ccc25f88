#include "match/launch.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "io/cores.h"
#include "io/error.h"
#include "io/files.h"
#include "io/text.h"
#include "usi/messages.h"

namespace tokin::match {
namespace {

struct Preset {
  std::vector<usi::SetOption> options;
  std::string_view how_to_get;
};

std::string preset_name(const std::filesystem::path& program) {
  return boost::to_lower_copy(path_text(program.stem()));
}

// Both engines use their books and every core unless told otherwise, and gpsusi remembers its last options.
std::optional<Preset> preset_of(const std::filesystem::path& program, bool ponder) {
  const std::string name = preset_name(program);
  if (name == "gpsfish") {
    // By default it keeps over a minute in reserve, and so moves at once on a short clock.
    return Preset{{{"OwnBook", "false"},
                   {"Ponder", fmt::to_string(ponder)},
                   {"Threads", "1"},
                   {"Hash", "256"},
                   {"Emergency Base Time", "100"},
                   {"Emergency Move Time", "10"}},
                  "Get GPSFish from Team GPS (http://gps.tanaka.ecc.u-tokyo.ac.jp/gpsshogi/), then put it on the PATH "
                  "or give its path. Its sibling gpsusi is easier to get: 'sudo apt install gpsshogi'"};
  }
  if (name == "gpsusi") {
    // Its USI_Hash limits the whole process, not only the table.
    return Preset{{{"BookDepth", "0"}, {"Thread", "1"}, {"LimitDepth", "10"}, {"USI_Hash", "1024"}},
                  "On Debian and Ubuntu, 'sudo apt install gpsshogi' installs it"};
  }
  return std::nullopt;
}

Launch launch_of(const EngineSettings& settings, bool ponder) {
  Launch launch{.role = settings.role,
                .command = split_command(settings.command),
                .preset_options = {{"USI_Ponder", fmt::to_string(ponder)}}};
  Command& command = launch.command;
  const std::optional<Preset> preset = preset_of(command.program, ponder);
  if (!locate(command, settings.folder)) {
    throw Error("there is no program {}{}{}", in_quotes(path_text(command.program)), preset ? ". " : "",
                preset ? preset->how_to_get : "");
  }
  if (!std::filesystem::is_directory(command.folder)) throw Error("{} is not a folder", path_text(command.folder));

  if (preset) {
    launch.preset_options.insert(launch.preset_options.end(), preset->options.begin(), preset->options.end());
    launch.needs_warm_up = true;
  }
  for (const std::string& option : settings.options) launch.options.push_back(usi::parse_assignment(option));
  return launch;
}

}  // namespace

Launch plan_launch(const Settings& settings, int engine) {
  Launch launch = launch_of(settings.engines[engine], settings.ponder);
  launch.terms = {.limit = settings.engines[engine].limit,
                  .time_margin = settings.rules.time_margin,
                  .max_moves = settings.rules.max_moves};
  // Without pondering a game's two engines think in turn, so each may use all of that game's cores.
  const int thinkers = settings.concurrency * (settings.ponder ? 2 : 1);
  const int share = std::max(1, usable_cores() / thinkers);
  if (thinkers > 1 || share < cores_of_machine()) launch.terms.cores = share;
  return launch;
}

TimeControl playable_limit(const EngineSettings& engine, std::string_view byoyomi_flag) {
  TimeControl limit = engine.limit;
  if (preset_name(launch_of(engine, /*ponder=*/false).command.program) != "gpsusi") return limit;
  if (limit.increment != 0 || limit.nodes != 0) {
    throw Error("gpsusi knows neither increments nor nodes; give it {}", byoyomi_flag);
  }
  constexpr std::int64_t kShortestMove = 1000;
  if (limit.byoyomi != 0 && limit.byoyomi < kShortestMove) {
    spdlog::warn("gpsusi cannot keep to {} ms a move, so it gets {} ms", limit.byoyomi, kShortestMove);
    limit.byoyomi = kShortestMove;
  }
  return limit;
}

}  // namespace tokin::match
