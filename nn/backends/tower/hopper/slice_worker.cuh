#pragma once

#include "nn/backends/tower/hopper/block_memory.cuh"

namespace tokin::nn::tower::hopper {

// One thread of the warpgroup that computes a slice of every layer's channels. Warpgroups wait only for the slice of
// input that they need next, so they can be out of step, and one's arithmetic between layers hides behind the others'
// products.
template <int kChannels, Format kBlockFormat>
class SliceWorker {
 public:
  static constexpr int kSlices = slices_of(kChannels);
  using Memory = BlockMemory<kSlices>;

  __device__ SliceWorker(Memory& memory, const Weights& weights, int warp)
      : memory_(memory),
        weights_(weights),
        slice_(warp / kWarpgroupWarps),
        warp_(warp % kWarpgroupWarps),
        ring_(memory.rings[slice_]) {}

  __device__ __forceinline__ void run() {
    const Shape& shape = weights_.shape;
    begin_layer(0);
    // Starting in turn puts the warpgroups out of step.
    if (slice_ > 0) memory_.written[kTrunk][slice_ - 1].wait(0);
    for (int slice = 0; slice < shape.input_slices; ++slice) add_slice<Format::kFp16>(kBranch, slice, slice == 0);
    for (auto& run : skip_) run[0] = run[1] = 0;
    end_layer(kTrunk, shape.blocks == 0);

    for (int layer = 1; layer <= 2 * shape.blocks; ++layer) {
      const Buffer input = layer % 2 == 1 ? kTrunk : kBranch;
      begin_layer(layer);
      add_input<kBlockFormat>(input, (layer - 1) / 2 % 2, true);
      end_layer(input == kTrunk ? kBranch : kTrunk, layer == 2 * shape.blocks);
    }

    if (slice_ != 0) return;
    begin_layer(2 * shape.blocks + 1);
    add_input<Format::kFp16>(kTrunk, shape.blocks % 2, false);
    store_head_sums();
  }

 private:
  using Ring = typename Memory::Ring;

  // Within the slice; the thread's other channel is 8 later.
  __device__ int first_channel() const { return 16 * warp_ + lane_index() / 4; }

  __device__ __forceinline__ void begin_layer(int layer) {
    // Outputs past kChannels get the next layer's terms. Nothing reads their results.
    const ChannelTerms* terms = weights_.terms + layer * kChannels + slice_ * kSliceChannels + first_channel();
    terms_[0] = terms[0];
    terms_[1] = terms[8];
    for (auto& run : sums_) run[0] = run[1] = run[2] = run[3] = 0;
  }

  template <Format kFormat>
  __device__ __forceinline__ void add_input(Buffer input, int parity, bool all_rows) {
#pragma unroll 1
    for (int slice = 0; slice < kChannels / kSliceChannels; ++slice) {
      memory_.written[input][slice].wait(parity);
      add_slice<kFormat>(input, slice, all_rows);
    }
    if constexpr (kChannels % kSliceChannels != 0) {
      memory_.written[input][kSlices - 1].wait(parity);
      add_slice<kFormat, kChannels % kSliceChannels>(input, kSlices - 1, all_rows);
    }
  }

  // The kernel's lower row adds nothing to the board's last row, so those runs are left out. The upper row cannot do
  // the same: a product's sums must start at the same register.
  template <Format kFormat, int kInputs = kSliceChannels>
  __device__ __forceinline__ void add_slice(Buffer input, int slice, bool all_rows) {
    constexpr int kSteps = steps_of(kInputs, kFormat);
    const SharedAddress planes = address_of(memory_.planes(input)) + slice * slice_planes(kFormat) * kPlaneBytes;
    if (all_rows) add_row<kFormat, kSteps, kRuns>(planes - kRowCells * kCellBytes);
    add_row<kFormat, kSteps, kRuns>(planes);
    if (all_rows) add_row<kFormat, kSteps, kRuns - 2>(planes + kRowCells * kCellBytes);
  }

  template <Format kFormat, int kSteps, int kRowRuns>
  __device__ __forceinline__ void add_row(SharedAddress planes) {
    static_assert(kSteps % Ring::kSteps == 0);
    const std::uint64_t left = describe_operand(planes - kCellBytes, kPlaneBytes);
    int previous_stage = 0;
    pin(sums_);
#pragma unroll
    for (int step = 0; step < kSteps; step += Ring::kSteps) {
      const std::uint64_t tiles = describe_operand(ring_.acquire(cursor_), kTileBytes / kStepPlanes);
      open_products();
#pragma unroll
      for (int tile = 0; tile < Ring::kStageTiles; ++tile) {
        const int shift = (step + tile / kKernelSide) * kStepPlanes * kPlaneCells + tile % kKernelSide;
        start_product<kFormat, kRowRuns>(sums_, tiles + tile * kTileBytes / kCellBytes, left + shift);
      }
      close_products();
      if (step > 0) {
        await_products<1>();
        ring_.release(previous_stage);
      }
      previous_stage = cursor_.stage;
      cursor_.advance();
    }
    // Products of different widths must not overlap.
    await_products<0>();
    pin(sums_);
    ring_.release(previous_stage);
  }

