// The kernels of steps.h, for one type of number.

#include "nn/backends/cuda/label_key.cuh"
#include "nn/backends/cudnn/steps.h"

namespace tokin::nn::cudnn {

constexpr unsigned kWholeWarp = ~0U;

// NVRTC has no cuda_fp16.h.
struct Half {
  unsigned short bits;

  Half() = default;
  __device__ Half(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  __device__ operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
};

using kHalf = Half;
using kFloat = float;
using Number = TOKIN_VARIANT;

struct alignas(kPackBytes) Pack {
  static constexpr int kSize = kPackBytes / sizeof(Number);
  Number values[kSize];
};

__device__ float sigmoid(float x) { return __fdividef(1, 1 + __expf(-x)); }

__device__ float activate(float x, Activation activation) {
  if (activation == Activation::kRelu) return x < 0 ? 0 : x;  // Unlike fmaxf, this lets a NaN reach the host's check.
  return activation == Activation::kSwish ? x * sigmoid(x) : x;
}

extern "C" __global__ void unpack_features(UnpackStep step) {
  const auto [slots, channels, out] = step;
  // The request is in host memory: cross the bus once.
  __shared__ Features features;
  if (threadIdx.x < sizeof(Features) / sizeof(uint4)) {
    reinterpret_cast<uint4*>(&features)[threadIdx.x] =
        reinterpret_cast<const uint4*>(&slots[blockIdx.x].request->features)[threadIdx.x];
  }
  __syncthreads();
  const int packs = channels / Pack::kSize;
  for (int index = threadIdx.x; index < kSquares * packs; index += kStepThreads) {
    Pack pack;
    for (int lane = 0; lane < Pack::kSize; ++lane) {
      pack.values[lane] = features.at(index / packs, index % packs * Pack::kSize + lane) ? 1.0F : 0.0F;
    }
    static_cast<Pack*>(out)[static_cast<size_t>(blockIdx.x) * kSquares * packs + index] = pack;
  }
}

extern "C" __global__ void scale_channels(ChannelStep step) {
  const int index = blockIdx.x * kStepThreads + threadIdx.x;
  if (index >= step.squares * (step.channels / Pack::kSize)) return;
  const auto load = [](const void* tensor, int at) { return static_cast<const Pack*>(tensor)[at]; };
  const int channel_pack = index % (step.channels / Pack::kSize);
  Pack pack = load(step.in, index);
  const Pack shift = load(step.shift, channel_pack);
  const Pack scale = step.scale != nullptr ? load(step.scale, channel_pack) : shift;
  const Pack skip = step.skip != nullptr ? load(step.skip, index) : shift;
  for (int lane = 0; lane < Pack::kSize; ++lane) {
    float value = pack.values[lane];
    if (step.scale != nullptr) value *= static_cast<float>(scale.values[lane]);
    if (step.skip != nullptr) value += static_cast<float>(skip.values[lane]);
    pack.values[lane] = activate(value + static_cast<float>(shift.values[lane]), step.activation);
  }
  static_cast<Pack*>(step.out)[index] = pack;
}

__device__ float warp_sum(float value) {
  for (int offset = kWarpSize / 2; offset > 0; offset /= 2) value += __shfl_xor_sync(kWholeWarp, value, offset);
  return value;
}

// One warp an output. Ends with a barrier.
__device__ void run_small_layer(const SmallLayer& layer, const float* in, float* out) {
  for (int output = threadIdx.x / kWarpSize; output < layer.outputs; output += kStepThreads / kWarpSize) {
    float sum = 0;
    for (int input = threadIdx.x % kWarpSize; input < layer.inputs; input += kWarpSize) {
      sum += layer.weights[output * layer.inputs + input] * in[input];
    }
    sum = warp_sum(sum);
    if (threadIdx.x % kWarpSize == 0) out[output] = activate(sum + layer.bias[output], layer.activation);
  }
  __syncthreads();
}

// The part of a tensor that belongs to the thread block's board.
template <class T, class Void>
__device__ T* board_of(Void* tensor, int size) {
  return static_cast<T*>(tensor) + static_cast<size_t>(blockIdx.x) * size;
}

// A warp takes four neighbouring packs of channels, and eight squares at a time.
__device__ void find_means(const Pack* board, int packs, float* means) {
  constexpr int kPacks = 4;
  constexpr int kRows = kWarpSize / kPacks;
  const int row = threadIdx.x % kWarpSize / kPacks;
  for (int pack = threadIdx.x / kWarpSize * kPacks + threadIdx.x % kPacks; pack < packs; pack += kStepThreads / kRows) {
    float sums[Pack::kSize] = {};
#pragma unroll
    for (int first = 0; first < kSquares; first += kRows) {
      if (first + row >= kSquares) continue;
      const Pack values = board[(first + row) * packs + pack];
      for (int lane = 0; lane < Pack::kSize; ++lane) sums[lane] += static_cast<float>(values.values[lane]);
    }
    for (int lane = 0; lane < Pack::kSize; ++lane) {
      for (int offset = kPacks; offset < kWarpSize; offset *= 2)
        sums[lane] += __shfl_xor_sync(kWholeWarp, sums[lane], offset);
      if (row == 0) means[pack * Pack::kSize + lane] = sums[lane] / kSquares;
    }
  }
}

extern "C" __global__ void excite(ExcitationStep step) {
  struct alignas(kPackBytes) Gates {
    float values[Pack::kSize];
  };
  extern __shared__ __align__(kPackBytes) float by_channel[];
  const int channels = step.squeeze.inputs;
  const int packs = channels / Pack::kSize;
  const int size = kSquares * packs;
  float* squeezed = by_channel + channels;
  const Pack* in = board_of<const Pack>(step.in, size);
  find_means(in, packs, by_channel);
  __syncthreads();
  run_small_layer(step.squeeze, by_channel, squeezed);
  // Its inputs are few, so a thread computes a whole gate.
  for (int channel = threadIdx.x; channel < channels; channel += kStepThreads) {
    float sum = step.excite.bias[channel];
#pragma unroll 8
    for (int input = 0; input < step.excite.inputs; ++input)
      sum += step.excite.weights[input * channels + channel] * squeezed[input];
    by_channel[channel] = sigmoid(activate(sum, step.excite.activation));
  }
  __syncthreads();
#pragma unroll 4
  for (int index = threadIdx.x; index < size; index += kStepThreads) {
    Pack pack = in[index];
    const Pack skip = step.skip != nullptr ? board_of<const Pack>(step.skip, size)[index] : Pack{};
    // Read one by one, neighbouring threads' gates would share banks.
    const Gates gates = reinterpret_cast<const Gates*>(by_channel)[index % packs];
    for (int lane = 0; lane < Pack::kSize; ++lane) {
      const float gated = static_cast<float>(pack.values[lane]) * gates.values[lane];
      pack.values[lane] = activate(static_cast<float>(skip.values[lane]) + gated, step.activation);
    }
    board_of<Pack>(step.out, size)[index] = pack;
  }
}

// One warp a square.
extern "C" __global__ void rms_norm(RmsNormStep step) {
  for (int square = threadIdx.x / kWarpSize; square < kSquares; square += kStepThreads / kWarpSize) {
    const Number* in = board_of<const Number>(step.in, kSquares * step.channels) + square * step.channels;
    Number* out = board_of<Number>(step.out, kSquares * step.channels) + square * step.channels;
    float sum = 0;
    for (int channel = threadIdx.x % kWarpSize; channel < step.channels; channel += kWarpSize)
      sum += static_cast<float>(in[channel]) * static_cast<float>(in[channel]);
    const float factor = rsqrtf(warp_sum(sum) / step.channels_without_padding + step.epsilon);
    for (int channel = threadIdx.x % kWarpSize; channel < step.channels; channel += kWarpSize)
      out[channel] = static_cast<float>(in[channel]) * factor;
  }
}

// A thread block for each board and head, and a thread for each query. Its softmax keeps a running maximum.
extern "C" __global__ void attend(AttentionStep step) {
  constexpr int kPairs = kHeadChannels / 2;
  __shared__ __align__(16) float keys[kSquares][kHeadChannels];
  __shared__ __align__(16) float values[kSquares][kHeadChannels];
  const int inner = step.heads * kHeadChannels;
  const int square = threadIdx.x;
  const Number* in =
      board_of<const Number>(step.products, kSquares * 3 * inner) + square * 3 * inner + blockIdx.y * kHeadChannels;
  const float2* rotations = reinterpret_cast<const float2*>(step.rotations) + (blockIdx.y * kSquares + square) * kPairs;
  const auto rotate = [&](const Number* from, float* to) {
#pragma unroll
    for (int pair = 0; pair < kPairs; ++pair) {
      const float first = from[pair];
      const float second = from[pair + kPairs];
      to[pair] = first * rotations[pair].x - second * rotations[pair].y;
      to[pair + kPairs] = second * rotations[pair].x + first * rotations[pair].y;
    }
  };
  float query[kHeadChannels];
  rotate(in, query);
  rotate(in + inner, keys[square]);
  for (int channel = 0; channel < kHeadChannels; ++channel) values[square][channel] = in[2 * inner + channel];
  __syncthreads();

  float mixed[kHeadChannels] = {};
  float highest = -__int_as_float(0x7F800000);  // Infinity.
  float total = 0;
  for (int key = 0; key < kSquares; ++key) {
    float score = 0;
#pragma unroll
    for (int channel = 0; channel < kHeadChannels; ++channel) score += query[channel] * keys[key][channel];
    score *= rsqrtf(kHeadChannels);
    const float fade = __expf(fminf(highest - score, 0));
    highest = fmaxf(highest, score);
    const float weight = __expf(score - highest);
    total = total * fade + weight;
#pragma unroll
    for (int channel = 0; channel < kHeadChannels; ++channel)
      mixed[channel] = mixed[channel] * fade + weight * values[key][channel];
  }
  Number* out = board_of<Number>(step.out, kSquares * inner) + square * inner + blockIdx.y * kHeadChannels;
#pragma unroll
  for (int channel = 0; channel < kHeadChannels; ++channel) out[channel] = mixed[channel] / total;
}

extern "C" __global__ void swiglu(SwiGluStep step) {
  const auto [products, channels, out] = step;
  for (int index = threadIdx.x; index < kSquares * channels; index += kStepThreads) {
    const Number* gate =
        board_of<const Number>(products, 2 * kSquares * channels) + index / channels * channels + index;
    board_of<Number>(out, kSquares * channels)[index] =
        activate(gate[0], Activation::kSwish) * static_cast<float>(gate[channels]);
  }
}

extern "C" __global__ void answer_policy(PolicyStep step) {
  __shared__ float logits[kLabels];
  __shared__ unsigned long long best_of_block;
  const Slot slot = step.slots[blockIdx.x];
  const Request& request = *slot.request;
  Response& response = *slot.response;
  const int move_count = request.move_count;
  const Number* in = board_of<const Number>(step.in, kSquares * step.channels);

  if (threadIdx.x == 0) best_of_block = 0;
  for (int index = threadIdx.x; index < kSquares * step.channels; index += kStepThreads) {
    if (const int channel = index % step.channels; channel < kPolicyChannels)
      logits[channel * kSquares + index / step.channels] = static_cast<float>(in[index]) + step.bias[index];
  }
  __syncthreads();

  unsigned long long best = 0;
  for (int label = threadIdx.x; label < kLabels; label += kStepThreads)
    best = max(best, cuda::label_key(logits[label], label));
  for (int offset = kWarpSize / 2; offset > 0; offset /= 2) best = max(best, __shfl_xor_sync(kWholeWarp, best, offset));
  if (threadIdx.x % kWarpSize == 0) atomicMax(&best_of_block, best);
  __syncthreads();

  for (int move = threadIdx.x; move < move_count; move += kStepThreads)
    response.logits[move] = logits[request.labels[move]];
  if (threadIdx.x == 0) response.best_label = cuda::label_of_key(best_of_block);
}

extern "C" __global__ void answer_value(ValueStep step) {
  const auto [in, layer, slots] = step;
  Response& response = *slots[blockIdx.x].response;
  float sum = 0;
  for (int input = threadIdx.x; input < layer.inputs; input += kWarpSize)
    sum += layer.weights[input] * static_cast<float>(board_of<const Number>(in, layer.inputs)[input]);
  sum = warp_sum(sum);
  if (threadIdx.x == 0) response.value = sigmoid(activate(sum + layer.bias[0], layer.activation));
}

}  // namespace tokin::nn::cudnn
