#pragma once

#include "nn/backends/tower/mma/layout.h"
#include "nn/backends/tower/ptx.cuh"

// A warp's products, in each arithmetic.
namespace tokin::nn::tower::mma {

// A lane's share of one tile by one run: for each of two squares, a pair of neighbouring channels.
struct Patch {
  float2 squares[2];

  // Each channel's two squares, in FP16.
  __device__ uint2 by_channel() const {
    return {pack_fp16(squares[0].x, squares[1].x), pack_fp16(squares[0].y, squares[1].y)};
  }
};

// The first of the lane's two channels in a tile, and the first of its two squares in a run.
__device__ inline int channel_of_tile(int tile) { return tile * kTileChannels + lane_index() / 4 * 2; }
__device__ inline int square_of_run(int run) { return run * kRunSquares + lane_index() % 4 * 2; }
__device__ inline bool is_square(int run, int index) {
  return run < kRuns - 1 || square_of_run(run) + index < kSquares;
}

// Two INT8 inputs in the lowest bytes, each given as a share of the range. Adding 2^23 rounds to a whole number, faster
// than a conversion does.
__device__ inline std::uint32_t pack_int8(float first, float second) {
  const auto rounded = [](float share) { return __float_as_uint(__saturatef(share) * kLargestInt8Input + (1 << 23)); };
  return __byte_perm(rounded(first), rounded(second), 0x40);
}

// A Patch of sums as the instruction holds it.
template <Arithmetic kArithmetic>
struct Accumulator {
  // Each has both squares of one channel.
  std::uint32_t sums[2];

  __device__ void add(uint4 weights, uint2 inputs) { add_product(sums, weights, inputs); }
  __device__ Patch get() const {
    const float2 first = unpack_fp16(sums[0]);
    const float2 second = unpack_fp16(sums[1]);
    return {{{first.x, second.x}, {first.y, second.y}}};
  }
  // From a pair of FP16 channels for each square.
  __device__ void set(std::uint32_t first, std::uint32_t second) {
    sums[0] = __byte_perm(first, second, 0x5410);
    sums[1] = __byte_perm(first, second, 0x7632);
  }
  __device__ void set(const Patch& patch) {
    sums[0] = patch.by_channel().x;
    sums[1] = patch.by_channel().y;
  }
};

template <>
struct Accumulator<Arithmetic::kFp32Sums> {
  float sums[4];

  __device__ void add(uint4 weights, uint2 inputs) { add_product(sums, weights, inputs); }
  __device__ Patch get() const { return {{{sums[0], sums[2]}, {sums[1], sums[3]}}}; }
  __device__ void set(std::uint32_t first, std::uint32_t second) { set({{unpack_fp16(first), unpack_fp16(second)}}); }
  __device__ void set(const Patch& patch) {
    for (int square = 0; square < 2; ++square) {
      sums[square] = patch.squares[square].x;
      sums[square + 2] = patch.squares[square].y;
    }
  }
};

template <>
struct Accumulator<Arithmetic::kInt8> {
  int sums[4];

  __device__ void add(uint4 weights, uint2 inputs) { add_product(sums, weights, inputs); }
  __device__ Patch get() const {
    const auto at = [this](int index) { return static_cast<float>(sums[index]); };
    return {{{at(0), at(2)}, {at(1), at(3)}}};
  }
};

// Which runs of which tiles a warp computes. Where it shares its last tile, it has that on its first kSharedRuns runs,
// and an odd warp takes the board's halves in the other order.
template <int kTiles, bool kSharesTile>
struct Share {
  static constexpr int kSharedRuns = kRuns / 2;

  __device__ static bool is_odd_warp() { return threadIdx.x / kWarpThreads % 2 == 1; }
  __device__ static int run_on_board(int run) {
    if (!kSharesTile || !is_odd_warp() || run >= 2 * kSharedRuns) return run;
    return run < kSharedRuns ? run + kSharedRuns : run - kSharedRuns;
  }
  static constexpr bool is_shared(int tile) { return kSharesTile && tile == kTiles - 1; }
  static constexpr bool computes(int run, int tile) {
    return !is_shared(tile) || run < kSharedRuns || run == kRuns - 1;
  }
  // Both warps compute the corner, and the even one keeps it.
  __device__ static bool keeps(int run, int tile) {
    return computes(run, tile) && !(is_shared(tile) && run == kRuns - 1 && is_odd_warp());
  }
};

// A warp's kTiles tiles on all squares. Its inputs are kRows rows for each lane, which hold the squares square_of().
template <Arithmetic kArithmetic, int kTiles, bool kSharesTile = false>
struct Sums {
  using Part = Share<kTiles, kSharesTile>;
  static constexpr bool kUsesTensorCores = true;
  // One ldmatrix loads a step of two runs, from an address for each square and each half of the step.
  static constexpr int kRows = (kRuns + 1) / 2;
  __device__ static int square_of(int row) {
    return Part::run_on_board(2 * row + lane_index() / 16) * kRunSquares + lane_index() % 8;
  }
  __device__ static int first_byte() { return lane_index() / 8 % 2 * (kStepBytes / 2); }

