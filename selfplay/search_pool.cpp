#include "selfplay/search_pool.h"

#include <future>
#include <list>
#include <utility>

#include "mcts/gatherer.h"

namespace tokin::selfplay {

struct SearchPool::Seat {
  explicit Seat(Job& seated) : job(seated) {}

  Job& job;
  mcts::Search search;
  mcts::Gatherer gatherer{search};
  // Where its leaves are; null if it has none.
  nn::Batch* batch = nullptr;
  bool is_over = false;
};

SearchPool::SearchPool(std::span<nn::Evaluator* const> evaluators, int threads)
    : batch_size_(evaluators[0]->batch_size()),
      smallest_batch_(evaluators[0]->attributes().smallest_batch),
      batches_(threads > 0 ? threads : evaluators[0]->attributes().search_threads) {
  for (nn::Evaluator* const evaluator : evaluators) {
    batch_size_ = std::min(batch_size_, evaluator->batch_size());
    for (Batches& batches : batches_) batches.push_back(evaluator->make_batch());
  }
}

void SearchPool::run(const std::function<std::unique_ptr<Job>()>& make_job, std::int64_t most_jobs,
                     const std::function<void()>& on_wait) {
  std::vector<std::unique_ptr<Job>> jobs(std::min(most_jobs, capacity()));
  for (auto& job : jobs) job = make_job();
  is_cancelled_ = false;

  // Batches that are too small would waste the back end's passes.
  const std::size_t threads = std::min(batches_.size(), 1 + 2 * jobs.size() / smallest_batch_);
  std::vector<std::future<void>> drivers;
  for (std::size_t thread = 0; thread < threads; ++thread) {
    const std::size_t first = jobs.size() * thread / threads;
    const auto share = std::span(jobs).subspan(first, jobs.size() * (thread + 1) / threads - first);
    drivers.push_back(std::async(std::launch::async, [this, thread, share] {
      try {
        drive(batches_[thread], share);
      } catch (...) {
        is_cancelled_ = true;
        throw;
      }
    }));
  }
  for (auto& driver : drivers) {
    while (driver.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
      if (on_wait) on_wait();
    }
  }
  for (auto& driver : drivers) driver.get();
}

void SearchPool::take_turn(Seat& seat, const Batches& batches) const {
  // Else a seat that the cache always answers would never let the batch be cleared, or the pool be cancelled.
  constexpr int kMostGatherings = 64;
  for (int gathering = 0; gathering < kMostGatherings; ++gathering) {
    while (seat.search.is_finished() && !seat.is_over) seat.is_over = !seat.job.advance(seat.search);
    if (seat.is_over) return;
    nn::Batch& batch = *batches[seat.job.network()];
    const int width = seat.job.is_wide() ? std::min(seat.search.width(batch_size_), batch_size_) : 1;
    const int load = batch.load();
    if (load + width > batch_size_) return;
    seat.gatherer.fill(batch, width);
    if (batch.load() > load) {
      seat.batch = &batch;
      return;
    }
    // A playout that the cache or the rules answer needs no pass, so the seat goes on until it has a real leaf.
    seat.gatherer.find_mates();
    seat.gatherer.apply(batch);
  }
}

void SearchPool::drive(const Batches& batches, std::span<const std::unique_ptr<Job>> jobs) {
  std::list<Seat> seats;
  for (const auto& job : jobs) seats.emplace_back(*job);
  std::list<Seat> served;
  while (!seats.empty() && !is_cancelled_) {
    for (const auto& batch : batches) batch->clear();
    for (auto next = seats.begin(); next != seats.end();) {
      const auto seat = next++;
      take_turn(*seat, batches);
      if (seat->batch != nullptr) served.splice(served.end(), seats, seat);
      if (seat->is_over) seats.erase(seat);
    }
    for (const auto& batch : batches) batch->submit();
    for (Seat& seat : served) seat.gatherer.find_mates();
    for (const auto& batch : batches) {
      batch->wait();
      evaluations_ += batch->load();
    }
    for (Seat& seat : served) seat.gatherer.apply(*std::exchange(seat.batch, nullptr));
    // Those that found no room come first next time.
    seats.splice(seats.end(), served);
  }
}

}  // namespace tokin::selfplay
