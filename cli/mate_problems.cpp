#include "cli/mate_problems.h"

#include <spdlog/spdlog.h>

#include "engine/formats/kif/kif_setup.h"
#include "engine/formats/record_reader.h"
#include "engine/formats/sfen.h"
#include "io/error.h"
#include "io/files.h"

namespace tokin::cli {
namespace {

// After a diagram the moves are the solution, so the diagram is the problem. In a whole game it is the last position.
MateProblem problem_of(const GameRecord& record, const std::string& place) {
  const Position& start = record.start;
  if (!handicap_name(start).empty()) return {record.game(), place};
  if (start.king_square(start.mover()) == kNoSquare && start.hand(opponent(start.mover())).empty() &&
      count_pieces(start) < kPiecesInGame - 1) {
    spdlog::warn("{}: the defender's hand is empty; 残り全部 in KIF, or 00AL in CSA, gives it the remaining pieces",
                 place);
  }
  return {Game(start), place};
}

}  // namespace

MateProblem::MateProblem(const Game& game, std::string place)
    : source(std::move(place)), position(game.position()), avoid(game.keys_on_last_repetition()) {}

std::vector<MateProblem> read_mate_problems(const std::string& path) {
  std::vector<MateProblem> problems;
  std::optional<RecordFormat> format = record_format_of_file(path);
  if (extension_of(path) == "txt") {
    std::ifstream file = open_file(path);
    ByteStream stream(file);
    format = record_format_of_text(stream);
  }
  if (format == RecordFormat::kCsa || (format && is_japanese_format(*format)) || std::filesystem::is_directory(path)) {
    RecordReader reader({path}, std::nullopt, [](const std::string& cause) { throw Error("{}", cause); });
    for (GameRecord record; reader.next(record);) {
      problems.push_back(problem_of(record, reader.place()));
    }
  } else {
    read_list(path, [&](std::string_view line, std::uint64_t number) {
      problems.emplace_back(parse_game(line), fmt::format("{}:{}", path, number));
    });
  }
  if (problems.empty()) throw Error("{}: there is no problem in it", path);
  return problems;
}

}  // namespace tokin::cli