  // The step that starts `offset` bytes into the rows, on the first kRunCount runs.
  template <int kRunCount>
  __device__ __forceinline__ void add(const uint4 (&weights)[kTiles], const SharedAddress (&rows)[kRows], int offset) {
#pragma unroll
    for (int run = 0; run < kRunCount; run += 2) {
      uint2 inputs[2];
      if (run + 1 < kRunCount) {
        load_two_operands(inputs, rows[run / 2] + offset);
      } else {
        inputs[0] = load_operand(rows[run / 2] + offset);
      }
#pragma unroll
      for (int index = 0; index < 2 * kTiles; ++index) {
        if (const int next = index / kTiles; run + next < kRunCount && Part::computes(run + next, index % kTiles))
          at[run + next][index % kTiles].add(weights[index % kTiles], inputs[next]);
      }
    }
  }

  Accumulator<kArithmetic> at[kRuns][kTiles] = {};
};

// Without Tensor Cores each lane needs all the inputs of its squares, and the weights that its three neighbours hold.
template <int kTiles, bool kSharesTile>
struct Sums<Arithmetic::kCudaCores, kTiles, kSharesTile> {
  using Part = Share<kTiles, kSharesTile>;
  static constexpr bool kUsesTensorCores = false;
  static constexpr int kRows = 2 * kRuns;
  __device__ static int square_of(int row) { return square_of_run(Part::run_on_board(row / 2)) + row % 2; }
  __device__ static int first_byte() { return 0; }

  template <int kRunCount>
  __device__ __forceinline__ void add(const uint4 (&weights)[kTiles], const SharedAddress (&rows)[kRows], int offset) {
#pragma unroll 1
    for (int half = 0; half < 2; ++half) {
      std::uint32_t by_channel[kTiles][2][4];
#pragma unroll
      for (int index = 0; index < 4 * kTiles; ++index) {
        const uint4& own = weights[index / 4];
        by_channel[index / 4][0][index % 4] = __shfl_sync(kAllLanes, half == 0 ? own.x : own.z, index % 4, 4);
        by_channel[index / 4][1][index % 4] = __shfl_sync(kAllLanes, half == 0 ? own.y : own.w, index % 4, 4);
      }
#pragma unroll
      for (int run = 0; run < kRunCount; ++run) {
        std::uint32_t inputs[2][4];
        for (int square = 0; square < 2; ++square) {
          load_shared(inputs[square], rows[2 * run + square] + offset + half * (kStepBytes / 2));
        }
#pragma unroll
        for (int index = 0; index < 2 * kTiles; ++index) {
          if (Part::computes(run, index / 2))
            add_eight(at[run][index / 2].sums[index % 2], by_channel[index / 2][index % 2], inputs);
        }
      }
    }
  }

  // The products meet the sums only once they are added up, so that they round no worse than a Tensor Core's.
  __device__ static void add_eight(std::uint32_t& sums, const std::uint32_t (&weights)[4],
                                   const std::uint32_t (&inputs)[2][4]) {
    std::uint32_t partial = 0;
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      partial = fma_fp16(twice_fp16<0>(weights[word]), __byte_perm(inputs[0][word], inputs[1][word], 0x5410), partial);
      partial = fma_fp16(twice_fp16<1>(weights[word]), __byte_perm(inputs[0][word], inputs[1][word], 0x7632), partial);
    }
    sums = add_fp16(sums, partial);
  }

  Accumulator<Arithmetic::kFp16Sums> at[kRuns][kTiles] = {};
};

// A warp's part of a layer with that many outputs.
template <Arithmetic kArithmetic, int kOutputs>
using LayerSums = Sums<kArithmetic, warp_tiles(kOutputs), shares_tile(kOutputs)>;

}  // namespace tokin::nn::tower::mma
