#include "book/openings.h"

#include "engine/error.h"
#include "engine/formats/files.h"
#include "engine/formats/sfen.h"

namespace tokin::book {
namespace {

Game parse_opening(std::string_view line, int max_plies) {
  const Game whole = parse_game(line);
  Game opening(whole.start());
  for (const Move move : whole.moves()) {
    if (std::ssize(opening.moves()) < max_plies) opening.play(move);
  }
  if (opening.outcome()) throw Error("the game is already over");
  return opening;
}

std::vector<Game> parse_openings(ByteStream stream, int max_plies) {
  std::vector<Game> openings;
  while (const auto line = stream.read_line()) {
    if (line->empty() || line->starts_with('#')) continue;
    try {
      openings.push_back(parse_opening(*line, max_plies));
    } catch (const Error& error) {
      throw Error("line {}: {}", stream.line_number(), error.what());
    }
  }
  if (openings.empty()) throw Error("there is no opening in it");
  return openings;
}

}  // namespace

std::vector<Game> read_openings(const std::filesystem::path& path, int max_plies) {
  std::ifstream file = open_file(path);
  try {
    return parse_openings(ByteStream(file), max_plies);
  } catch (const Error& error) {
    throw Error("{}: {}", path_text(path), error.what());
  }
}

}  // namespace tokin::book
