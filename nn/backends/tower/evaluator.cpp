#include "nn/backends/tower/evaluator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "nn/backend_batch.h"
#include "nn/backends/cuda/context.h"
#include "nn/backends/tower/arguments.h"

namespace tokin::nn::tower {
namespace {

// A kernel and its weights on one GPU.
class LoadedKernel {
 public:
  LoadedKernel(const PackedNetwork& packed, const Kernel& kernel, const cuda::Gpu& gpu)
      : context_(gpu.number),
        module_(context_.module(kernel.image.words.data())),
        threads_(kernel.threads),
        shared_bytes_(kernel.shared_bytes),
        weights_{packed.shape,
                 store(kernel.weights),
                 store(packed.terms),
                 store(packed.policy_bias),
                 store(packed.dense_weights),
                 store(packed.dense_units)} {
    TOKIN_DRIVER(cuModuleGetFunction, &function_, module_.get(), "tower");
    TOKIN_DRIVER(cuFuncSetAttribute, function_, cuda::kMaxDynamicSharedBytesAttribute, shared_bytes_);
    int blocks = 0;
    TOKIN_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function_, threads_, shared_bytes_);
    wave_ = std::max(1, blocks) * gpu.multiprocessors;
  }

  const cuda::Context& context() const { return context_; }
  const Shape& shape() const { return weights_.shape; }
  // How many boards the GPU works on at once.
  int wave() const { return wave_; }

  void launch(const cuda::Resource& stream, Pass pass) const {
    Weights weights = weights_;
    std::array<void*, 2> arguments = {&weights, &pass};
    context_.enter();
    TOKIN_DRIVER(cuLaunchKernel, function_, pass.boards, 1, 1, threads_, 1, 1, shared_bytes_, stream.get(),
                 arguments.data(), nullptr);
  }

 private:
  template <class T>
  const T* store(const std::vector<T>& values) {
    return static_cast<const T*>(storage_.emplace_back(context_.upload(std::as_bytes(std::span(values)))).get());
  }

  cuda::Context context_;
  cuda::Resource module_;
  void* function_ = nullptr;
  int threads_;
  int shared_bytes_;
  int wave_ = 0;
  std::vector<cuda::Resource> storage_;
  Weights weights_;
};

// Each batch has its own stream, so the boards of the next take over every multiprocessor that falls idle.
class TowerBatch final : public BackendBatch {
 public:
  TowerBatch(const LoadedKernel& kernel, int capacity)
      : kernel_(kernel),
        requests_(context().pinned(capacity * sizeof(Request))),
        responses_(context().pinned(capacity * sizeof(Response))),
        dense_inputs_(context().zeros(dense_groups(capacity) * kernel.shape().dense_inputs() * sizeof(std::uint16_t))),
        finished_boards_(context().zeros(dense_groups(capacity) * sizeof(int))),
        stream_(context().stream()),
        spinning_event_(context().event(cuda::kUntimedEvent)),
        sleeping_event_(context().event(cuda::kUntimedEvent | cuda::kBlockingEvent)),
        pass_{.requests = static_cast<Request*>(context().address_on_device(requests_)),
              .responses = static_cast<Response*>(context().address_on_device(responses_)),
              .dense_inputs = static_cast<std::uint16_t*>(dense_inputs_.get()),
              .finished_boards = static_cast<int*>(finished_boards_.get())},
        last_pass_(stream_.get(), {stream_.get_deleter().context, cuda::driver().cuStreamSynchronize}) {
    use_memory(std::span(static_cast<Request*>(requests_.get()), capacity),
               std::span(static_cast<Response*>(responses_.get()), capacity));
  }

 private:
  static std::size_t dense_groups(int boards) { return (boards + kDenseBoards - 1) / kDenseBoards; }

  const cuda::Context& context() const { return kernel_.context(); }
  void* event() const { return should_spin() ? spinning_event_.get() : sleeping_event_.get(); }

  void start(int size) override {
    pass_.boards = size;
    kernel_.launch(stream_, pass_);
    TOKIN_DRIVER(cuEventRecord, event(), stream_.get());
#ifdef _WIN32
    // Windows holds launches back until somebody asks after them.
    is_finished();
#endif
  }

  bool is_finished() const override {
    const cuda::Status status = cuda::driver().cuEventQuery(event());
    if (status != cuda::kNotReady) cuda::check(status, "cuEventQuery");
    return status != cuda::kNotReady;
  }

  void finish() override { TOKIN_DRIVER(cuEventSynchronize, event()); }

  const LoadedKernel& kernel_;
  cuda::Resource requests_;
  cuda::Resource responses_;
  cuda::Resource dense_inputs_;
  cuda::Resource finished_boards_;
  cuda::Resource stream_;
  cuda::Resource spinning_event_;
  cuda::Resource sleeping_event_;
  Pass pass_;
  // Last, so that destruction waits for the stream before it frees what a pass uses.
  cuda::Resource last_pass_;
};

class TowerEvaluator final : public Evaluator {
 public:
  TowerEvaluator(const PackedNetwork& packed, const Kernel& kernel, const Settings& settings, const cuda::Gpu& gpu)
      : kernel_(packed, kernel, gpu), description_(fmt::format("{}, {}", gpu.name, kernel.description)) {
    // One wave: fewer boards take as long, and more take twice as long.
    const int batch_size = settings.batch_size > 0 ? settings.batch_size : kernel_.wave();
    // Launches of different streams run side by side. But each that is out of step with the others reads the weights
    // for itself, and where L2 cannot hold them all, device memory has the bandwidth for only a few such.
    const bool weights_stay_in_l2 = kernel.weights.size() + packed.dense_weights.size() < gpu.l2_bytes;
    attributes_ = gpu.attributes(batch_size, weights_stay_in_l2 ? kDenseBoards : kernel_.wave() / 2);
  }

  std::unique_ptr<Batch> make_batch() override { return std::make_unique<TowerBatch>(kernel_, attributes_.batch_size); }
  Attributes attributes() const override { return attributes_; }
  std::string description() const override { return description_; }

 private:
  LoadedKernel kernel_;
  std::string description_;
  Attributes attributes_;
};

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const PackedNetwork& packed, const Kernel& kernel, const Settings& settings,
                                          const cuda::Gpu& gpu) {
  return std::make_unique<TowerEvaluator>(packed, kernel, settings, gpu);
}

}  // namespace tokin::nn::tower
