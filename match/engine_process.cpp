#include "match/engine_process.h"

#include <spdlog/spdlog.h>

#include <boost/algorithm/string/predicate.hpp>

#include "io/encoding.h"
#include "io/files.h"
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
  if (declared->type == "check" && !usi::parse_check_value(value)) {
    return fmt::format("takes true or false for {}, not {}", setting.name, in_quotes(value));
  }
  const auto is_chosen = [&](const std::string& choice) { return boost::iequals(choice, value); };
  if (declared->type == "combo" && std::ranges::none_of(declared->choices, is_chosen)) {
    return fmt::format("offers no {} for {}", in_quotes(value), setting.name);
  }
  return "";
}

}  // namespace

EngineProcess::EngineProcess(int side, Launch launch, std::chrono::milliseconds timeout, std::stop_token stop)
    : side_name_(kSideNames[side]), launch_(std::move(launch)), timeout_(timeout), stop_(std::move(stop)) {}

void EngineProcess::prepare() {
  try {
    if (client_) return client_->new_game();
  } catch (const PeerFailure& failure) {
    spdlog::warn("between games, the {} engine {}; starting it again", side_name_, failure.what());
    kill();
  }
  try {
    start();
  } catch (const PeerFailure& failure) {
    throw Error("the {} engine {}", side_name_, failure.what());
  }
}

void EngineProcess::start() {
  client_ = std::make_unique<usi::Client>(launch_.command, fmt::format("the {} engine", side_name_), timeout_, stop_);
  profile_ = {to_utf8(client_->name().empty() ? path_text(launch_.command.program.stem()) : client_->name(), kUtf8)};
  for (const usi::Option& option : client_->options()) {
    if (option.type != "button") profile_.options[to_utf8(option.name, kUtf8)] = to_utf8(option.default_value, kUtf8);
  }
  for (const usi::SetOption& setting : launch_.standard_options) {
    if (client_->find_option(setting.name) != nullptr || setting.name == "USI_Hash") set_option(setting);
  }
  for (const usi::SetOption& setting : launch_.options) set_option(setting);
  profile_.files = checksums_of_engine(launch_.command, profile_.options);
  client_->new_game();

  if (launch_.needs_warm_up) {
    const GameClock clock({TimeControl{.byoyomi = 10}, TimeControl{.byoyomi = 10}});
    if (!client_->think(Game(), clock.go(kBlack), timeout_)) throw PeerFailure("hung in a trial search");
    client_->new_game();
  }
}

void EngineProcess::set_option(usi::SetOption setting) {
  const usi::Option* declared = client_->find_option(setting.name);
  if (declared != nullptr) {
    setting.name = declared->name;
    // Most engines read any other spelling as false.
    const std::optional<bool> flag = usi::parse_check_value(setting.value.value_or(""));
    if (flag && declared->type == "check") setting.value = fmt::format("{}", *flag);
    if (setting.value && (declared->type == "string" || declared->type == "filename")) {
      setting.value = as_seen_from(launch_.command.folder, *setting.value);
    }
  }
  if (const std::string doubt = doubt_about(setting, declared); !doubt.empty()) {
    profile_.warnings.push_back(fmt::format("the {} engine {}; it was sent all the same", side_name_, doubt));
  }
  if (setting.value) profile_.options[to_utf8(setting.name, kUtf8)] = to_utf8(*setting.value, kUtf8);
  client_->set_option(setting);
}

void EngineProcess::game_over(float points) {
  try {
    if (client_) client_->game_over(points);
  } catch (const PeerFailure& failure) {
    spdlog::warn("after a game, the {} engine {}", side_name_, failure.what());
    kill();
  }
}

void EngineProcess::quit() {
  try {
    if (client_) client_->quit();
  } catch (const PeerFailure& failure) {
    spdlog::debug("when told to quit, the {} engine {}", side_name_, failure.what());
  }
  kill();
}

}  // namespace tokin::match
