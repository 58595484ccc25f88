#include "selfplay/label_job.h"

#include <boost/scope_exit.hpp>
#include <future>
#include <utility>

#include "engine/split_mix.h"
#include "io/error.h"

namespace tokin::selfplay {

LabelJob::LabelJob(Source next_game, JobFile& file, const LabelOutput& output)
    : next_game_(std::move(next_game)), file_(file), output_(output) {
  for (std::uint64_t game = 0; game < file.state().next_game && read_game();) ++game;
  if (input_hash_ != file.state().input_hash) {
    throw Error("{} was begun with other games than these, or with other filters; choose another file name",
                path_text(file.path()));
  }
}

bool LabelJob::read_game() {
  has_more_ = has_more_ && next_game_(record_);
  if (!has_more_) return false;
  const auto samples = std::ranges::count_if(record_.moves, &RecordedMove::is_sample);
  const Result result = record_.outcome ? record_.outcome->result : Result::kDraw;
  input_hash_ = scrambled(input_hash_ + record_.key() + 4 * samples + static_cast<int>(result));
  return true;
}

void LabelJob::read(Block& block, std::size_t positions) {
  LabelBlock& games = block.games;
  games.clear();
  while (std::max(games.positions().size(), games.games()) < positions && read_game()) games.add(record_);
  block.input_hash = input_hash_;
}

void LabelJob::write(Block& block) {
  unstored_tally_ += block.games.append_to(unstored_);
  unstored_hash_ = block.input_hash;
  // Each append waits for the disk twice.
  if (since_store_.seconds() >= 0.5) store();
}

void LabelJob::store() {
  // An empty file would start the job anew.
  if (unstored_tally_.games == 0 || (unstored_.empty() && file_.state().bytes == 0)) return;
  const Tally tally = std::exchange(unstored_tally_, {});
  std::string packed = unstored_.empty() ? "" : file_.pack(std::exchange(unstored_, {}));
  file_.append(packed, tally, file_.state().next_game + tally.games, unstored_hash_);
  // Its memory is used again, as new pages would cost as much as filling them.
  packed.clear();
  unstored_ = std::move(packed);
  since_store_ = {};
}

bool LabelJob::run(Labeller& labeller, const std::function<bool()>& keep_going) {
  // Enough that the network goes on while an append waits for the disk.
  constexpr std::size_t kBlocks = 5;
  std::vector<Block> blocks(kBlocks, {LabelBlock(output_)});
  // By block. Each write first waits for the one before it, and passes its error on.
  std::array<std::shared_future<void>, kBlocks> writes;
  std::shared_future<void> last_write;
  std::stop_source stop;
  const auto finish_writing = [&] {
    if (last_write.valid()) last_write.get();
    store();
  };
  try {
    read(blocks[0], labeller.block_size());
    for (std::size_t turn = 0; blocks[turn].games.games() > 0; turn = (turn + 1) % kBlocks) {
      Block& block = blocks[turn];
      const std::size_t next = (turn + 1) % kBlocks;
      auto labelling =
          std::async(std::launch::async, [&] { labeller.label(block.games.positions(), stop.get_token()); });
      // After an error, the labeller must not be waited for long.
      BOOST_SCOPE_EXIT_ALL(&) {
        if (labelling.valid()) stop.request_stop();
      };
      if (writes[next].valid()) writes[next].get();
      read(blocks[next], labeller.block_size());
      do {
        if (!keep_going()) stop.request_stop();
      } while (labelling.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout);
      labelling.get();
      if (stop.stop_requested()) break;
      last_write = writes[turn] = std::async(std::launch::async, [this, &block, earlier = last_write]() mutable {
        if (earlier.valid()) std::exchange(earlier, {}).get();
        write(block);
      });
    }
  } catch (...) {
    finish_writing();
    throw;
  }
  finish_writing();
  return !stop.stop_requested();
}

}  // namespace tokin::selfplay
