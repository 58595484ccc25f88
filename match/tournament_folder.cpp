#include "match/tournament_folder.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "io/files.h"
#include "io/text.h"

namespace tokin::match {
namespace {

std::string flag_for_condition(const std::string& engine, const std::string& name) {
  if (name == "command") return fmt::format("--engine {} as", engine);
  if (name == "option" || name == "folder") return fmt::format("--{} for {}", name, engine);
  return fmt::format("--{} for {} at", name, engine);
}

}  // namespace

TournamentFolder::TournamentFolder(const Settings& settings)
    : Folder(settings, "tournament"), numbers_(settings.engines.size()) {
  const std::map<int, int> games = count_games();
  resume(!games.empty(), [&](const Json& stored) { restore(stored, games); });
  for (int& number : numbers_) {
    if (number != 0) continue;
    entries_.push_back(Json::object());
    number = static_cast<int>(entries_.size());
  }
}

std::map<int, int> TournamentFolder::count_games() const {
  std::map<int, int> games;
  for (const auto& entry : std::filesystem::directory_iterator(settings().folder / "games")) {
    const std::string name = path_text(entry.path().filename());
    const int first = parse_integer<int>(name.substr(0, name.find('-'))).value_or(0);
    const int second = parse_integer<int>(name.substr(name.find('-') + 1)).value_or(0);
    const int count = first >= 1 && first < second ? static_cast<int>(games_in(entry.path()).size()) : 0;
    if (count == 0) continue;
    for (const int number : {first, second}) games[number] += count;
  }
  return games;
}

void TournamentFolder::restore(const Json& stored, std::map<int, int> games) {
  check_conditions(stored.at("conditions"), common_conditions(settings()),
                   [](const auto& name) { return "--" + name; });
  entries_ = stored.at("engines").get<Json::array_t>();
  if (const int last = games.rbegin()->first; last > std::ssize(entries_)) {
    throw Error(
        "{} has games of engine number {}, which its tournament.json lacks; remove them, or choose another --out",
        path_text(settings().folder), last);
  }
  const std::vector<EngineSettings>& engines = settings().engines;
  for (int number = 1; number <= std::ssize(entries_); ++number) {
    const Json& entry = entries_[number - 1];
    const std::string name = entry.at("name");
    const int engine = static_cast<int>(std::ranges::find(engines, name, &EngineSettings::name) - engines.begin());
    if (engine < std::ssize(engines)) numbers_[engine] = number;
    // Until it has played, its command and options may be corrected.
    if (games[number] == 0) continue;
    if (engine == std::ssize(engines)) {
      spdlog::warn("no --engine is named {}, so its {} game(s) stay in the folder but are left out of the result",
                   in_quotes(name), games[number]);
      continue;
    }
    check_conditions(entry.at("conditions"), engine_conditions(engines[engine]),
                     [&](const std::string& condition) { return flag_for_condition(name, condition); });
    restore_profile(engine, entry, games[number]);
  }
}

Pair TournamentFolder::pair_of(int one, int other) const {
  return numbers_[one] < numbers_[other] ? Pair{one, other} : Pair{other, one};
}

std::filesystem::path TournamentFolder::games_folder(Pair pair) const {
  return settings().folder / "games" / fmt::format("{}-{}", numbers_[pair[0]], numbers_[pair[1]]);
}

Json TournamentFolder::note() const {
  Json entries = entries_;
  for (int engine = 0; engine < std::ssize(numbers_); ++engine) {
    Json& entry = entries[numbers_[engine] - 1] = profile_json(engine);
    entry["conditions"] = engine_conditions(settings().engines[engine]);
  }
  return {{"conditions", common_conditions(settings())}, {"engines", std::move(entries)}};
}

}  // namespace tokin::match
