#include "app/review_queue.h"

#include <algorithm>

#include "io/stopwatch.h"
#include "review/annotated_kif.h"
#include "review/page.h"
#include "review/reviewer.h"

namespace tokin::app {

ReviewQueue::ReviewQueue(SharedNetwork& network, ReviewCache& cache, int playouts, Notify notify)
    : network_(network),
      cache_(cache),
      playouts_(playouts > 0 ? playouts : review::default_playouts(network.background_evaluator()->attributes())),
      notify_(std::move(notify)),
      thread_([this] { work(); }) {}

ReviewQueue::~ReviewQueue() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  has_news_.notify_all();
  thread_.join();
}

void ReviewQueue::add(GameRecord record, bool is_urgent) {
  const std::uint64_t key = record.key();
  review::remove_annotations(record);
  const std::scoped_lock lock(mutex_);
  failures_.erase(key);
  auto job = std::ranges::find(jobs_, key, &Job::key);
  if (job == jobs_.end()) job = jobs_.insert(job, {key, std::move(record)});
  if (is_urgent) std::rotate(jobs_.begin(), job, job + 1);
  has_news_.notify_all();
}

void ReviewQueue::drop(std::uint64_t key) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(jobs_, [&](const Job& job) { return job.key == key; });
}

std::optional<ReviewQueue::Progress> ReviewQueue::progress(std::uint64_t key) const {
  const std::scoped_lock lock(mutex_);
  const auto job = std::ranges::find(jobs_, key, &Job::key);
  return job == jobs_.end() ? std::nullopt : std::optional(job->progress);
}

bool ReviewQueue::contains(std::uint64_t key) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(jobs_, key, &Job::key) > 0;
}

void ReviewQueue::report_failure(std::uint64_t key) {
  const std::scoped_lock lock(mutex_);
  if (const auto failure = failures_.extract(key)) throw Error("the review has failed: {}", failure.mapped());
}

void ReviewQueue::work() {
  constexpr std::size_t kCacheBytes = 256 << 20;
  std::unique_lock lock(mutex_);
  // The evaluations are kept while there is work, so that a review which had to make way soon catches up.
  std::unique_ptr<nn::Evaluator> evaluator;
  std::unique_ptr<nn::CachedEvaluator> evaluations;
  while (true) {
    if (jobs_.empty()) evaluations.reset();
    has_news_.wait(lock, [this] { return is_stopping_ || !jobs_.empty(); });
    if (is_stopping_) return;
    const std::uint64_t key = jobs_.front().key;
    const GameRecord record = jobs_.front().record;
    lock.unlock();
    try {
      if (!evaluations) {
        evaluator = network_.background_evaluator();
        evaluations = std::make_unique<nn::CachedEvaluator>(*evaluator, kCacheBytes);
      }
      if (review(*evaluations, record)) drop(key);
      lock.lock();
    } catch (const std::exception& error) {
      notify_(message_of(error));
      evaluations.reset();
      lock.lock();
      failures_[key] = error.what();
      std::erase_if(jobs_, [&](const Job& job) { return job.key == key; });
    }
  }
}

bool ReviewQueue::review(nn::Evaluator& evaluator, const GameRecord& record) {
  constexpr double kSecondsBetweenUpdates = 0.5;
  const std::uint64_t key = record.key();
  if (cache_.review(key)) return true;
  Stopwatch since_update;
  const auto keep_going = [&](double share, const review::GameReview& so_far) {
    std::shared_ptr<const Json> data;
    if (since_update.seconds() >= kSecondsBetweenUpdates) data = std::make_shared<Json>(review::page_data(so_far));
    const std::scoped_lock lock(mutex_);
    if (is_stopping_ || jobs_.empty() || jobs_.front().key != key) return false;
    if (data) {
      jobs_.front().progress = {share, std::move(data)};
      since_update = {};
    }
    return true;
  };
  mcts::SearchPool pool(evaluator, 0);
  const auto done = review::review_game(pool, review::kReviewSearch, playouts_, record, keep_going);
  if (done) cache_.save(key, review::page_data(*done));
  return done.has_value();
}

}  // namespace tokin::app
