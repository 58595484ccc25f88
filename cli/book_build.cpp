#include <nlohmann/json.hpp>

#include "book/builder.h"
#include "cli/book_files.h"
#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/record_input.h"
#include "io/error.h"

namespace tokin::cli {

void run_book_build(Arguments arguments) {
  book::BuildSettings settings;
  CommandLine line("book build INPUT... --out FILE",
                   "Makes an opening book from game records. The inputs are those of 'tokin convert'.");
  BookOutput output(line);
  const std::string& out = output.path();
  line.add_settings(settings);
  RecordInput input(line);
  if (!line.parse(arguments)) return;

  const book::Format format = output.format();
  input.open("Reading", out);
  const auto file = open_output(out);
  book::Builder builder(settings);
  std::uint64_t games = 0;
  for (GameRecord record; input.next(record); ++games) builder.add(record);
  const book::BookSize size = builder.write(*file, format);
  if (size.positions == 0) throw Error("no move of the {} games is left for {}", games, out);
  file->commit();
  line.print({{"positions", size.positions},
              {"moves", size.moves},
              {"games", games},
              {"skipped", input.skipped()},
              {"warnings", input.warnings()},
              {"filtered", input.filtered()}},
             fmt::format("Wrote {} positions with {} moves from {} games to {}; {} skipped, {} filtered out\n",
                         size.positions, size.moves, games, out, input.skipped(), input.filtered()));
}

}  // namespace tokin::cli
