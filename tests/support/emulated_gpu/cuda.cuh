#pragma once

#include <ucontext.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <vector>

// As much of CUDA C++ as the mma kernels use, for one thread block on the CPU. Its threads are coroutines. Each runs
// until it needs the others, and then hands on to the next lane of its warp, or at a barrier to the next thread.

#define __device__
#define __forceinline__ inline

struct uint2 {
  unsigned x, y;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct float2 {
  float x, y;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
inline struct { unsigned x; } threadIdx, blockIdx;

namespace tokin::test::emulated {

constexpr unsigned kLanes = 32;
constexpr unsigned kThreads = 128;
// The last is the caller's.
inline std::array<ucontext_t, kThreads + 1> contexts;

inline void switch_to(unsigned thread) {
  const unsigned own = threadIdx.x;
  threadIdx.x = thread;
  swapcontext(&contexts[own], &contexts[thread]);
}

inline void run_block(const std::function<void()>& kernel) {
  constexpr std::size_t kStackBytes = 256 << 10;
  static std::vector<char> stacks(kThreads * kStackBytes);
  static const std::function<void()>* running;
  running = &kernel;
  for (unsigned thread = 0; thread < kThreads; ++thread) {
    getcontext(&contexts[thread]);
    contexts[thread].uc_stack = {.ss_sp = &stacks[thread * kStackBytes], .ss_size = kStackBytes};
    makecontext(
        &contexts[thread],
        [] {
          (*running)();
          switch_to(threadIdx.x + 1);
        },
        0);
  }
  threadIdx.x = kThreads;
  switch_to(0);
}

// Every lane's value. A lane may be one call ahead of the others, so calls take two arrays in turn.
template <class T>
const std::array<T, kLanes>& of_all_lanes(const T& own) {
  static std::array<std::array<T, kLanes>, 2> values;
  static std::array<int, kThreads> turns;
  std::array<T, kLanes>& all = values[turns[threadIdx.x] ^= 1];
  all[threadIdx.x % kLanes] = own;
  switch_to(threadIdx.x / kLanes * kLanes + (threadIdx.x + 1) % kLanes);
  return all;
}

}  // namespace tokin::test::emulated

inline void __syncthreads() { tokin::test::emulated::switch_to((threadIdx.x + 1) % tokin::test::emulated::kThreads); }
inline int __syncthreads_or(bool own) {
  static std::array<bool, tokin::test::emulated::kThreads> all;
  all[threadIdx.x] = own;
  __syncthreads();
  return std::ranges::count(all, true) > 0;
}
inline void __threadfence() {}

template <class T>
T __shfl_sync(unsigned /*lanes*/, T own, int lane, int width = tokin::test::emulated::kLanes) {
  return tokin::test::emulated::of_all_lanes(own)[threadIdx.x % tokin::test::emulated::kLanes / width * width + lane];
}
template <class T>
T __shfl_xor_sync(unsigned lanes, T own, int offset) {
  return __shfl_sync(lanes, own, (threadIdx.x % tokin::test::emulated::kLanes) ^ offset);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int place = 0; place < 4; ++place) result |= (bytes >> 8 * (selectors >> 4 * place & 7) & 255) << 8 * place;
  return result;
}

using std::max;
using std::min;
auto __ldg(const auto* address) { return *address; }
auto __ldcg(const auto* address) { return *address; }
inline int atomicAdd(int* sum, int term) { return (*sum += term) - term; }
inline unsigned __float_as_uint(float value) { return std::bit_cast<unsigned>(value); }
inline float __int_as_float(int bits) { return std::bit_cast<float>(bits); }
inline float __saturatef(float value) { return std::fmin(std::fmax(value, 0.0F), 1.0F); }
inline float __fdividef(float dividend, float divisor) { return dividend / divisor; }
inline float rsqrtf(float value) { return 1 / std::sqrt(value); }
#define __expf std::exp
