#pragma once

#include "nn/backends/tower/hopper/layout.h"
#include "nn/backends/tower/ptx.cuh"

// The instructions of sm_90a that CUDA C++ has no functions for.
namespace tokin::nn::tower::hopper {

__device__ inline void start_cell_copy(SharedAddress cell, const void* global) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(cell), "l"(global) : "memory");
}
__device__ inline void await_cell_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

// Among the block's first `threads`.
__device__ inline void sync_first(int threads) { asm volatile("bar.sync 1, %0;" ::"r"(threads) : "memory"); }

// Makes this thread's writes to shared memory visible to the Tensor Cores and the copy engine.
__device__ inline void publish_writes() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// An mbarrier. Its phases alternate in parity, starting with 0.
class Barrier {
 public:
  __device__ void initialise(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address_of(this)), "r"(arrivals) : "memory");
  }

  __device__ void arrive() {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address_of(this)) : "memory");
  }

  // An arrival that counts once the bytes have been copied.
  __device__ void arrive_with_copy(void* shared, const void* global, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address_of(this)), "r"(bytes)
                 : "memory");
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(
                     address_of(shared)),
                 "l"(global), "r"(bytes), "r"(address_of(this))
                 : "memory");
  }

  // Until the phase of that parity is over.
  __device__ void wait(int parity) {
    asm volatile(
        "{ .reg .pred over;\n"
        "again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1;\n"
        "@!over bra again; }" ::"r"(address_of(this)),
        "r"(parity)
        : "memory");
  }

 private:
  std::uint64_t state_;
};

// A thread's share of 64 channels by kColumns cells. Of each run of 8 columns it has columns 2 * (lane % 4) and the
// next, first in channel 16 * warp + lane / 4 and then in the channel 8 later.
constexpr int kRunColumns = 8;
constexpr int kRuns = kColumns / kRunColumns;
using Sums = float[kRuns][4];

// An unswizzled operand of wgmma: consecutive cells, in two planes that are `plane_bytes` apart. Adding n moves it by n
// cells.
__device__ inline std::uint64_t describe_operand(SharedAddress first_cell, int plane_bytes) {
  const std::uint32_t low = first_cell / kCellBytes | plane_bytes / kCellBytes << 16;
  return std::uint64_t{kRunColumns} << 32 | low;
}

#define TOKIN_RUN(run) "+f"(sums[run][0]), "+f"(sums[run][1]), "+f"(sums[run][2]), "+f"(sums[run][3])
#define TOKIN_TEN_RUNS                                                                                            \
  TOKIN_RUN(0), TOKIN_RUN(1), TOKIN_RUN(2), TOKIN_RUN(3), TOKIN_RUN(4), TOKIN_RUN(5), TOKIN_RUN(6), TOKIN_RUN(7), \
      TOKIN_RUN(8), TOKIN_RUN(9)
#define TOKIN_FORTY_SUMS                                                                       \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, " \
  "%20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39"
#define TOKIN_WGMMA(shape, operands, ...)                                                             \
  if constexpr (kFormat == Format::kFp16) {                                                           \
    asm volatile("wgmma.mma_async.sync.aligned." shape "k16.f32.f16.f16 " operands ", 1, 1, 1, 0, 0;" \
                 : __VA_ARGS__                                                                        \
                 : "l"(tile), "l"(planes));                                                           \
  } else {                                                                                            \
    asm volatile("wgmma.mma_async.sync.aligned." shape "k32.f32.e4m3.e4m3 " operands ", 1, 1, 1;"     \
                 : __VA_ARGS__                                                                        \
                 : "l"(tile), "l"(planes));                                                           \
  }

// Starts sums += tile * planes for a whole warpgroup, on the first kCount runs.
template <Format kFormat, int kCount>
__device__ inline void start_product(Sums& sums, std::uint64_t tile, std::uint64_t planes) {
  if constexpr (kCount == 10) {
    TOKIN_WGMMA("m64n80", "{" TOKIN_FORTY_SUMS "}, %40, %41", TOKIN_TEN_RUNS)
  } else {
    static_assert(kCount == 12);
    TOKIN_WGMMA("m64n96", "{" TOKIN_FORTY_SUMS ", %40, %41, %42, %43, %44, %45, %46, %47}, %48, %49", TOKIN_TEN_RUNS,
                TOKIN_RUN(10), TOKIN_RUN(11))
  }
}

// Keeps the compiler from moving any use of the sums across this point.
__device__ inline void pin(Sums& sums) { asm volatile("" : TOKIN_TEN_RUNS, TOKIN_RUN(10), TOKIN_RUN(11)::"memory"); }

#undef TOKIN_WGMMA
#undef TOKIN_FORTY_SUMS
#undef TOKIN_TEN_RUNS
#undef TOKIN_RUN

__device__ inline void open_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
__device__ inline void close_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// For all but the last kPending groups of products that were closed.
template <int kPending>
__device__ inline void await_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(kPending) : "memory");
}

// Stores four 8x8 matrices of 16-bit elements, each column as a cell. Lane 8 * matrix + column names that cell.
__device__ inline void store_columns(SharedAddress cell, const std::uint32_t (&matrices)[4]) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(cell), "r"(matrices[0]),
               "r"(matrices[1]), "r"(matrices[2]), "r"(matrices[3])
               : "memory");
}

// The first value goes to the lowest bits.
__device__ inline std::uint32_t pack_fp8(float first, float second, float third, float fourth) {
  std::uint32_t packed;
  asm("{ .reg .b16 low, high;\n"
      "cvt.rn.satfinite.e4m3x2.f32 low, %2, %1;\n"
      "cvt.rn.satfinite.e4m3x2.f32 high, %4, %3;\n"
      "mov.b32 %0, {low, high}; }"
      : "=r"(packed)
      : "f"(first), "f"(second), "f"(third), "f"(fourth));
  return packed;
}

}  // namespace tokin::nn::tower::hopper
