#include "selfplay/search_pool.h"

#include <future>
#include <list>
#include <thread>

#include "mcts/gatherer.h"

namespace tokin::selfplay {
namespace {

struct Seat {
  explicit Seat(Job& seated) : job(seated) {}

  Job& job;
  mcts::Search search;
  mcts::Gatherer gatherer{search};
};

int default_pool_threads(int gpus) {
  constexpr int kThreadsPerGpu = 14;
  if (gpus == 0) return 1;
  return std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 2 * gpus, kThreadsPerGpu * gpus);
}

}  // namespace

SearchPool::SearchPool(nn::Evaluator& evaluator, int threads)
    : batch_size_(evaluator.batch_size()),
      batches_(threads > 0 ? threads : default_pool_threads(evaluator.gpu_count())) {
  for (auto& batch : batches_) batch = evaluator.make_batch();
}

void SearchPool::run(const std::function<std::unique_ptr<Job>()>& make_job, std::int64_t most_jobs,
                     const std::function<void()>& on_wait) {
  std::vector<std::unique_ptr<Job>> jobs(std::min(most_jobs, capacity()));
  for (auto& job : jobs) job = make_job();
  is_cancelled_ = false;

  // A few full batches keep a GPU busier than many small ones.
  const std::size_t threads = std::min(batches_.size(), 1 + 2 * jobs.size() / batch_size_);
  std::vector<std::future<void>> drivers;
  for (std::size_t thread = 0; thread < threads; ++thread) {
    const std::size_t first = jobs.size() * thread / threads;
    const auto share = std::span(jobs).subspan(first, jobs.size() * (thread + 1) / threads - first);
    drivers.push_back(std::async(std::launch::async, [this, thread, share] {
      try {
        drive(*batches_[thread], share);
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

void SearchPool::drive(nn::Batch& batch, std::span<const std::unique_ptr<Job>> jobs) {
  // Else a seat that the cache always answers would never let the batch be cleared, or the pool be cancelled.
  constexpr int kMostPlayoutsInARow = 64;
  std::list<Seat> seats;
  for (const auto& job : jobs) seats.emplace_back(*job);
  const auto is_over = [](Seat& seat) {
    while (seat.search.is_finished()) {
      if (!seat.job.advance(seat.search)) return true;
    }
    return false;
  };
  while (!seats.empty() && !is_cancelled_) {
    batch.clear();
    for (auto seat = seats.begin(); seat != seats.end();) {
      // A playout that the cache or the rules answer needs no pass, so the seat goes on until it has a real leaf.
      const int load = batch.load();
      bool has_ended = false;
      for (int playouts = 0; playouts < kMostPlayoutsInARow && !(has_ended = is_over(*seat)); ++playouts) {
        seat->gatherer.gather(batch, 1);
        if (batch.load() > load) break;
        seat->gatherer.find_mates();
        seat->gatherer.apply(batch);
      }
      seat = has_ended ? seats.erase(seat) : std::next(seat);
    }
    batch.submit();
    for (Seat& seat : seats) seat.gatherer.find_mates();
    batch.wait();
    for (Seat& seat : seats) seat.gatherer.apply(batch);
    evaluations_ += batch.load();
  }
}

}  // namespace tokin::selfplay
