#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/formats/kif/kif_play.h"

namespace tokin {

// Reads the variations that follow a game in KIF or KI2. A fault costs only the rest of its variation.
class KifVariations {
 public:
  // Variations and their moves, counted together.
  static constexpr std::size_t kMaxSize = 200'000;

  // The game's first move has `first_number`. `previous` is where the move before that went, or kNoSquare.
  KifVariations(const GameRecord& game, int first_number, Square previous, bool gives_origins);

  // Any line but a header, beginning with the first 変化.
  void read(const KifSourceLine& line);
  // Gives the game its variations, and one warning if anything was left out of them.
  void finish(GameRecord& game);

 private:
  struct Step {
    Position position;
    Square previous;
  };

  void open(const KifSourceLine& line);
  void close();
  void keep(GameRecord play);
  void follow(const GameRecord& play);
  void add_fault(std::string_view message);

  int first_number_;
  bool gives_origins_;
  // From the first position to the end of the latest variation.
  std::vector<Step> path_;
  std::optional<KifPlay> play_;
  std::uint64_t first_line_ = 0;
  std::vector<Variation> variations_;
  std::size_t size_ = 0;
  std::string first_fault_;
  std::uint64_t faults_ = 0;
};

}  // namespace tokin
