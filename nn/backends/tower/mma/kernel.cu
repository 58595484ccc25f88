// The portable tower kernel for ResNets, for compute capability 7.5 and later. It is compiled once for each
// TOKIN_CHANNELS and TOKIN_VARIANT, which is an Arithmetic.
#include "nn/backends/tower/mma/warp_worker.cuh"

namespace tokin::nn::tower::mma {

using Worker = WarpWorker<TOKIN_CHANNELS, Arithmetic::TOKIN_VARIANT>;
static_assert(sizeof(Worker::Memory) == shared_bytes(TOKIN_CHANNELS, Worker::kFormat));

// Two blocks share a multiprocessor, so that one multiplies while the other stores its results.
extern "C" __global__ void __launch_bounds__(kThreads, 2)
    tower(const __grid_constant__ Weights weights, const __grid_constant__ Pass pass) {
  run_board<Worker>(weights, pass);
}

}  // namespace tokin::nn::tower::mma
