#pragma once

#include <optional>
#include <string_view>

#include "engine/formats/game_builder.h"
#include "engine/formats/kif/kif_endings.h"
#include "engine/formats/kif/kif_lines.h"

namespace tokin {

// Reads the moves, comments and ending of a game in KIF or KI2, or of one variation. The lines must outlast it.
class KifPlay {
 public:
  GameBuilder game;

  // `gives_origins`: whether the file's moves have their origins, as in KIF and unlike in KI2.
  explicit KifPlay(bool gives_origins) : gives_origins_(gives_origins) {}

  // `previous` is where the move before went, or kNoSquare. `number`, if given, is that which the first move must have.
  void start(const Position& position, Square previous, std::optional<int> number = std::nullopt);
  // Any line but a header. Before start(), only a comment or a bookmark.
  void read(const KifSourceLine& line);
  // Warns that the text is not understood, or throws if it seems to hold moves.
  void leave_out(std::string_view text);
  // Some sites give the result only in a last comment or in a header.
  void look_for_result();

 private:
  void read_comment(const KifSourceLine& line);
  void read_entries(const KifSourceLine& line);
  void count(int number);
  void play(const japanese::WrittenMove& written, std::string_view text);
  void read_unknown_ending(std::string_view words, std::string_view line);
  void read_verdict(std::string_view text, std::string_view line);
  void read_sentence(std::string_view text);
  void weigh_verdict(Outcome verdict, std::string_view source);

  bool gives_origins_;
  Square previous_square_ = kNoSquare;
  std::optional<int> last_number_;
  std::string_view closing_comment_;
  bool has_verdict_ = false;
};

}  // namespace tokin
