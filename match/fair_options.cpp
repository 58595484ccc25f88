#include "match/fair_options.h"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "io/cores.h"
#include "io/settings.h"
#include "io/text.h"

namespace tokin::match {
namespace {

// Passes over an option or a choice that the engine does not declare, and fits numbers into its ranges.
class DeclaredOptions {
 public:
  explicit DeclaredOptions(const usi::Client& engine) : engine_(engine) {}

  void set(std::string_view name, std::int64_t number) {
    const usi::Option* option = engine_.find_option(name);
    if (option == nullptr || option->type != "spin") return;
    number = std::min(std::max(number, option->min.value_or(number)), option->max.value_or(INT64_MAX));
    settings_.push_back({option->name, std::to_string(number)});
  }

  void turn_off(std::string_view name) {
    const usi::Option* option = engine_.find_option(name);
    if (option != nullptr && option->type == "check") settings_.push_back({option->name, "false"});
  }

  void choose(std::string_view name, const std::string& choice) {
    const usi::Option* option = engine_.find_option(name);
    if (option != nullptr && std::ranges::count(option->choices, choice) != 0) {
      settings_.push_back({option->name, choice});
    }
  }

  const std::vector<usi::SetOption>& settings() const { return settings_; }

 private:
  const usi::Client& engine_;
  std::vector<usi::SetOption> settings_;
};

// Naming a book or turning it on is enough: the other of the two options is then left as it is.
bool asks_for_a_book(const usi::SetOption& setting) {
  if (boost::iends_with(setting.name, "OwnBook")) return parse_check_value(setting.value.value_or("")) == true;
  return boost::iequals(setting.name, "BookFile") || boost::iequals(setting.name, "BookDir");
}

// Engines keep time in reserve for a network, and round it to seconds as servers do. A match needs neither.
void use_the_whole_clock(DeclaredOptions& options, const Terms& terms) {
  // Every engine gets Tokin's own reserve, less what the referee forgives.
  const std::int64_t reserve = std::max<std::int64_t>(0, (terms.limit.byoyomi != 0 ? 30 : 1000) - terms.time_margin);
  for (const char* name : {"NetworkDelay2", "Byoyomi_Margin", "Time_Margin"}) options.set(name, reserve);
  options.set("NetworkDelay", 0);
  options.set("MinimumThinkingTime", 0);
  options.turn_off("RoundUpToFullSecond");
}

void share_cores(DeclaredOptions& options, const usi::Option& threads, int cores) {
  const int by_default = parse_integer<int>(threads.default_value).value_or(0);
  // A default of 0 means every core.
  options.set(threads.name, by_default > 0 ? std::min(by_default, cores) : cores);
}

}  // namespace

std::vector<usi::SetOption> fair_options(const usi::Client& engine, const Terms& terms,
                                         std::span<const usi::SetOption> users_options) {
  const bool is_like_yaneuraou = engine.find_option("NetworkDelay") != nullptr;
  // Tokin and Apery have this option too.
  const bool is_like_dlshogi = engine.find_option("Byoyomi_Margin") != nullptr;
  DeclaredOptions options(engine);

  if (is_like_yaneuraou && engine.find_option("Threads") != nullptr) {
    // One thread, as for GPSFish, makes it the same opponent whatever the number of cores and of concurrent games.
    options.set("Threads", 1);
    // Its versions' defaults range from 16 MB to 4 GB.
    for (const char* name : {"USI_Hash", "Hash"}) options.set(name, 1024);
  } else if (const usi::Option* threads = threads_option(engine); threads != nullptr && terms.cores) {
    share_cores(options, *threads, *terms.cores);
  }
  if ((is_like_yaneuraou || is_like_dlshogi || terms.forbids_any_book) &&
      std::ranges::none_of(users_options, asks_for_a_book)) {
    for (const char* name : {"USI_OwnBook", "OwnBook"}) options.turn_off(name);
    // YaneuraOu opens its book even when it is not to play from it, and reports an error if there is none.
    options.choose("BookFile", "no_book");
  }
  if (terms.limit.has_clock()) use_the_whole_clock(options, terms);
  options.set("Resign_Threshold", 0);
  options.set("ResignValue", 99'999);
  options.choose("EnteringKingRule", "CSARule27H");
  if (terms.max_moves != kNoMoveLimit) {
    for (const char* name : {"MaxMovesToDraw", "Draw_Ply"}) options.set(name, terms.max_moves);
  }
  return options.settings();
}

const usi::Option* threads_option(const usi::Client& engine) {
  for (const char* name : {"Threads", "Thread", "DNN_CPU_Threads", "UCT_Threads", "UCT_Threads1"}) {
    if (const usi::Option* option = engine.find_option(name)) return option;
  }
  return nullptr;
}

int threads_allowed_by(const OptionValues& options) {
  constexpr int kMostThreads = 65'536;
  std::optional<int> on_cpu;
  int for_network = 0;
  int for_gpus = 0;
  for (const auto& [name, value] : options) {
    const int number = std::clamp(parse_integer<int>(value).value_or(0), 0, kMostThreads);
    if (boost::iequals(name, "Threads") || boost::iequals(name, "Thread")) on_cpu = number;
    if (name == "DNN_CPU_Threads") for_network = number;
    // dlshogi has such an option for each GPU.
    if (name.starts_with("UCT_Threads")) for_gpus = std::min(for_gpus + number, kMostThreads);
  }
  if (for_network > 0) on_cpu = for_network;
  return std::max(for_gpus, on_cpu == 0 ? cores_of_machine() : on_cpu.value_or(0));
}

}  // namespace tokin::match
