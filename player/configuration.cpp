#include "player/configuration.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "io/error.h"
#include "io/text.h"
#include "player/model_settings.h"

namespace tokin::player {

Setting Configuration::setting_named(std::string_view name) {
  const std::optional<Setting> setting = find_setting(settings_of(options_), name);
  if (!setting) throw Error("there is no option {}", in_quotes(name));
  return *setting;
}

void Configuration::choose(std::string_view name, std::string_view value, std::string_view typed_name) {
  const Setting setting = setting_named(name);
  setting.set(value, typed_name);
  chosen_.insert(setting.name());
}

void Configuration::receive_from_gui(std::string_view name, std::string_view value) {
  const Setting setting = setting_named(name);
  const std::string before = setting.value();
  setting.set(value);
  if (setting.value() != before) chosen_.insert(setting.name());
}

void Configuration::read_model_settings(const Notify& notify) {
  model_ = options_.network.model;
  model_settings_ = player::read_model_settings(model_, notify);
  std::vector<std::string> applied;
  for (const auto& [name, value] : model_settings_) {
    if (!chosen_.contains(name)) applied.push_back(fmt::format("{}={}", name, value));
  }
  // Constants fitted for dlshogi apply too. In duels they did as well as the defaults in Tokin's own search, and worse
  // in a search made to resemble dlshogi's (docs/engine.md).
  if (!applied.empty())
    notify({Level::kInfo, fmt::format("{}.ini sets {} in Tokin's own search", model_, fmt::join(applied, ", "))});
}

Options Configuration::options() const {
  Options options = options_;
  if (model_settings_.empty()) return options;
  for (const Setting& setting : settings_of(options)) {
    const auto value = model_settings_.find(setting.name());
    if (value != model_settings_.end() && !chosen_.contains(setting.name())) setting.set(value->second);
  }
  return options;
}

std::vector<Setting> listed_settings(Options& options) {
  // An option that is not named here takes the place of the empty name, in the order of declaration.
  static constexpr auto kOrder = std::to_array<std::string_view>({"Skill_Level",
                                                                  "Opening_Style",
                                                                  "Threads",
                                                                  "USI_Hash",
                                                                  "USI_Ponder",
                                                                  "MultiPV",
                                                                  "OwnBook",
                                                                  "Book_File",
                                                                  "Random_Ply",
                                                                  "Resign_Threshold",
                                                                  "Byoyomi_Margin",
                                                                  "Time_Margin",
                                                                  "EnteringKingRule",
                                                                  "Draw_Ply",
                                                                  "Log_File",
                                                                  "",
                                                                  "DNN_Kernel",
                                                                  "DNN_Sums",
                                                                  "DNN_CPU_Instructions",
                                                                  "DNN_Architecture"});
  std::vector<Setting> settings = settings_of(options);
  std::ranges::stable_sort(settings, {}, [](const Setting& setting) {
    const auto place = std::ranges::find(kOrder, setting.name());
    return (place != kOrder.end() ? place : std::ranges::find(kOrder, "")) - kOrder.begin();
  });
  return settings;
}

}  // namespace tokin::player
