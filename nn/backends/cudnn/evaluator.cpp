#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <bit>

#include "nn/backends/cudnn/backend.h"
#include "nn/backends/cudnn/lane.h"
#include "nn/backends/cudnn/pass_queue.h"

namespace tokin::nn::cudnn {
namespace {

// Two passes at once fill the gaps that one leaves between its kernels. More would only make each take longer.
using Lanes = std::array<Lane, 2>;
using Queue = PassQueue<Lane, cuda::GpuBatch>;

constexpr int kSmallestPass = 16;

// A pass runs as the smallest of these sizes that holds it; each has its own algorithms and its own graph.
std::vector<int> pass_sizes(int batch_size) {
  std::vector<int> sizes;
  for (int size = kSmallestPass; size < batch_size;
       size += std::max(kSmallestPass, static_cast<int>(std::bit_floor(1U * size)) / 4))
    sizes.push_back(size);
  sizes.push_back(batch_size);
  return sizes;
}

class CudnnBatch final : public cuda::GpuBatch {
 public:
  CudnnBatch(const cuda::Context& context, int capacity, Queue& queue, const Lanes& lanes)
      : GpuBatch(context, capacity), queue_(queue) {
    for (const Lane& lane : lanes) last_passes_.push_back(lane.guard());
  }
  ~CudnnBatch() override { queue_.withdraw(*this); }

 private:
  void start(int /*size*/) override { queue_.submit(*this); }
  bool is_finished() const override { return queue_.has_launched(*this) && GpuBatch::is_finished(); }
  void finish() override {
    queue_.await_launch(*this);
    GpuBatch::finish();
    // Its lane has just become idle for others.
    queue_.has_launched(*this);
  }

  Queue& queue_;
  std::vector<cuda::Resource> last_passes_;
};

class CudnnEvaluator final : public Evaluator {
 public:
  CudnnEvaluator(const Network& network, const Settings& settings, const cuda::Gpu& gpu)
      : description_(fmt::format("{}, cuDNN {}, {}", gpu.name, version(), settings.precision)),
        attributes_(gpu.attributes(settings.batch_size > 0     ? settings.batch_size
                                   : gpu.multiprocessors >= 80 ? 512
                                                               : 128)),
        device_(gpu, Precision::named(settings.precision)),
        network_(network, device_),
        lanes_{Lane(device_, network_, batch_size()), Lane(device_, network_, batch_size())},
        queue_(lanes_, batch_size()) {
    // Batches share passes, so their size hardly matters.
    attributes_.smallest_batch = std::min(kSmallestPass, batch_size());
    // The full pass chooses its algorithms first, as its speed matters most.
    const std::vector<int> sizes = pass_sizes(batch_size());
    for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) {
      try {
        for (Lane& lane : lanes_) lane.add_size(*size);
      } catch (const NoMatchingEngine&) {
        spdlog::debug("passes of {} boards would give other results, and run as larger ones", *size);
      }
    }
  }

  std::unique_ptr<Batch> make_batch() override {
    return std::make_unique<CudnnBatch>(device_.context(), batch_size(), queue_, lanes_);
  }
  Attributes attributes() const override { return attributes_; }
  std::string description() const override { return description_; }

 private:
  std::string description_;
  Attributes attributes_;
  Device device_;
  DeviceNetwork network_;
  Lanes lanes_;
  Queue queue_;
};

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const Network& network, const Settings& settings, const cuda::Gpu& gpu) {
  return std::make_unique<CudnnEvaluator>(network, settings, gpu);
}

}  // namespace tokin::nn::cudnn
