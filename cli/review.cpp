#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/pool_options.h"
#include "cli/record_input.h"
#include "io/error.h"
#include "io/files.h"
#include "review/annotated_kif.h"
#include "review/folder.h"
#include "review/index.h"
#include "review/page.h"
#include "review/reviewer.h"

namespace tokin::cli {
namespace {

constexpr std::array<std::string_view, 3> kLanguages = {"auto", "ja", "en"};

// The games to review, and for each its place in the input and the file that it is in.
struct ReviewQueue {
  std::vector<review::GameReview> games;
  std::vector<std::string> sources;
  std::vector<std::string> files;
};

ReviewQueue read_review_queue(RecordInput& input, const review::ReviewFolder& folder) {
  constexpr std::size_t kMostGames = 10'000;
  ReviewQueue queue;
  for (GameRecord record; input.next(record);) {
    if (record.moves.empty() || folder.holds_as_review(input.reader().file(), record)) {
      input.skip(record.moves.empty() ? "the game has no moves" : "it is a review in the output folder");
      continue;
    }
    if (queue.games.size() == kMostGames) throw Error("the input has more than {} games", kMostGames);
    review::remove_annotations(record);
    queue.games.push_back({record});
    queue.sources.push_back(input.reader().place());
    queue.files.emplace_back(input.reader().file());
  }
  if (queue.games.empty()) throw Error("the input has no game to review");
  return queue;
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
      "the better lines. A folder of several reviews gets an index. The inputs are those of 'tokin convert'.");
  std::string out;
  std::string language = "auto";
  int playouts = 0;
  line.add_options()("out", po::value(&out)->required()->value_name("FOLDER"), "Where the files go.");
  line.add("playouts", playouts, 0, 10'000'000, "Playouts for each position. 0 chooses by the hardware.");
  line.add("language", language, kLanguages,
           "Under auto the page is in the browser's, the KIF in Japanese, and JSON in English.");
  RecordInput input(line);
  PoolOptions options(line, review::kReviewSearch);
  if (!line.parse(arguments)) return;

  input.open("Reading");
  input.keep_variations();
  review::ReviewFolder folder(out);
  ReviewQueue queue = read_review_queue(input, folder);
  mcts::SearchPool& pool = options.open();
  if (playouts == 0) playouts = review::default_playouts(options.evaluator().attributes());
  ProgressBar progress("Reviewing");
  catch_interrupts();
  Json games = Json::array();
  const auto keep_going = [&](double share) {
    progress.update(share, "game {} of {}", games.size() + 1, queue.games.size());
    return !was_interrupted();
  };
  const auto save = [&](std::size_t index) {
    const review::GameReview game = std::move(queue.games[index]);
    const review::ReviewFiles files = folder.save(queue.files[index], game, language);
    progress.clear();
    if (!line.given("json")) line.print({}, review_summary(game, files));
    games.push_back({{"source", queue.sources[index]}, {"page", path_text(files.page)}, {"kif", path_text(files.kif)}});
    games.back().update(review::to_json(game, language == "ja"));
  };
  review::review_games(pool, options.search(), playouts, queue.games, keep_going, save);
  const std::optional<std::filesystem::path> index = review::write_index(out, language);
  line.print({{"games", games},
              {"index", index ? Json(path_text(*index)) : Json()},
              {"playouts", playouts},
              {"skipped", input.skipped()},
              {"seconds", progress.seconds()}},
             index ? fmt::format("{}: all the folder's reviews\n", path_text(*index)) : "");
}

}  // namespace tokin::cli
