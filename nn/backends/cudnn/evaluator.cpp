#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>

#include "engine/rules/movegen.h"
#include "nn/backends/cuda/gpu_batch.h"
#include "nn/backends/cudnn/backend.h"
#include "nn/backends/cudnn/device_network.h"
#include "nn/encoding.h"
#include "nn/smallest_batch.h"

namespace tokin::nn::cudnn {
namespace {

// Two passes at once fill the gaps that one leaves between its kernels. More would only make each take longer.
constexpr int kLanes = 2;

// A batch runs as the smallest of these sizes that holds it; each has its own algorithms and its own graph.
std::vector<int> pass_sizes(int batch_size) {
  std::vector<int> sizes;
  for (int size = 16; size < batch_size; size += std::clamp(size, 16, std::max(64, batch_size / 4)))
    sizes.push_back(size);
  sizes.push_back(batch_size);
  return sizes;
}

// A stream and the memory of its passes. Batches queue on it, first come first served.
struct Lane {
  cuda::Resource stream;
  DeviceNetwork::Workspace workspace;
  std::mutex mutex;
};

class CudnnEvaluator final : public Evaluator {
 public:
  CudnnEvaluator(const Network& network, const Settings& settings, const cuda::Gpu& gpu)
      : description_(fmt::format("{}, cuDNN {}, {}", gpu.name, version(), settings.precision)),
        sizes_(pass_sizes(settings.batch_size > 0     ? settings.batch_size
                          : gpu.multiprocessors >= 80 ? 256
                                                      : 128)),
        attributes_(gpu.attributes(sizes_.back())),
        device_(gpu, Precision::named(settings.precision)),
        network_(network, device_) {
    for (Lane& lane : lanes_) {
      lane.stream = device_.context().stream();
      lane.workspace = network_.make_workspace(batch_size());
    }
    choose_algorithms();
    attributes_.smallest_batch = measure_smallest_batch(*this, sizes_.front());
  }

  std::unique_ptr<Batch> make_batch() override;
  Attributes attributes() const override { return attributes_; }
  std::string description() const override { return description_; }

 private:
  friend class CudnnBatch;

  void choose_algorithms() {
    const cuda::Context& context = device_.context();
    const cuda::Resource request_memory = context.pinned(batch_size() * sizeof(Request));
    const cuda::Resource response_memory = context.pinned(batch_size() * sizeof(Response));
    auto* requests = static_cast<Request*>(request_memory.get());
    // Timing on zeros would flatter every algorithm.
    Position position;
    for (int index = 0; index < batch_size(); ++index) {
      if (index % Convolutions::kProbeBoards == 0) position = Position();
      position.play(legal_moves(position)[index % Convolutions::kProbeBoards]);
      encode_position(position, requests[index].features);
    }
    Lane& lane = lanes_[0];
    const cuda::Resource last_pass = context.guard(lane.stream.get());
    // The full batch chooses first, as its speed matters most.
    for (auto size = sizes_.end(); size != sizes_.begin();) {
      try {
        network_.enqueue(lane.stream.get(), *--size, static_cast<Request*>(context.address_on_device(request_memory)),
                         static_cast<Response*>(context.address_on_device(response_memory)), lane.workspace);
      } catch (const NoMatchingEngine&) {
        spdlog::debug("passes of {} boards would give other results, and run as larger ones", *size);
        size = sizes_.erase(size);
      }
    }
    TOKIN_DRIVER(cuStreamSynchronize, lane.stream.get());
  }

  std::string description_;
  std::vector<int> sizes_;
  Attributes attributes_;
  Device device_;
  std::array<Lane, kLanes> lanes_;
  // Guards the two members below.
  std::mutex mutex_;
  DeviceNetwork network_;
  std::size_t batches_made_ = 0;
};

class CudnnBatch final : public cuda::GpuBatch {
 public:
  CudnnBatch(CudnnEvaluator& evaluator, Lane& lane)
      : GpuBatch(evaluator.device_.context(), evaluator.batch_size()), evaluator_(evaluator), lane_(lane) {
    const cuda::Context& context = evaluator.device_.context();
    // Not the lane's stream, whose events other threads may be waiting for.
    const cuda::Resource recorder = context.stream();
    for (const int size : evaluator.sizes_) {
      graphs_.push_back(context.capture(recorder.get(), [&] {
        evaluator.network_.enqueue(recorder.get(), size, requests(), responses(), lane.workspace);
      }));
    }
    TOKIN_DRIVER(cuStreamSynchronize, recorder.get());
    last_pass_ = context.guard(lane.stream.get());
  }

 private:
  void start(int size) override {
    const auto& graph = graphs_[std::ranges::lower_bound(evaluator_.sizes_, size) - evaluator_.sizes_.begin()];
    evaluator_.device_.context().enter();
    const std::scoped_lock lock(lane_.mutex);
    TOKIN_DRIVER(cuGraphLaunch, graph.get(), lane_.stream.get());
    mark_end(lane_.stream.get());
  }

  CudnnEvaluator& evaluator_;
  Lane& lane_;
  std::vector<cuda::Resource> graphs_;
  // Last, so that destruction waits for the stream before it frees what a pass uses.
  cuda::Resource last_pass_;
};

std::unique_ptr<Batch> CudnnEvaluator::make_batch() {
  const std::scoped_lock lock(mutex_);
  return std::make_unique<CudnnBatch>(*this, lanes_[batches_made_++ % kLanes]);
}

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const Network& network, const Settings& settings, const cuda::Gpu& gpu) {
  return std::make_unique<CudnnEvaluator>(network, settings, gpu);
}

}  // namespace tokin::nn::cudnn
