#include <nlohmann/json.hpp>

#include "cli/book_files.h"
#include "cli/commands.h"
#include "cli/interrupts.h"
#include "io/error.h"
#include "io/stopwatch.h"

namespace tokin::cli {

void run_book_merge(Arguments arguments) {
  CommandLine line(
      "book merge BOOK... --out FILE",
      "Joins books, or converts one. An input is a .db, .ybb or .bin book, or an opening list. The counts\n"
      "of a move add up, and its score is the deepest, or else that of the first book.");
  std::vector<std::string> inputs;
  line.add_inputs(inputs);
  BookOutput output(line);
  if (!line.parse(arguments)) return;

  const Stopwatch stopwatch;
  const book::Format format = output.format();
  // The output cannot hold all that an input may have, such as its comments.
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::equivalent(input, output.path(), ignored))
      throw Error("the output {} is also an input", input);
  }
  const auto file = open_output(output.path());
  book::Contents contents = read_books(inputs, &book::Contents::add_line);
  if (format == book::Format::kApery) {
    contents.join_apery_positions();
  } else {
    contents.find_apery_positions();
  }
  Json result = output.write(contents, *file);
  result["seconds"] = stopwatch.seconds();
  line.print(result, fmt::format("Wrote {} positions with {} moves to {}\n", result["positions"].dump(),
                                 result["moves"].dump(), output.path()));
}

}  // namespace tokin::cli
