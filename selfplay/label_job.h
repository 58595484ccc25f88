#pragma once

#include <functional>

#include "io/stopwatch.h"
#include "selfplay/job_file.h"
#include "selfplay/label_block.h"

namespace tokin::selfplay {

// Labels a stream of games, and appends them to a job's file in their order. Its functions are for one thread, on which
// `next_game` is called too.
class LabelJob {
 public:
  // Fills in the next game, or returns false at the end.
  using Source = std::function<bool(GameRecord&)>;

  // Reads past the games that the file already has. Throws if they are not those that it was made from.
  LabelJob(Source next_game, JobFile& file, const LabelOutput& output);

  // While one block is labelled, the next is read and the one before is written. Returns false if `keep_going`, which
  // is called several times a second, has ended it early.
  bool run(Labeller& labeller, const std::function<bool()>& keep_going);

 private:
  struct Block {
    LabelBlock games;
    // Of all games up to its last.
    std::uint64_t input_hash = 0;
  };

  bool read_game();
  void read(Block& block, std::size_t positions);
  void write(Block& block);
  void store();

  Source next_game_;
  JobFile& file_;
  LabelOutput output_;
  GameRecord record_;
  bool has_more_ = true;
  std::uint64_t input_hash_ = 0;

  // What is written but not yet in the file.
  std::string unstored_;
  Tally unstored_tally_;
  std::uint64_t unstored_hash_ = 0;
  Stopwatch since_store_;
};

}  // namespace tokin::selfplay
