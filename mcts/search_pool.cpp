#include "mcts/search_pool.h"

#include <boost/scope_exit.hpp>
#include <future>
#include <list>
#include <utility>

#include "mcts/worker.h"

namespace tokin::mcts {

struct SearchPool::Slot {
  explicit Slot(Task& assigned) : task(assigned) {}

  Task& task;
  Search search;
  Worker worker{search};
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

void SearchPool::run(const std::function<std::unique_ptr<Task>()>& make_task, std::int64_t most_tasks,
                     const std::function<void()>& on_wait, int usual_leaves) {
  std::vector<std::unique_ptr<Task>> tasks(std::min(most_tasks, capacity()));
  for (auto& task : tasks) task = make_task();
  is_cancelled_ = false;

  // With few tasks, fewer threads run, so that each has enough leaves for a batch of useful size.
  const std::size_t threads =
      std::min({batches_.size(), tasks.size(), 1 + 2 * tasks.size() * usual_leaves / smallest_batch_});
  std::vector<std::future<void>> drivers;
  // If a thread cannot start, the error must not wait for the others to do all the work.
  BOOST_SCOPE_EXIT_ALL(&) {
    if (drivers.size() < threads) is_cancelled_ = true;
  };
  for (std::size_t thread = 0; thread < threads; ++thread) {
    const std::size_t first = tasks.size() * thread / threads;
    const auto share = std::span(tasks).subspan(first, tasks.size() * (thread + 1) / threads - first);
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

void SearchPool::gather_leaves(Slot& slot, const Batches& batches, mate::Prover& prover) const {
  // Without a bound, a slot whose leaves are all in the cache would keep the batch from being cleared, and the pool
  // from being cancelled.
  constexpr int kMostGatherings = 64;
  for (int gathering = 0; gathering < kMostGatherings; ++gathering) {
    while (slot.search.is_finished() && !slot.is_over) slot.is_over = !slot.task.advance(slot.search);
    if (slot.is_over) return;
    nn::Batch& batch = *batches[slot.task.network()];
    const int width = slot.task.is_wide() ? std::min(slot.search.width(batch_size_), batch_size_) : 1;
    const int load = batch.load();
    if (load + width > batch_size_) return;
    slot.worker.fill(batch, width, /*refills_cache_hits=*/false);
    if (batch.load() > load) {
      slot.batch = &batch;
      return;
    }
    // A playout that the cache or the rules answer needs no pass, so the slot goes on until it has a real leaf.
    slot.worker.find_mates(prover);
    slot.worker.apply(batch);
  }
}

void SearchPool::drive(const Batches& batches, std::span<const std::unique_ptr<Task>> tasks) {
  std::list<Slot> slots;
  for (const auto& task : tasks) slots.emplace_back(*task);
  std::list<Slot> served;
  mate::Prover prover;
  while (!slots.empty() && !is_cancelled_) {
    for (const auto& batch : batches) batch->clear();
    for (auto next = slots.begin(); next != slots.end();) {
      const auto slot = next++;
      gather_leaves(*slot, batches, prover);
      if (slot->batch != nullptr) served.splice(served.end(), slots, slot);
      if (slot->is_over) slots.erase(slot);
    }
    for (const auto& batch : batches) batch->submit();
    for (Slot& slot : served) slot.worker.find_mates(prover);
    for (const auto& batch : batches) {
      batch->wait();
      evaluations_ += batch->load();
    }
    for (Slot& slot : served) slot.worker.apply(*std::exchange(slot.batch, nullptr));
    // The slots that found no room in this round's batches come first in the next.
    slots.splice(slots.end(), served);
  }
}

}  // namespace tokin::mcts
