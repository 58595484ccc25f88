#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>

#include "engine/rules/movegen.h"
#include "nn/backend_batch.h"
#include "nn/backends/cudnn/ceiling.h"
#include "nn/backends/cudnn/device_network.h"
#include "nn/backends/cudnn/library.h"
#include "nn/encoding.h"

namespace tokin::nn::cudnn {
namespace {

// Two passes at once fill the gaps that one leaves between its kernels. More would only make each take longer.
constexpr int kLanes = 2;

std::string cudnn_version() { return fmt::format("{}.{}", cudnnGetVersion() / 10000, cudnnGetVersion() / 100 % 100); }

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
  Stream stream;
  DeviceNetwork::Workspace workspace;
  std::mutex mutex;
};

class CudnnEvaluator final : public Evaluator {
 public:
  CudnnEvaluator(const Network& network, const Settings& settings, const cuda::Gpu& gpu)
      : gpu_(gpu),
        description_(fmt::format("{}, cuDNN {}, {}", gpu.name, cudnn_version(), settings.precision)),
        sizes_(pass_sizes(settings.batch_size > 0     ? settings.batch_size
                          : gpu.multiprocessors >= 80 ? 256
                                                      : 128)),
        network_(network, Precision::named(settings.precision)) {
    for (Lane& lane : lanes_) {
      lane.stream = make_stream();
      lane.workspace = network_.make_workspace(batch_size());
    }
    choose_algorithms();
  }

  std::unique_ptr<Batch> make_batch() override;
  Attributes attributes() const override { return gpu_.attributes(sizes_.back(), sizes_.back()); }
  std::string description() const override { return description_; }

 private:
  friend class CudnnBatch;

  void choose_algorithms() {
    const PinnedMemory request_memory = allocate_pinned(batch_size() * sizeof(Request));
    const PinnedMemory response_memory = allocate_pinned(batch_size() * sizeof(Response));
    auto* requests = static_cast<Request*>(request_memory.get());
    // Timing on zeros would flatter every algorithm.
    Position position;
    for (int index = 0; index < batch_size(); ++index) {
      if (index % Convolutions::kProbeBoards == 0) position = Position();
      position.play(legal_moves(position)[index % Convolutions::kProbeBoards]);
      encode_position(position, requests[index].features);
    }
    Lane& lane = lanes_[0];
    // The full batch chooses first, as its speed matters most.
    for (auto size = sizes_.end(); size != sizes_.begin();) {
      try {
        network_.enqueue(lane.stream.get(), *--size, requests, static_cast<Response*>(response_memory.get()),
                         lane.workspace);
      } catch (const NoMatchingEngine&) {
        spdlog::debug("passes of {} boards would give other results, and run as larger ones", *size);
        size = sizes_.erase(size);
      }
    }
    TOKIN_CHECK(cudaStreamSynchronize(lane.stream.get()));
  }

  cuda::Gpu gpu_;
  std::string description_;
  std::vector<int> sizes_;
  std::array<Lane, kLanes> lanes_;
  // Guards the two members below.
  std::mutex mutex_;
  DeviceNetwork network_;
  std::size_t batches_made_ = 0;
};

// The kernels read requests from pinned memory and write responses to it, so only the bytes in use cross the bus.
class CudnnBatch final : public BackendBatch {
 public:
  CudnnBatch(CudnnEvaluator& evaluator, Lane& lane)
      : evaluator_(evaluator),
        lane_(lane),
        request_memory_(allocate_pinned(evaluator.batch_size() * sizeof(Request))),
        response_memory_(allocate_pinned(evaluator.batch_size() * sizeof(Response))),
        spinning_event_(make_event(cudaEventDisableTiming)),
        sleeping_event_(make_event(cudaEventDisableTiming | cudaEventBlockingSync)) {
    const std::span requests(static_cast<Request*>(request_memory_.get()), evaluator.batch_size());
    const std::span responses(static_cast<Response*>(response_memory_.get()), evaluator.batch_size());
    use_memory(requests, responses);
    // Not the lane's stream, whose events other threads may be waiting for.
    const Stream recorder = make_stream();
    for (const int size : evaluator.sizes_) {
      graphs_.push_back(capture(recorder.get(), [&] {
        evaluator.network_.enqueue(recorder.get(), size, requests.data(), responses.data(), lane.workspace);
      }));
    }
    TOKIN_CHECK(cudaStreamSynchronize(recorder.get()));
  }

  ~CudnnBatch() override {
    if (in_flight_ == nullptr) return;
    if (const cudaError_t status = cudaEventSynchronize(in_flight_); status != cudaSuccess)
      report_failed_release(status);
  }

 private:
  void start(int size) override {
    const Graph& graph = graphs_[std::ranges::lower_bound(evaluator_.sizes_, size) - evaluator_.sizes_.begin()];
    TOKIN_CHECK(cudaSetDevice(evaluator_.gpu_.number));
    in_flight_ = should_spin() ? spinning_event_.get() : sleeping_event_.get();
    const std::scoped_lock lock(lane_.mutex);
    TOKIN_CHECK(cudaGraphLaunch(graph.get(), lane_.stream.get()));
    TOKIN_CHECK(cudaEventRecord(in_flight_, lane_.stream.get()));
  }

  bool is_finished() const override {
    const cudaError_t status = cudaEventQuery(in_flight_);
    if (status != cudaErrorNotReady) check(status, "cudaEventQuery");
    return status != cudaErrorNotReady;
  }

  void finish() override { TOKIN_CHECK(cudaEventSynchronize(std::exchange(in_flight_, nullptr))); }

  CudnnEvaluator& evaluator_;
  Lane& lane_;
  PinnedMemory request_memory_;
  PinnedMemory response_memory_;
  Event spinning_event_;
  Event sleeping_event_;
  cudaEvent_t in_flight_ = nullptr;
  std::vector<Graph> graphs_;
};

std::unique_ptr<Batch> CudnnEvaluator::make_batch() {
  const std::scoped_lock lock(mutex_);
  TOKIN_CHECK(cudaSetDevice(gpu_.number));
  return std::make_unique<CudnnBatch>(*this, lanes_[batches_made_++ % kLanes]);
}

std::unique_ptr<Evaluator> make_evaluator(const Network& network, const Settings& settings, const cuda::Gpu& gpu) {
  TOKIN_CHECK(cudaSetDevice(gpu.number));
  return std::make_unique<CudnnEvaluator>(network, settings, gpu);
}

constexpr Library kLibrary = {cudnn_version, make_evaluator, measure_ceiling};

}  // namespace
}  // namespace tokin::nn::cudnn

const tokin::nn::cudnn::Library* tokin_cudnn_library() { return &tokin::nn::cudnn::kLibrary; }
