#include "usi/equipment.h"

#include <limits>

namespace tokin::usi {
namespace {

constexpr std::size_t kMegabyte = 1 << 20;

std::size_t hash_bytes(const ResourceSettings& resources) { return resources.hash_megabytes * kMegabyte; }

}  // namespace

bool Equipment::prepare(const nn::Settings& network, const ResourceSettings& resources) {
  if (network != network_) avoids_gpu_ = false;
  const bool loads = !backend_ || network != network_;
  if (loads || resources != resources_) drop_batches();
  network_ = network;
  resources_ = resources;
  if (loads) {
    backend_.reset();
    nn::Settings settings = network;
    if (avoids_gpu_) {
      settings.backend = "cpu";
      settings.batch_size = 0;
    }
    backend_ = factory_(settings, notify_);
  }
  if (batches_.empty()) {
    const nn::Attributes attributes = backend_->attributes();
    cache_bytes_ = std::min({hash_bytes(resources) / 8, 1024 * kMegabyte, attributes.largest_cache_bytes()});
    cache_ = std::make_unique<nn::CachedEvaluator>(*backend_, cache_bytes_);
    const bool chooses = resources.threads == 0 || avoids_gpu_;
    std::vector<std::unique_ptr<nn::Batch>> batches(chooses ? attributes.search_threads : resources.threads);
    for (auto& batch : batches) batch = cache_->make_batch();
    batches_ = std::move(batches);
    batch_size_ =
        std::min(attributes.batch_size, std::max(2, attributes.most_under_way / static_cast<int>(batches_.size())));
  }
  solver(resources);
  return loads;
}

void Equipment::drop_batches() {
  batches_.clear();
  cache_.reset();
}

void Equipment::leave_gpu() {
  drop_batches();
  backend_.reset();
  avoids_gpu_ = true;
}

void Equipment::clear_cache() {
  if (cache_) cache_->clear();
}

mcts::Crew::Tools Equipment::tools() {
  constexpr std::int64_t kSolverNodesOnSharedCores = 100'000;
  return {.batches = batches_,
          .batch_size = batch_size_,
          .smallest_batch = std::min(batch_size_, backend_->attributes().smallest_batch),
          .solver = resources_.root_mate_search ? solver_.get() : nullptr,
          .solver_nodes = backend_->attributes().shares_cores ? kSolverNodesOnSharedCores
                                                              : std::numeric_limits<std::int64_t>::max(),
          .tree_bytes = static_cast<std::int64_t>(hash_bytes(resources_) - cache_bytes_ - solver_bytes_)};
}

mate::Solver& Equipment::solver(const ResourceSettings& resources) {
  const std::size_t bytes = std::min(hash_bytes(resources) / 32, 512 * kMegabyte);
  if (!solver_ || bytes != solver_bytes_) {
    solver_.reset();
    solver_ = std::make_unique<mate::Solver>(bytes);
    solver_bytes_ = bytes;
  }
  return *solver_;
}

}  // namespace tokin::usi
