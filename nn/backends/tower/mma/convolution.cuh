#pragma once

#include "nn/backends/tower/mma/sums.cuh"

namespace tokin::nn::tower::mma {

// Brings a warp's weights from L2 straight to registers, kSteps steps at a time and as far ahead of their use.
template <int kOutputs, int kStepCount>
class WeightQueue {
 public:
  static constexpr int kTiles = warp_tiles(kOutputs);
  static constexpr int kSteps = kStepCount;
  static_assert(kSteps <= kMostStepsAhead);

  struct Steps {
    uint4 tiles[kSteps][kTiles];
  };

  __device__ WeightQueue(const std::uint8_t* first_step, int warp)
      : source_(reinterpret_cast<const uint4*>(first_step) + nth_tile(kOutputs, warp, 0) * kWarpThreads + lane_index()),
        last_tile_(nth_tile(kOutputs, warp, kTiles - 1) - nth_tile(kOutputs, warp, 0)) {
    load();
  }

  __device__ __forceinline__ Steps take() {
    const Steps taken = next_;
    load();
    return taken;
  }

 private:
  static constexpr int kStepTiles = kOutputs / kTileChannels;

  __device__ __forceinline__ void load() {
#pragma unroll
    for (int index = 0; index < kSteps * kTiles; ++index) {
      const int tile = index % kTiles < own_tiles(kOutputs) ? index % kTiles : last_tile_;
      next_.tiles[index / kTiles][index % kTiles] =
          load_now(source_ + (index / kTiles * kStepTiles + tile) * kWarpThreads);
    }
    source_ += kSteps * kStepTiles * kWarpThreads;
    keep_loads_here();
  }

  const uint4* source_;
  // Counted from the first.
  int last_tile_;
  Steps next_;
};

// Adds the queue's next kSteps steps times the rows.
template <int kSteps, int kRunCount, class Sums, class Queue>
__device__ __forceinline__ void add_rows(Sums& sums, Queue& queue, const SharedAddress (&rows)[Sums::kRows]) {
  static_assert(kSteps % Queue::kSteps == 0);
  // In pairs, the queue's two sets of registers swap roles without being copied.
  constexpr int kTakes = kSteps / Queue::kSteps;
  constexpr int kUnrolled = !Sums::kUsesTensorCores ? 1 : kTakes % 2 == 0 ? 2 : kTakes;
#pragma unroll kUnrolled
  for (int first = 0; first < kSteps; first += Queue::kSteps) {
    const auto weights = queue.take();
#pragma unroll
    for (int step = 0; step < Queue::kSteps; ++step)
      sums.template add<kRunCount>(weights.tiles[step], rows, (first + step) * kStepBytes);
  }
}

// A board in shared memory as a convolution's input. It needs no padding: each row has an address of its own, and one
// that is off the board points into the border, at the bank that it would have had.
template <class Sums, int kRowBytes>
class Board {
 public:
  __device__ Board(const void* rows, const void* border) : rows_(address_of(rows)), border_(address_of(border)) {
#pragma unroll
    for (int row = 0; row < Sums::kRows; ++row) {
      const int square = Sums::square_of(row);
      const auto bit = [row](bool is_set) { return std::uint32_t{is_set} << row; };
      beyond_ |= bit(square >= kSquares);
      first_file_ |= bit(square < kSide);
      last_file_ |= bit(square >= kSquares - kSide);
      first_rank_ |= bit(square % kSide == 0);
      last_rank_ |= bit(square % kSide == kSide - 1);
    }
  }

  template <int kSteps, int kRunCount, class Queue>
  __device__ __forceinline__ void add_tap(Sums& sums, Queue& queue, int tap) const {
    const int files = tap / kKernelSide - 1;
    const int ranks = tap % kKernelSide - 1;
    const std::uint32_t off_board = beyond_ | (files < 0 ? first_file_ : 0) | (files > 0 ? last_file_ : 0) |
                                    (ranks < 0 ? first_rank_ : 0) | (ranks > 0 ? last_rank_ : 0);
    SharedAddress rows[Sums::kRows];
#pragma unroll
    for (int row = 0; row < Sums::kRows; ++row) {
      const SharedAddress address =
          rows_ + row_offset(Sums::square_of(row) + files * kSide + ranks, kRowBytes) + Sums::first_byte();
      rows[row] = (off_board >> row & 1) != 0 ? border_ + address % kBankBytes : address;
    }
    add_rows<kSteps, kRunCount>(sums, queue, rows);
  }

  // Taps [begin, end) in the order of nth_tap().
  template <int kSteps, int kRunCount, class Queue>
  __device__ __forceinline__ void add_taps(Sums& sums, Queue& queue, int begin, int end) const {
#pragma unroll 1
    for (int index = begin; index < end; ++index) add_tap<kSteps, kRunCount>(sums, queue, nth_tap(index));
  }

 private:
  SharedAddress rows_;
  SharedAddress border_;
  // A bit for each of the lane's rows.
  std::uint32_t beyond_ = 0;
  std::uint32_t first_file_ = 0;
  std::uint32_t last_file_ = 0;
  std::uint32_t first_rank_ = 0;
  std::uint32_t last_rank_ = 0;
};

}  // namespace tokin::nn::tower::mma
