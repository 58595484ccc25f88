#include "app/pasted_games.h"

#include <sstream>

#include "engine/formats/record_stream.h"
#include "io/error.h"

namespace tokin::app {

PastedGames read_pasted_games(std::string_view bytes) {
  std::istringstream text{std::string(bytes)};
  ByteStream stream(text);
  const std::optional<RecordFormat> format = record_format_of_text(stream);
  if (!format) throw Error("this is not a game or a position in KIF, KI2, CSA, USI or SFEN");

  RecordStream games(std::move(stream), *format);
  PastedGames pasted;
  for (std::size_t count = 0;; ++count) {
    try {
      GameRecord record;
      if (!games.next(record)) break;
      pasted.warnings.insert(pasted.warnings.end(), record.warnings.begin(), record.warnings.end());
      pasted.records.push_back(std::move(record));
    } catch (const Error& error) {
      pasted.warnings.emplace_back(error.what());
    }
    if (count == kMostPastedGames) {
      throw Error(Remedy{"tokin review takes more."}, "the text has more than {} games", kMostPastedGames);
    }
  }
  if (pasted.records.empty())
    throw Error("{}", pasted.warnings.empty() ? "there is no game in it" : pasted.warnings[0]);
  return pasted;
}

}  // namespace tokin::app
