#include "nn/backends/tower/evaluator.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "nn/backends/cuda/gpu_batch.h"
#include "nn/backends/tower/arguments.h"
#include "nn/smallest_batch.h"

namespace tokin::nn::tower {
namespace {

// A kernel and its weights on one GPU.
class LoadedKernel {
 public:
  LoadedKernel(const PackedNetwork& packed, const Kernel& kernel, const cuda::Gpu& gpu)
      : context_(gpu.number),
        threads_(kernel.threads),
        shared_bytes_(kernel.shared_bytes),
        weights_{packed.shape,
                 store(kernel.weights),
                 store(packed.terms),
                 store(packed.policy_bias),
                 store(packed.dense_weights),
                 store(packed.dense_units)} {
    for (const Kernel::Code& code : kernel.code) {
      Function& function = functions_.emplace_back(
          Function{context_.module(code.image.words.data()), fmt::format("{}, {}", gpu.name, code.description)});
      TOKIN_DRIVER(cuModuleGetFunction, &function.handle, function.module.get(), "tower");
      TOKIN_DRIVER(cuFuncSetAttribute, function.handle, cuda::kMaxDynamicSharedBytesAttribute, shared_bytes_);
    }
    int blocks = 0;
    TOKIN_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks, functions_[0].handle, threads_, shared_bytes_);
    wave_ = std::max(1, blocks) * gpu.multiprocessors;
  }

  const cuda::Context& context() const { return context_; }
  const Shape& shape() const { return weights_.shape; }
  // How many boards the GPU works on at once.
  int wave() const { return wave_; }

  const std::string& description() const { return functions_[in_use_].description; }

  // Returns which of the kernel's codes it has launched.
  std::size_t launch(const cuda::Resource& stream, Pass pass) const {
    Weights weights = weights_;
    std::array<void*, 2> arguments = {&weights, &pass};
    const std::size_t code = in_use_;
    context_.enter();
    TOKIN_DRIVER(cuLaunchKernel, functions_[code].handle, pass.boards, 1, 1, threads_, 1, 1, shared_bytes_,
                 stream.get(), arguments.data(), nullptr);
    return code;
  }

  // After that code has overflowed. False if there is none with wider sums.
  bool widen_sums(std::size_t code) {
    if (code + 1 == functions_.size()) return false;
    if (in_use_.compare_exchange_strong(code, code + 1))
      spdlog::warn("the network overflows FP16 sums; going on with {}", description());
    return true;
  }

 private:
  struct Function {
    cuda::Resource module;
    std::string description;
    void* handle = nullptr;
  };

  template <class T>
  const T* store(const std::vector<T>& values) {
    return static_cast<const T*>(storage_.emplace_back(context_.upload(std::as_bytes(std::span(values)))).get());
  }

  cuda::Context context_;
  std::vector<Function> functions_;
  std::atomic<std::size_t> in_use_ = 0;
  int threads_;
  int shared_bytes_;
  int wave_ = 0;
  std::vector<cuda::Resource> storage_;
  Weights weights_;
};

// Each batch has its own stream, so the boards of the next take over every multiprocessor that falls idle.
class TowerBatch final : public cuda::GpuBatch {
 public:
  TowerBatch(LoadedKernel& kernel, int capacity)
      : GpuBatch(kernel.context(), capacity),
        kernel_(kernel),
        dense_inputs_(context().zeros(dense_groups(capacity) * kernel.shape().dense_inputs() * sizeof(std::uint16_t))),
        finished_boards_(context().zeros(dense_groups(capacity) * sizeof(int))),
        stream_(context().stream()),
        pass_{.requests = requests(),
              .responses = responses(),
              .dense_inputs = static_cast<std::uint16_t*>(dense_inputs_.get()),
              .finished_boards = static_cast<int*>(finished_boards_.get())},
        last_pass_(context().guard(stream_.get())) {}

 private:
  static std::size_t dense_groups(int boards) { return (boards + kDenseBoards - 1) / kDenseBoards; }

  const cuda::Context& context() const { return kernel_.context(); }

  void start(int size) override {
    pass_.boards = size;
    code_ = kernel_.launch(stream_, pass_);
    mark_end(stream_.get());
  }
  bool raise_precision() override { return kernel_.widen_sums(code_); }

  LoadedKernel& kernel_;
  cuda::Resource dense_inputs_;
  cuda::Resource finished_boards_;
  cuda::Resource stream_;
  Pass pass_;
  std::size_t code_ = 0;
  // Last, so that destruction waits for the stream before it frees what a pass uses.
  cuda::Resource last_pass_;
};

class TowerEvaluator final : public Evaluator {
 public:
  TowerEvaluator(const PackedNetwork& packed, const Kernel& kernel, const Settings& settings, const cuda::Gpu& gpu)
      : kernel_(packed, kernel, gpu) {
    // One wave: fewer boards take as long, and more take twice as long.
    const int batch_size = settings.batch_size > 0 ? settings.batch_size : kernel_.wave();
    attributes_ = gpu.attributes(batch_size);
    // In a search, unlike in the trial, launches are out of step, so each reads the weights for itself. Where L2 cannot
    // hold them all, device memory has the bandwidth for only a few such.
    const bool weights_stay_in_l2 = kernel.weights.size() + packed.dense_weights.size() < gpu.l2_bytes;
    attributes_.smallest_batch = measure_smallest_batch(*this, weights_stay_in_l2 ? kDenseBoards : kernel_.wave() / 2);
  }

  std::unique_ptr<Batch> make_batch() override { return std::make_unique<TowerBatch>(kernel_, attributes_.batch_size); }
  Attributes attributes() const override { return attributes_; }
  std::string description() const override { return kernel_.description(); }

 private:
  LoadedKernel kernel_;
  Attributes attributes_;
};

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const PackedNetwork& packed, const Kernel& kernel, const Settings& settings,
                                          const cuda::Gpu& gpu) {
  return std::make_unique<TowerEvaluator>(packed, kernel, settings, gpu);
}

}  // namespace tokin::nn::tower
