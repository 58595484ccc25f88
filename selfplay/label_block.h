#pragma once

#include "engine/formats/record_format.h"
#include "selfplay/labeller.h"
#include "selfplay/tally.h"

namespace tokin::selfplay {

struct LabelOutput {
  // One of the training formats.
  RecordFormat format;
  // hcpe and psv have room for one move, which otherwise is the best.
  bool keeps_moves = false;
};

// Some whole games on their way through labelling. It holds no more of them than a training format does, and keeps its
// memory when it is cleared: at a million positions a second, copying records would take longer than the network.
class LabelBlock {
 public:
  explicit LabelBlock(const LabelOutput& output) : output_(output) {}

  void clear();
  // Both kings must be on the board. A record without moves stands for its start, if the mover has a move there.
  void add(const GameRecord& record);

  std::size_t games() const { return games_.size(); }
  std::span<LabelledPosition> positions() { return std::span(positions_).first(position_count_); }

  // After labelling. A position that got no label is no training position. Counts as `moves` all that were asked for.
  Tally append_to(std::string& bytes);

 private:
  struct GameHead {
    std::size_t plies;
    std::optional<Outcome> outcome;
    bool has_move_numbers;
  };
  struct Ply {
    // Move{} for a record without moves.
    Move played;
    int score;
    bool is_sample;
  };

  void add_position(const Position& position, Move move);
  void append_entries(std::string& bytes, std::span<const Ply> plies, const LabelledPosition*& next);
  void append_game(std::string& bytes, std::span<const Ply> plies, const LabelledPosition*& next);

  LabelOutput output_;
  std::vector<GameHead> games_;
  // Only for hcpe3.
  std::vector<Position> starts_;
  std::vector<Ply> plies_;
  std::vector<LabelledPosition> positions_;
  std::size_t position_count_ = 0;
  GameRecord scratch_;
};

}  // namespace tokin::selfplay
