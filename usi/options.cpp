#include "usi/options.h"

#include "player/configuration.h"

namespace tokin::usi {
namespace {

Option option_of(const Setting& setting) {
  const std::string& name = setting.name();
  switch (setting.kind()) {
    case Setting::Kind::kNumber:
      return {name, "spin", setting.value(), setting.min(), setting.max()};
    case Setting::Kind::kCheck:
      return {name, "check", setting.value()};
    case Setting::Kind::kChoice:
      return {name, "combo", setting.value(), {}, {}, {setting.choices().begin(), setting.choices().end()}};
    case Setting::Kind::kFile:
      return {name, "filename", setting.value()};
    case Setting::Kind::kText:
      break;
  }
  return {name, "string", setting.value()};
}

}  // namespace

std::vector<DescribedOption> describe(player::Options options) {
  std::vector<DescribedOption> all;
  for (const Setting& setting : player::listed_settings(options)) all.push_back({option_of(setting), setting.help()});
  return all;
}

player::Options options_with(player::Options options, std::span<const std::string> assignments, const Notify& notify) {
  player::Configuration configuration(std::move(options));
  for (const std::string& assignment : assignments) {
    const SetOption setting = parse_assignment(assignment);
    configuration.choose(setting.name, setting.value.value_or(""));
  }
  configuration.read_model_settings(notify);
  return configuration.options();
}

}  // namespace tokin::usi
