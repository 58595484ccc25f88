#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/stopwatch.h"

namespace tokin::cli {

void run_perft(Arguments arguments) {
  int depth = 5;
  std::string sfen = "startpos";
  CommandLine line("perft --depth N [--sfen S]", "Counts the sequences of legal moves of one length.");
  line.add("depth", depth, 0, 12, "Length in plies.");
  line.add("sfen", sfen, "An SFEN or startpos, optionally followed by 'moves ...'.");
  if (!line.parse(arguments)) return;

  const Position position = parse_game(sfen).position();
  const Stopwatch stopwatch;
  const std::uint64_t nodes = perft(position, depth);
  const double seconds = stopwatch.seconds();
  const double rate = static_cast<double>(nodes) / seconds;
  line.print({{"nodes", nodes}, {"seconds", seconds}, {"nodes_per_second", rate}},
             fmt::format("{} nodes in {:.3f} s ({:.1f} million/s)\n", nodes, seconds, rate / 1e6));
}

}  // namespace tokin::cli
