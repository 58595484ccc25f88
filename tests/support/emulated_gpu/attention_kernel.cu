#include "tests/support/emulated_gpu/attention_kernel.h"
#include "tests/support/emulated_gpu/cuda.cuh"
// Only now that CUDA's words are defined:
#include "nn/backends/tower/attention/warp_worker.cuh"

namespace tokin::test {

void emulate_attention_kernel(nn::tower::mma::Arithmetic arithmetic, const nn::tower::Weights& weights,
                              const nn::tower::Pass& pass) {
  using namespace nn::tower;
  using enum mma::Arithmetic;
  constexpr std::array kKernels = {
      mma::run_board<attention::WarpWorker<192, kFp32Sums>>, mma::run_board<attention::WarpWorker<192, kFp16Sums>>,
      mma::run_board<attention::WarpWorker<192, kInt8>>, mma::run_board<attention::WarpWorker<192, kCudaCores>>};
  for (blockIdx.x = 0; blockIdx.x < pass.boards; ++blockIdx.x) {
    // NaNs, so that reading what was never written shows.
    shared_bytes_of_block.fill(0xFF);
    emulated::run_block([&] { kKernels[static_cast<int>(arithmetic)](weights, pass); });
  }
}

}  // namespace tokin::test
