// The portable tower kernel for attention networks, for compute capability 7.5 and later. It is compiled once for each
// TOKIN_CHANNELS and TOKIN_VARIANT, which is an Arithmetic.
#include "nn/backends/tower/attention/warp_worker.cuh"

namespace tokin::nn::tower::attention {

using Worker = WarpWorker<TOKIN_CHANNELS, mma::Arithmetic::TOKIN_VARIANT>;
static_assert(sizeof(Worker::Memory) == shared_bytes(TOKIN_CHANNELS));

// Where two blocks share a multiprocessor, one multiplies while the other takes a softmax or a norm.
extern "C" __global__ void __launch_bounds__(mma::kThreads, 2)
    tower(const __grid_constant__ Weights weights, const __grid_constant__ Pass pass) {
  mma::run_board<Worker>(weights, pass);
}

}  // namespace tokin::nn::tower::attention
