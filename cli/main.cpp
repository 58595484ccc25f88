#include <fmt/ranges.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <span>

#include "cli/commands.h"
#include "cli/log.h"
#include "io/error.h"
#include "io/text.h"

namespace tokin::cli {
namespace {

struct Subcommand {
  // One or two words.
  std::string_view name;
  void (*run)(Arguments);
  std::string_view summary;
};

struct Group {
  std::string_view heading;
  std::span<const Subcommand> commands;
};

constexpr std::array kSetUp = {
    Subcommand{"doctor", run_doctor, "Check the hardware, the network and the settings"},
    Subcommand{"options", run_options, "List the USI options"},
};
constexpr std::array kAnalysis = {
    Subcommand{"play", run_play, "Play, review and practise on a page in the browser"},
    Subcommand{"review", run_review, "Find the mistakes in games, and show the better moves"},
    Subcommand{"eval", run_eval, "Show the network's value and logits for a position"},
    Subcommand{"mate", run_mate, "Solve mating problems"},
};
constexpr std::array kData = {
    Subcommand{"convert", run_convert, "Convert and filter game records and training data"},
    Subcommand{"selfplay", run_selfplay, "Play games for training"},
    Subcommand{"label", run_label, "Give positions new scores and candidate moves"},
    Subcommand{"book build", run_book_build, "Make an opening book from game records"},
    Subcommand{"book deepen", run_book_deepen, "Grow a book by search"},
    Subcommand{"book merge", run_book_merge, "Join or convert books"},
    Subcommand{"book openings", run_book_openings, "Make balanced opening lines"},
};
constexpr std::array kStrength = {
    Subcommand{"match", run_match, "Play two USI engines against each other"},
    Subcommand{"tournament", run_tournament, "Play many USI engines against each other, and rate them"},
    Subcommand{"connect", run_connect, "Play on a CSA server, such as floodgate's"},
    Subcommand{"duel", run_duel, "Compare two networks or search settings, quickly"},
    Subcommand{"agree", run_agree, "Measure a network against game records"},
    Subcommand{"tune", run_tune, "Find the search settings that suit a network"},
};
constexpr std::array kSpeed = {
    Subcommand{"bench nn", run_bench_nn, "Time the network"},
    Subcommand{"bench search", run_bench_search, "Time the search"},
    Subcommand{"bench clock", run_bench_clock, "Count late moves after a long search"},
    Subcommand{"bench selfplay", run_bench_selfplay, "Time self-play"},
    Subcommand{"bench mate", run_bench_mate, "Time the short mate search"},
    Subcommand{"perft", run_perft, "Count move sequences, to check and time the rules"},
};
constexpr std::array kGroups = {
    Group{"Setting up", kSetUp},
    Group{"Games and positions", kAnalysis},
    Group{"Records, books and training data", kData},
    Group{"Strength", kStrength},
    Group{"Speed", kSpeed},
};

constexpr std::string_view kUsage =
    "Usage: tokin [COMMAND [OPTIONS]]\n\nWithout a command, Tokin speaks USI. Every command takes --help.\n";

// The commands whose names start with the prefix, under their headings.
std::string listing(std::string_view prefix) {
  std::string text;
  for (const auto& [heading, commands] : kGroups) {
    std::string lines;
    for (const Subcommand& command : commands) {
      if (command.name.starts_with(prefix)) lines += fmt::format("  {:<16}{}\n", command.name, command.summary);
    }
    if (!lines.empty()) text += fmt::format("\n{}:\n{}", heading, lines);
  }
  return text;
}

void dispatch(Arguments arguments) {
  if (arguments.empty()) return run_engine();
  for (const Group& group : kGroups) {
    for (const Subcommand& command : group.commands) {
      const auto words = split_words(command.name);
      if (words.size() <= arguments.size() && std::equal(words.begin(), words.end(), arguments.begin())) {
        return command.run(arguments.subspan(words.size()));
      }
    }
  }
  if (arguments[0] == "--version") return fmt::print("Tokin {}\n", TOKIN_VERSION);
  if (arguments.back() == "--help" || arguments.back() == "-h" || arguments[0] == "help") {
    const std::string commands = listing(arguments.size() > 1 && arguments[0] != "help" ? arguments[0] : "");
    if (!commands.empty()) return fmt::print("{}{}", kUsage, commands);
  }
  const std::string name =
      fmt::format("{}", fmt::join(arguments.first(std::min<std::size_t>(2, arguments.size())), " "));
  throw Error("{} is not a command; 'tokin --help' lists them", in_quotes(name));
}

}  // namespace
}  // namespace tokin::cli

int main(int argc, char** argv) {
  try {
    spdlog::set_default_logger(spdlog::stderr_color_mt("tokin"));
    spdlog::set_pattern("%^%l%$: %v");
    tokin::cli::dispatch(std::vector<std::string>(argv + 1, argv + argc));
    return 0;
  } catch (const std::exception& error) {
    tokin::cli::log_message(tokin::message_of(error));
    return 1;
  }
}
