#include "nn/cuda/tower/evaluator.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "io/error.h"
#include "nn/backend_batch.h"
#include "nn/cuda/runtime.h"
#include "nn/cuda/tower/kernel.h"
#include "nn/cuda/tower/packing.h"
#include "nn/device_group.h"

namespace tokin::nn::cuda::tower {
namespace {

// Spinning answers sooner than sleeping, which matters only when the pass is short.
constexpr int kMostWavesToSpinFor = 2;

// Each batch has its own stream, so the boards of the next take over every multiprocessor that falls idle.
class TowerBatch final : public BackendBatch {
 public:
  TowerBatch(const Weights& weights, int device, int multiprocessors, int capacity)
      : weights_(weights),
        device_(device),
        multiprocessors_(multiprocessors),
        requests_(allocate_pinned(capacity * sizeof(Request))),
        responses_(allocate_pinned(capacity * sizeof(Response))),
        features_(allocate(parties(capacity) * weights.shape.party_features() * sizeof(std::uint16_t))),
        finished_boards_(allocate(parties(capacity) * sizeof(int))),
        stream_(make_stream()),
        spinning_event_(make_event(cudaEventDisableTiming)),
        sleeping_event_(make_event(cudaEventDisableTiming | cudaEventBlockingSync)),
        pass_{0, static_cast<Request*>(requests_.get()), static_cast<Response*>(responses_.get()), features_.get(),
              static_cast<int*>(finished_boards_.get())} {
    use_memory(std::span(static_cast<Request*>(requests_.get()), capacity), std::span(pass_.responses, capacity));
  }

  ~TowerBatch() override {
    if (const cudaError_t status = cudaStreamSynchronize(stream_.get()); status != cudaSuccess)
      report_failed_release(status);
  }

 private:
  static std::size_t parties(int boards) { return (boards + kPartyBoards - 1) / kPartyBoards; }

  cudaEvent_t event() const {
    return pass_.boards <= kMostWavesToSpinFor * multiprocessors_ ? spinning_event_.get() : sleeping_event_.get();
  }

  void start(int size) override {
    pass_.boards = size;
    TOKIN_CHECK(cudaSetDevice(device_));
    TOKIN_CHECK(launch(stream_.get(), weights_, pass_));
    TOKIN_CHECK(cudaEventRecord(event(), stream_.get()));
  }

  void finish() override { TOKIN_CHECK(cudaEventSynchronize(event())); }

  const Weights& weights_;
  int device_;
  int multiprocessors_;
  PinnedMemory requests_;
  PinnedMemory responses_;
  DeviceMemory features_;
  DeviceMemory finished_boards_;
  Stream stream_;
  Event spinning_event_;
  Event sleeping_event_;
  Pass pass_;
};

class TowerEvaluator final : public Evaluator {
 public:
  TowerEvaluator(const PackedNetwork& packed, const Settings& settings, int device, const cudaDeviceProp& properties)
      : device_(device),
        multiprocessors_(properties.multiProcessorCount),
        // One wave: fewer boards take as long, and more take twice as long.
        batch_size_(settings.batch_size > 0 ? settings.batch_size : multiprocessors_),
        description_(fmt::format("{}, tower kernel, {}", properties.name, settings.precision)),
        weights_{packed.shape,
                 store(packed.streams),
                 store(packed.terms),
                 store(packed.policy_bias),
                 store(packed.dense_weights),
                 store(packed.dense_units)} {
    TOKIN_CHECK(prepare(packed.shape));
  }

  std::unique_ptr<Batch> make_batch() override {
    TOKIN_CHECK(cudaSetDevice(device_));
    return std::make_unique<TowerBatch>(weights_, device_, multiprocessors_, batch_size_);
  }
  // Launches of different streams run side by side, and a party shares one reading of the dense weights.
  Attributes attributes() const override { return gpu_attributes(multiprocessors_, batch_size_, kPartyBoards); }
  std::string description() const override { return description_; }

 private:
  template <class T>
  const T* store(const std::vector<T>& values) {
    return static_cast<const T*>(storage_.emplace_back(upload(std::as_bytes(std::span(values)))).get());
  }

  int device_;
  int multiprocessors_;
  int batch_size_;
  std::string description_;
  std::vector<DeviceMemory> storage_;
  Weights weights_;
};

// Empty if there is none.
std::string obstacle(const Network& network, const Settings& settings, const cudaDeviceProp& properties) {
  if (properties.major != 9 || properties.minor != 0) return fmt::format("{} is not a Hopper GPU", properties.name);
  if (settings.precision != "fp16-tc" && settings.precision != "fp8-tc")
    return fmt::format("the precision is {}, not fp16-tc or fp8-tc", settings.precision);
  const std::string feature = misfit(network);
  return feature.empty() ? "" : "the network has " + feature;
}

}  // namespace

bool is_chosen(const Network& network, const Settings& settings, const cudaDeviceProp& properties) {
  const bool is_fp8 = settings.precision == "fp8-tc";
  if (settings.kernel == "cudnn") {
    if (is_fp8) throw Error("fp8-tc needs the tower kernel, but cudnn was asked for");
    return false;
  }
  const std::string cause = obstacle(network, settings, properties);
  if (cause.empty()) return true;
  if (is_fp8) throw Error("fp8-tc needs the tower kernel, which cannot be used: {}", cause);
  if (settings.kernel == "tower") throw Error("the tower kernel cannot be used: {}", cause);
  spdlog::debug("not using the tower kernel: {}", cause);
  return false;
}

std::unique_ptr<Evaluator> make_evaluator(const Network& network, const Settings& settings, int device,
                                          const cudaDeviceProp& properties) {
  const Format format = settings.precision == "fp8-tc" ? Format::kFp8 : Format::kFp16;
  return std::make_unique<TowerEvaluator>(pack(network, format), settings, device, properties);
}

}  // namespace tokin::nn::cuda::tower