  // Nobody still reads `output`: every warpgroup had finished the previous layer when it wrote this one's input.
  __device__ __forceinline__ void end_layer(Buffer output, bool feeds_heads) {
    for_each_sum([&](float& sum, const ChannelTerms& terms) {
      sum = (kBlockFormat == Format::kFp8 ? sum * terms.scale : sum) + terms.bias;
    });
    if (output == kTrunk) add_skip();
    if (weights_.shape.activation == Activation::kRelu) {
      for_each_sum([](float& sum, const ChannelTerms&) { sum = relu(sum); });
    } else {
      for_each_sum([](float& sum, const ChannelTerms&) { sum = swish(sum); });
    }
    if (output == kTrunk) keep_skip();
    if (kBlockFormat == Format::kFp16 || feeds_heads) {
      store_fp16(output);
    } else {
      store_fp8(output);
    }
    publish_writes();
    memory_.written[output][slice_].arrive();
  }

  template <class Change>
  __device__ __forceinline__ void for_each_sum(Change change) {
#pragma unroll
    for (int index = 0; index < 4 * kRuns; ++index) change(sums_[index / 4][index % 4], terms_[index / 2 % 2]);
  }

  __device__ __forceinline__ void add_skip() {
#pragma unroll
    for (int pair = 0; pair < 2 * kRuns; ++pair) {
      const float2 skip = unpack_fp16(skip_[pair / 2][pair % 2]);
      sums_[pair / 2][pair % 2 * 2] += skip.x;
      sums_[pair / 2][pair % 2 * 2 + 1] += skip.y;
    }
  }

  __device__ __forceinline__ std::uint32_t fp16_pair(int run, int channel) const {
    return pack_fp16(sums_[run][2 * channel], sums_[run][2 * channel + 1]);
  }

  __device__ __forceinline__ std::uint32_t fp8_run(int run) const {
    const float first = terms_[0].stored_scale;
    const float second = terms_[1].stored_scale;
    return pack_fp8(sums_[run][0] * first, sums_[run][2] * second, sums_[run][1] * first, sums_[run][3] * second);
  }

  __device__ __forceinline__ void keep_skip() {
#pragma unroll
    for (int pair = 0; pair < 2 * kRuns; ++pair) skip_[pair / 2][pair % 2] = fp16_pair(pair / 2, pair % 2);
  }

  // The dump has a cell in each bank, so that no two lanes collide.
  __device__ SharedAddress destination(Buffer output, int plane, int cell) const {
    const SharedAddress address = address_of(memory_.planes(output)) + plane * kPlaneBytes + cell * kCellBytes;
    return is_square(cell) ? address : address_of(memory_.dump) + address % kBankBytes;
  }

  // A warp's 16 channels are two planes.
  __device__ __forceinline__ void store_fp16(Buffer output) {
    const int lane = lane_index();
    const int plane = slice_ * slice_planes(Format::kFp16) + 2 * warp_ + lane / 8 % 2;
#pragma unroll
    for (int run = 0; run < kRuns; run += 2) {
      store_columns(destination(output, plane, (run + lane / 16) * kRunColumns + lane % 8),
                    {fp16_pair(run, 0), fp16_pair(run, 1), fp16_pair(run + 1, 0), fp16_pair(run + 1, 1)});
    }
  }

  // A warp's 16 channels are one plane.
  __device__ __forceinline__ void store_fp8(Buffer output) {
    const int plane = slice_ * slice_planes(Format::kFp8) + warp_;
#pragma unroll
    for (int run = 0; run < kRuns; run += 4) {
      store_columns(destination(output, plane, run * kRunColumns + lane_index()),
                    {fp8_run(run), fp8_run(run + 1), fp8_run(run + 2), fp8_run(run + 3)});
    }
  }

  __device__ __forceinline__ void store_head_sums() {
#pragma unroll
    for (int pair = 0; pair < 2 * kRuns; ++pair) {
      const float* sums = &sums_[pair / 2][pair % 2 * 2];
      const float bias = terms_[pair % 2].bias;
      float* cells =
          &memory_.head_sums()[first_channel() + pair % 2 * 8][pair / 2 * kRunColumns + lane_index() % 4 * 2];
      cells[0] = sums[0] + bias;
      cells[1] = sums[1] + bias;
    }
  }

  Memory& memory_;
  const Weights& weights_;
  int slice_;
  int warp_;
  Ring& ring_;
  typename Ring::Cursor cursor_;
  ChannelTerms terms_[2];
  Sums sums_;
  // The trunk in FP16, laid out like the sums.
  std::uint32_t skip_[kRuns][2];
};

}  // namespace tokin::nn::tower::hopper
