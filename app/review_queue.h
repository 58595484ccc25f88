#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include "app/review_cache.h"
#include "app/shared_network.h"
#include "engine/formats/record.h"

namespace tokin::app {

// Reviews games one after another on a thread of its own, and puts the results in the cache. For any thread.
class ReviewQueue {
 public:
  struct Progress {  // NOLINT(bugprone-exception-escape): destroying JSON allocates a stack.
    // From 0 to 1.
    double share = 0;
    // The page's data so far; null while the game waits.
    std::shared_ptr<const Json> review;
  };

  // 0 playouts chooses by the hardware.
  ReviewQueue(SharedNetwork& network, ReviewCache& cache, int playouts, Notify notify);
  ~ReviewQueue();

  int playouts() const { return playouts_; }

  // The record needs a move. An urgent one goes first, even before the review that is under way.
  void add(GameRecord record, bool is_urgent);
  void drop(std::uint64_t key);
  // Empty unless the game is in the queue.
  std::optional<Progress> progress(std::uint64_t key) const;
  bool contains(std::uint64_t key) const;
  // Throws, once, the Error with which that game's review has failed.
  void report_failure(std::uint64_t key);

 private:
  struct Job {
    std::uint64_t key;
    GameRecord record;
    Progress progress;
  };

  void work();
  // False if another game has taken its place at the front.
  bool review(nn::Evaluator& evaluator, const GameRecord& record);

  SharedNetwork& network_;
  ReviewCache& cache_;
  int playouts_;
  Notify notify_;
  mutable std::mutex mutex_;
  std::condition_variable has_news_;
  // The first is under way.
  std::deque<Job> jobs_;
  std::map<std::uint64_t, std::string> failures_;
  bool is_stopping_ = false;
  std::thread thread_;
};

}  // namespace tokin::app
