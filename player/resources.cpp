#include "player/resources.h"

#include <limits>
#include <utility>

#include "io/error.h"

namespace tokin::player {
namespace {

constexpr std::size_t kMegabyte = 1 << 20;

std::size_t hash_bytes(const ResourceSettings& sizes) { return sizes.hash_megabytes * kMegabyte; }

}  // namespace

bool Resources::prepare(nn::Settings network, const ResourceSettings& sizes, int cores) {
  if (network.cpu_threads == 0) network.cpu_threads = cores;
  if (network != network_) avoids_gpu_ = false;
  const bool loads = !backend_ || network != network_;
  if (loads || sizes != sizes_ || cores != cores_) drop_batches();
  network_ = network;
  sizes_ = sizes;
  cores_ = cores;
  if (loads) {
    backend_.reset();
    nn::Settings settings = network;
    if (avoids_gpu_) {
      settings.backend = "cpu";
      settings.batch_size = 0;
    }
    backend_ = factory_(settings, notify_);
    description_ = backend_->description();
  }
  try {
    if (batches_.empty()) make_batches();
  } catch (const Error& error) {
    if (network.backend != "auto" || !backend_->attributes().may_be_lost) throw;
    return fall_back(fmt::format("the GPU has failed ({})", error.what()));
  }
  solver(sizes);
  return loads;
}

void Resources::make_batches() {
  const nn::Attributes attributes = backend_->attributes();
  cache_ = std::make_unique<nn::CachedEvaluator>(*backend_, std::min(hash_bytes(sizes_) / 8, 1024 * kMegabyte));
  int threads = cores_ > 0 && !attributes.shares_cores ? cores_ : attributes.search_threads;
  if (sizes_.threads > 0 && !avoids_gpu_) threads = sizes_.threads;
  std::vector<std::unique_ptr<nn::Batch>> batches(threads);
  for (auto& batch : batches) batch = cache_->make_batch();
  batches_ = std::move(batches);
  batch_size_ = std::min(attributes.batch_size, std::max(2, attributes.most_under_way / threads));
}

void Resources::drop_batches() {
  batches_.clear();
  cache_.reset();
}

bool Resources::recover_after_search(bool has_failed) {
  if (const std::string now = backend_->description(); std::exchange(description_, now) != now)
    notify_({Level::kWarning, "the network has overflowed; going on with " + now});
  // One fault may be due to one position. Two in a row suggest a CUDA error, after which this process cannot use the
  // GPU.
  faults_in_a_row_ = has_failed ? faults_in_a_row_ + 1 : 0;
  if (faults_in_a_row_ < 2 || !backend_->attributes().may_be_lost) return false;
  return fall_back("the GPU has failed twice in a row");
}

bool Resources::fall_back(const std::string& cause) {
  notify_({Level::kWarning, fmt::format("{}; falling back to the CPU", cause)});
  drop_batches();
  backend_.reset();
  avoids_gpu_ = true;
  return prepare(network_, sizes_, cores_);
}

void Resources::clear_cache() {
  if (cache_) cache_->clear();
}

mcts::ThreadPool::Config Resources::thread_config() const {
  constexpr std::int64_t kSolverNodesOnSharedCores = 100'000;
  return {.batches = batches_,
          .batch_size = batch_size_,
          .smallest_batch = std::min(batch_size_, backend_->attributes().smallest_batch),
          .solver = sizes_.root_mate_search ? solver_.get() : nullptr,
          .solver_nodes = backend_->attributes().shares_cores ? kSolverNodesOnSharedCores
                                                              : std::numeric_limits<std::int64_t>::max()};
}

std::int64_t Resources::tree_bytes() const {
  return static_cast<std::int64_t>(hash_bytes(sizes_) - cache_->bytes() - solver_bytes_);
}

mate::Solver& Resources::solver(const ResourceSettings& sizes) {
  const std::size_t bytes = std::min(hash_bytes(sizes) / 32, 512 * kMegabyte);
  if (!solver_ || bytes != solver_bytes_) {
    solver_.reset();
    solver_ = std::make_unique<mate::Solver>(bytes);
    solver_bytes_ = bytes;
  }
  return *solver_;
}

}  // namespace tokin::player
