#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "book/opening_maker.h"
#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "engine/formats/sfen.h"
#include "io/error.h"

namespace tokin::cli {

void run_book_openings(Arguments arguments) {
  CommandLine line("book openings --out FILE",
                   "Makes balanced opening lines for matches and self-play, with Tokin's own search.");
  std::string out;
  line.add_options()("out", po::value(&out)->required()->value_name("FILE"), "The list to write, one line a game.");
  book::OpeningSettings settings;
  line.add_settings(settings);
  PoolOptions options(line);
  if (!line.parse(arguments)) return;

  const auto file = open_output(out);
  mcts::SearchPool& pool = options.open();
  ProgressBar progress("Openings");
  const std::vector<Game> lines = book::make_openings(pool, settings, options.search(), [&](std::size_t count) {
    progress.update(static_cast<double>(count) / settings.count, "{} lines", count);
  });
  progress.clear();
  if (lines.empty()) throw Error("no line was balanced; raise --max-score");
  if (std::ssize(lines) < settings.count) {
    spdlog::warn("only {} different lines turned up; raise --plies, --move-margin or --max-score", lines.size());
  }
  for (const Game& game : lines) file->write(to_usi(game) + '\n');
  file->commit();
  line.print({{"lines", lines.size()}, {"seconds", progress.seconds()}},
             fmt::format("Wrote {} lines of {} plies to {}\n", lines.size(), settings.plies, out));
}

}  // namespace tokin::cli
