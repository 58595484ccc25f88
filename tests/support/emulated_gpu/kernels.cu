#include "tests/support/emulated_gpu/cuda.cuh"
#include "tests/support/emulated_gpu/kernels.h"
// Only now that CUDA's words are defined:
#include "nn/backends/tower/attention/warp_worker.cuh"
#include "nn/backends/tower/mma/warp_worker.cuh"

namespace tokin::test {
namespace {

using namespace nn::tower;
using enum mma::Arithmetic;

// By arithmetic.
template <template <int, mma::Arithmetic> class Worker, int kChannels>
constexpr std::array kKernels = {mma::run_board<Worker<kChannels, kFp32Sums>>,
                                 mma::run_board<Worker<kChannels, kFp16Sums>>, mma::run_board<Worker<kChannels, kInt8>>,
                                 mma::run_board<Worker<kChannels, kCudaCores>>};

auto kernel_for(const Shape& shape, mma::Arithmetic arithmetic) {
  const int index = static_cast<int>(arithmetic);
  if (shape.attention_heads > 0) return kKernels<attention::WarpWorker, 192>[index];
  return shape.channels == 224 ? kKernels<mma::WarpWorker, 224>[index]
                               : mma::run_board<mma::WarpWorker<192, kFp16Sums>>;
}

}  // namespace

void emulate_kernel(mma::Arithmetic arithmetic, const Weights& weights, const Pass& pass) {
  for (blockIdx.x = 0; blockIdx.x < pass.boards; ++blockIdx.x) {
    // NaNs, so that reading what was never written shows.
    shared_bytes_of_block.fill(0xFF);
    emulated::run_block([&] { kernel_for(weights.shape, arithmetic)(weights, pass); });
  }
}

}  // namespace tokin::test
