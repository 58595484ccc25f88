#include "match/match_folder.h"

#include <nlohmann/json.hpp>

namespace tokin::match {
namespace {

Json match_conditions(const Settings& settings) {
  Json conditions;
  for (const int side : {0, 1}) {
    const Json own = engine_conditions(settings.engines[side]);
    for (const auto& item : own.items()) {
      conditions[kSideNames[side] + (item.key() == "command" ? "" : '-' + item.key())] = item.value();
    }
  }
  conditions.update(common_conditions(settings));
  return conditions;
}

}  // namespace

MatchFolder::MatchFolder(const Settings& settings) : Folder(settings, "match") {
  const int games = static_cast<int>(saved_games(kMatchPair).size());
  resume(games != 0, [&](const Json& stored) {
    check_conditions(stored.at("conditions"), match_conditions(settings), [](const auto& name) { return "--" + name; });
    for (const int side : {0, 1}) restore_profile(side, stored.at(kSideNames[side]), games);
  });
}

Json MatchFolder::note() const {
  return {
      {"conditions", match_conditions(settings())}, {kSideNames[0], profile_json(0)}, {kSideNames[1], profile_json(1)}};
}

}  // namespace tokin::match
