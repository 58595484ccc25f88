#include "match/engine_process.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "io/encoding.h"
#include "io/files.h"
#include "io/settings.h"
#include "io/text.h"

namespace tokin::match {
namespace {

// Empty if the engine should take the value.
std::string doubt_about(const usi::SetOption& setting, const usi::Option* declared) {
  if (declared == nullptr) {
    // Every engine takes these two.
    const bool is_standard = setting.name == "USI_Hash" || setting.name == "USI_Ponder";
    return is_standard ? "" : fmt::format("declares no option {}", in_quotes(setting.name));
  }
  const std::string value = setting.value.value_or("");
  const auto number = parse_integer<std::int64_t>(value);
  if (declared->type == "spin" && declared->min && declared->max &&
      (number < declared->min || number > declared->max)) {
    return fmt::format("takes {} from {} to {}, not {}", setting.name, *declared->min, *declared->max,
                       in_quotes(value));
  }
  if (declared->type == "check" && !parse_check_value(value)) {
    return fmt::format("takes true or false for {}, not {}", setting.name, in_quotes(value));
  }
  const auto is_chosen = [&](const std::string& choice) { return boost::iequals(choice, value); };
  if (declared->type == "combo" && std::ranges::none_of(declared->choices, is_chosen)) {
    return fmt::format("offers no {} for {}", in_quotes(value), setting.name);
  }
  return "";
}

bool has_option(std::span<const usi::SetOption> settings, std::string_view name) {
  return std::ranges::any_of(settings, [&](const usi::SetOption& each) { return boost::iequals(each.name, name); });
}

}  // namespace

EngineProcess::EngineProcess(Launch launch, std::chrono::milliseconds timeout, std::stop_token stop)
    : launch_(std::move(launch)), timeout_(timeout), stop_(std::move(stop)) {}

void EngineProcess::prepare() {
  try {
    if (client_) return client_->new_game();
  } catch (const PeerFailure& failure) {
    spdlog::warn("between games, {} {}; starting it again", launch_.role, failure.what());
    kill();
  }
  try {
    start();
  } catch (const PeerFailure& failure) {
    throw Error("{} {}", launch_.role, failure.what());
  }
}

void EngineProcess::start() {
  client_ = std::make_unique<usi::Client>(launch_.command, launch_.role, timeout_, stop_);
  profile_ = {to_utf8(client_->name().empty() ? path_text(launch_.command.program.stem()) : client_->name())};
  profile_.id = profile_.name;
  for (const usi::Option& option : client_->options()) {
    if (option.type != "button") profile_.options[to_utf8(option.name)] = to_utf8(option.default_value);
  }
  std::vector<usi::SetOption> standard = standard_options();
  if (launch_.earlier_options) keep_earlier_options(standard, *launch_.earlier_options);
  for (const usi::SetOption& setting : standard) set_option(setting);
  for (const usi::SetOption& setting : launch_.options) set_option(setting);
  profile_.files = checksums_of_engine(launch_.command, profile_.options);
  client_->new_game();

  if (launch_.needs_warm_up) {
    const GameClock clock({TimeControl{.byoyomi = 10}, TimeControl{.byoyomi = 10}});
    if (!client_->think(Game(), clock.go(kBlack), timeout_)) throw PeerFailure("hung in a trial search");
    client_->new_game();
  }
}

std::vector<usi::SetOption> EngineProcess::standard_options() const {
  std::vector<usi::SetOption> settings = launch_.preset_options;
  std::erase_if(settings, [&](const usi::SetOption& setting) {
    // gpsusi does not declare USI_Ponder, yet obeys it. GPSFish has an option of its own instead.
    const bool turns_pondering_on =
        setting == usi::SetOption{"USI_Ponder", "true"} && client_->find_option("Ponder") == nullptr;
    return client_->find_option(setting.name) == nullptr && setting.name != "USI_Hash" && !turns_pondering_on;
  });
  for (const usi::SetOption& setting : fair_options(*client_, launch_.terms, launch_.options)) {
    if (!has_option(settings, setting.name)) settings.push_back(setting);
  }
  return settings;
}

// Another --concurrency, machine or release would choose other values, and the result would be that of two matches.
void EngineProcess::keep_earlier_options(std::vector<usi::SetOption>& standard, const OptionValues& earlier) {
  const usi::Option* threads = threads_option(*client_);
  if (threads != nullptr && !has_option(standard, threads->name)) {
    standard.push_back({threads->name, threads->default_value});
  }
  std::vector<usi::SetOption> kept;
  std::vector<std::string> differences;
  for (const usi::SetOption& setting : standard) {
    const auto stored =
        std::ranges::find_if(earlier, [&](const auto& option) { return boost::iequals(option.first, setting.name); });
    if (stored == earlier.end() || has_option(launch_.options, setting.name)) continue;
    kept.push_back({setting.name, stored->second});
    if (stored->second == setting.value) continue;
    differences.push_back(
        fmt::format("{}={} (not {})", setting.name, printable(stored->second), setting.value.value_or("")));
  }
  standard = std::move(kept);
  if (differences.empty()) return;
  profile_.warnings.push_back(
      fmt::format("{} keeps the options of the games already played, unlike in a new --out folder: {}", launch_.role,
                  fmt::join(differences, ", ")));
}

void EngineProcess::set_option(usi::SetOption setting) {
  const usi::Option* declared = client_->find_option(setting.name);
  if (declared != nullptr) {
    setting.name = declared->name;
    // Most engines read any other spelling as false.
    const std::optional<bool> flag = parse_check_value(setting.value.value_or(""));
    if (flag && declared->type == "check") setting.value = fmt::format("{}", *flag);
    if (setting.value && (declared->type == "string" || declared->type == "filename")) {
      setting.value = as_seen_from(launch_.command.folder, *setting.value);
    }
  }
  if (const std::string doubt = doubt_about(setting, declared); !doubt.empty()) {
    profile_.warnings.push_back(fmt::format("{} {}; it was sent all the same", launch_.role, doubt));
  }
  if (setting.value) profile_.options[to_utf8(setting.name)] = to_utf8(*setting.value);
  client_->set_option(setting);
}

void EngineProcess::game_over(float points) {
  try {
    if (client_) client_->game_over(points);
  } catch (const PeerFailure& failure) {
    spdlog::warn("after a game, {} {}", launch_.role, failure.what());
    kill();
  }
}

void EngineProcess::quit() {
  try {
    if (client_) client_->quit();
  } catch (const PeerFailure& failure) {
    spdlog::debug("when told to quit, {} {}", launch_.role, failure.what());
  }
  kill();
}

}  // namespace tokin::match
