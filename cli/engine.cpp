#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <cstdlib>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cli/backends.h"
#include "cli/commands.h"
#include "usi/engine_loop.h"
#include "usi/options.h"

namespace tokin::cli {

void run_engine() {
  // GUIs never read standard error, and a full pipe would block the engine.
  spdlog::set_level(spdlog::level::off);
  // An orderly exit would flush standard output, and so wait for the GUI too.
  usi::run_engine(std::cin, std::cout, "Tokin " TOKIN_VERSION, nn::load_evaluator, [] { std::_Exit(0); });
}

void run_options(Arguments arguments) {
  CommandLine line("options", "Lists the USI options as a Markdown table.");
  if (!line.parse(arguments)) return;
  Json list = Json::array();
  std::string text = "| Option | Default | Range | Meaning |\n|---|---|---|---|\n";
  for (const auto& [option, help] : usi::describe({})) {
    const std::string range = option.min ? fmt::format("{} to {}", *option.min, *option.max)
                                         : fmt::format("{}", fmt::join(option.choices, ", "));
    text += fmt::format("| `{}` | {} | {} | {} |\n", option.name, option.default_value, range, help);
    list.push_back({{"name", option.name}, {"type", option.type}, {"default", option.default_value}, {"help", help}});
  }
  line.print({{"options", list}}, text);
}

}  // namespace tokin::cli
