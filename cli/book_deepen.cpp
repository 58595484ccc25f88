#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "book/deepen.h"
#include "cli/book_files.h"
#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/job_conditions.h"
#include "cli/pool_options.h"
#include "cli/progress.h"
#include "io/checksum.h"
#include "io/error.h"

namespace tokin::cli {
namespace {

bool has_bytes(const std::string& path) { return std::filesystem::exists(path) && !std::filesystem::is_empty(path); }

std::string checksums_file(const std::string& book) { return book + ".searches.written"; }

// Returns the book's checksum. Throws Error if the job has not written it, since replacing it would lose what it holds.
std::string require_own_book(const std::string& book) {
  if (!has_bytes(book)) return "";
  std::string checksum = checksum_of(book);
  std::ifstream written(checksums_file(book));
  for (std::string line; std::getline(written, line);) {
    if (line == checksum) return checksum;
  }
  throw Error("{} is not as this job left it; move it away, and the same command writes the job's own book", book);
}

// Keeps the old checksum too, in case a kill comes before the new book takes its place.
void note_new_book(const std::string& book, const OutputFile& file) {
  OutputFile written(checksums_file(book));
  written.write(fmt::format("{}\n{}\n", require_own_book(book), checksum_of(file.temporary_path())));
  written.commit();
}

book::Contents read_book_so_far(const std::vector<std::string>& inputs, const std::string& journal) {
  // A list's own moves stay out: few would ever be searched, and an engine would play the rest unchecked.
  book::Contents contents = read_books(inputs, &book::Contents::add_end_of_line);
  if (inputs.empty()) contents.add_end_of_line(Game());
  contents.find_apery_positions();
  if (has_bytes(journal)) add_book(contents, journal, "yaneuraou");
  return contents;
}

}  // namespace

void run_book_deepen(Arguments arguments) {
  constexpr int kLargest = std::numeric_limits<int>::max();
  CommandLine line(
      "book deepen [BOOK...] --positions N --out FILE",
      "Grows a book by search, and backs its scores up by minimax. It starts from books, opening lists or\n"
      "the even position. The same command continues an interrupted job, and more positions extend it.");
  std::vector<std::string> inputs;
  int positions = 0;
  int seconds = 0;
  book::DeepenSettings settings;
  line.add_inputs(inputs, /*is_required=*/false);
  BookOutput output(line);
  line.add("positions", positions, 0, kLargest, "How many to search, earlier runs included. 0 only backs scores up.");
  line.add("seconds", seconds, 0, kLargest, "Stop searching after this time.");
  line.add_settings(settings);
  line.add_settings(settings.leaves);
  PoolOptions options(line, {.search_extension = false}, /*may_be_wide=*/true, mcts::Settings().batch_growth);
  if (!line.parse(arguments)) return;
  if (!line.given("positions") && seconds == 0) throw Error("give a limit: --positions or --seconds");
  if (!line.given("positions")) positions = kLargest;

  const Stopwatch stopwatch;
  const std::string& out = output.path();
  output.format();
  const std::string journal_name = out + ".searches";
  if (has_bytes(out) && !std::filesystem::exists(journal_name)) {
    throw Error(
        "{} exists, and without {} it is no job to continue; to deepen it, give it as BOOK and choose another name",
        out, journal_name);
  }
  require_own_book(out);
  // A name that cannot be written must not turn up only after the searches.
  std::make_unique<OutputFile>(out).reset();
  mcts::Settings search = options.search();
  selfplay::JobFile::Conditions conditions = conditions_of("book deepen", settings_of(settings, search));
  conditions["--model"] = checksum_of(model_file(options.network()));
  std::string& books = conditions["the books"];
  for (const std::string& input : inputs) books += (books.empty() ? "" : ", ") + checksum_of(input);
  nn::Settings network = options.network();
  selfplay::JobFile journal = open_job(line, journal_name, conditions, settings_of(search), network);

  book::Contents contents = read_book_so_far(inputs, journal_name);
  book::Graph graph(contents, book::draw_score_of(search));
  const std::int64_t wanted = positions - journal.state().tally.positions;
  book::DeepenResult deepened;
  double rate = 0;
  if (wanted > 0) {
    mcts::SearchPool& pool = options.open(std::array{network});
    ProgressBar progress("Deepening");
    const auto store = [&](std::string_view lines, std::int64_t count) {
      journal.append(lines, {.positions = count}, 0);
    };
    const auto keep_going = [&](std::int64_t searched) {
      rate = static_cast<double>(pool.evaluations()) / progress.seconds();
      const double share_of_time = seconds > 0 ? stopwatch.seconds() / seconds : 0;
      progress.update(std::max(share_of_time, static_cast<double>(searched) / static_cast<double>(wanted)),
                      "{} positions, {:.0f} evaluations/s", positions - wanted + searched, rate);
      return !was_interrupted() && share_of_time < 1;
    };
    // The file marks the book as this job's, even if no search ends.
    store("", 0);
    catch_interrupts();
    deepened = book::deepen(graph, pool, wanted, settings, search, {store, keep_going});
  }
  if (deepened.has_run_out) spdlog::warn("no position is left to search: every line is decided, or at --max-ply");

  graph.back_up();
  OutputFile file(out);
  Json result = output.write(contents, file, [&] {
    // Without searches there is no job to continue.
    if (std::filesystem::exists(journal_name)) note_new_book(out, file);
  });
  const std::int64_t searched = journal.state().tally.positions;
  result.update({{"searched", searched},
                 {"evaluations_per_second", rate},
                 {"seconds_waited", deepened.seconds_waited},
                 {"seconds", stopwatch.seconds()}});
  line.print(result, fmt::format("Wrote {} positions with {} moves to {}; {} of them were searched\n",
                                 result["positions"].dump(), result["moves"].dump(), out, searched));
  if (was_interrupted() && searched < positions) throw Error("interrupted; the same command continues the job");
}

}  // namespace tokin::cli
