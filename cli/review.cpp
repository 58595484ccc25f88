#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/pool_options.h"
#include "cli/record_input.h"
#include "engine/formats/kif/kif_writer.h"
#include "io/error.h"
#include "io/text.h"
#include "review/annotated_kif.h"
#include "review/folder.h"
#include "review/page.h"
#include "review/reviewer.h"

namespace tokin::cli {
namespace {

constexpr std::array<std::string_view, 3> kLanguages = {"auto", "ja", "en"};

// By game.
struct ReviewQueue {
  std::vector<review::GameReview> games;
  std::vector<std::string> sources;
  std::vector<review::ReviewFiles> files;
  std::size_t moves = 0;
};

ReviewQueue read_review_queue(RecordInput& input, const std::string& out) {
  constexpr std::size_t kMostGames = 10'000;
  review::ReviewFolder folder(out);
  ReviewQueue queue;
  for (GameRecord record; input.next(record);) {
    if (record.moves.empty() || folder.is_own_output(input.reader(), record)) {
      input.skip(record.moves.empty() ? "the game has no moves" : "it is a review in the output folder");
      continue;
    }
    if (queue.games.size() == kMostGames) throw Error("the input has more than {} games", kMostGames);
    queue.moves += record.moves.size();
    review::remove_annotations(record);
    queue.games.push_back({record});
    queue.sources.push_back(without_control_codes(input.reader().place()));
    queue.files.push_back(folder.claim(input.reader(), record));
  }
  if (queue.games.empty()) throw Error("the input has no game to review");
  return queue;
}

void save_review(const review::GameReview& game, const review::ReviewFiles& files, std::string_view language) {
  OutputFile page(files.page);
  OutputFile kif(files.kif);
  page.write(review::review_page(game, language));
  kif.write(in_kif_encoding(review::annotated_kif(game, language == "en")));
  page.commit();
  kif.commit();
}

std::string review_summary(const review::GameReview& game, const review::ReviewFiles& files) {
  const auto accuracy = [&](Color color) {
    const std::optional<double> share = game.accuracy(color);
    return share ? fmt::format("{:.0f}%", 100 * *share) : "none";
  };
  return fmt::format("{}: {} moves; accuracy {} for Black, {} for White\n", path_text(files.page), game.moves.size(),
                     accuracy(kBlack), accuracy(kWhite));
}

}  // namespace

void run_review(Arguments arguments) {
  CommandLine line(
      "review FILE_OR_FOLDER... --out FOLDER",
      "Finds the mistakes in games. For each it writes a page for a browser, and a KIF with the scores and\n"
      "the better lines. The inputs are those of 'tokin convert'.");
  std::string out;
  std::string language = "auto";
  int playouts = 0;
  line.add_options()("out", po::value(&out)->required()->value_name("FOLDER"), "Where the files go.");
  line.add("playouts", playouts, 0, 10'000'000, "Playouts for each position. 0 chooses by the hardware.");
  line.add("language", language, kLanguages, "Under auto the page is in the browser's, and the KIF in Japanese.");
  RecordInput input(line);
  PoolOptions options(line, review::kReviewSearch);
  if (!line.parse(arguments)) return;

  input.open("Reading");
  ReviewQueue queue = read_review_queue(input, out);
  mcts::SearchPool& pool = options.open();
  if (playouts == 0) playouts = review::default_playouts(options.evaluator().attributes());
  ProgressBar progress("Reviewing");
  catch_interrupts();
  Json games = Json::array();
  for (std::size_t first = 0, end = 0, moves_done = 0; first < queue.games.size(); first = end) {
    // Enough at once that the few moves which get a second look still fill the pool.
    std::size_t moves = 0;
    while (end < queue.games.size() && std::cmp_less(moves, 8 * pool.capacity())) {
      moves += queue.games[end++].record.moves.size();
    }
    const auto keep_going = [&](double share) {
      const double done = static_cast<double>(moves_done) + share * static_cast<double>(moves);
      progress.update(done / static_cast<double>(queue.moves), "game {} of {}", first + 1, queue.games.size());
      return !was_interrupted();
    };
    review::review_games(pool, options.search(), playouts, std::span(queue.games).subspan(first, end - first),
                         keep_going);
    moves_done += moves;
    progress.clear();
    for (std::size_t index = first; index < end; ++index) {
      const review::GameReview game = std::move(queue.games[index]);
      const review::ReviewFiles& files = queue.files[index];
      save_review(game, files, language);
      if (!line.given("json")) line.print({}, review_summary(game, files));
      games.push_back(
          {{"source", queue.sources[index]}, {"page", path_text(files.page)}, {"kif", path_text(files.kif)}});
      games.back().update(review::to_json(game));
    }
  }
  line.print({{"games", games}, {"playouts", playouts}, {"skipped", input.skipped()}, {"seconds", progress.seconds()}},
             "");
}

}  // namespace tokin::cli
