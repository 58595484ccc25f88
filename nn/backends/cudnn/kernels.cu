#include <cuda_fp16.h>

#include <cmath>

#include "nn/backends/cuda/label_key.cuh"
#include "nn/backends/cudnn/kernels.h"

namespace tokin::nn::cudnn {
namespace {

constexpr int kThreads = 256;
constexpr int kWarpSize = 32;
constexpr unsigned kWholeWarp = ~0U;

// The channels that one thread moves with a single 16-byte access.
template <class T>
struct alignas(16) Pack {
  static constexpr int kSize = 16 / sizeof(T);
  T values[kSize];
};

__device__ float sigmoid(float x) { return 1 / (1 + __expf(-x)); }

__device__ float activate(float x, Activation activation) {
  if (activation == Activation::kRelu) return x < 0 ? 0 : x;  // Unlike fmaxf, this lets a NaN reach the host's check.
  return activation == Activation::kSwish ? x * sigmoid(x) : x;
}

template <class T>
__global__ void unpack_kernel(const Request* requests, int channels, Pack<T>* out) {
  // The request is in host memory: cross the bus once.
  __shared__ Features features;
  if (threadIdx.x < sizeof(Features) / sizeof(uint4)) {
    reinterpret_cast<uint4*>(&features)[threadIdx.x] =
        reinterpret_cast<const uint4*>(&requests[blockIdx.x].features)[threadIdx.x];
  }
  __syncthreads();
  const int packs = channels / Pack<T>::kSize;
  for (int index = threadIdx.x; index < kSquares * packs; index += kThreads) {
    Pack<T> pack;
    for (int lane = 0; lane < Pack<T>::kSize; ++lane) {
      pack.values[lane] = features.at(index / packs, index % packs * Pack<T>::kSize + lane) ? 1.0F : 0.0F;
    }
    out[static_cast<size_t>(blockIdx.x) * kSquares * packs + index] = pack;
  }
}

template <class T>
__global__ void channel_kernel(ChannelStep step, int total_packs) {
  const int index = blockIdx.x * kThreads + threadIdx.x;
  if (index >= total_packs) return;
  const auto load = [](const void* tensor, int at) { return static_cast<const Pack<T>*>(tensor)[at]; };
  const int channel_pack = index % (step.channels / Pack<T>::kSize);
  Pack<T> pack = load(step.in, index);
  const Pack<T> shift = load(step.shift, channel_pack);
  const Pack<T> scale = step.scale != nullptr ? load(step.scale, channel_pack) : shift;
  const Pack<T> skip = step.skip != nullptr ? load(step.skip, index) : shift;
  for (int lane = 0; lane < Pack<T>::kSize; ++lane) {
    float value = pack.values[lane];
    if (step.scale != nullptr) value *= static_cast<float>(scale.values[lane]);
    if (step.skip != nullptr) value += static_cast<float>(skip.values[lane]);
    pack.values[lane] = activate(value + static_cast<float>(shift.values[lane]), step.activation);
  }
  static_cast<Pack<T>*>(step.out)[index] = pack;
}

__device__ float warp_sum(float value) {
  for (int offset = kWarpSize / 2; offset > 0; offset /= 2) value += __shfl_xor_sync(kWholeWarp, value, offset);
  return value;
}

// One warp an output. Ends with a barrier.
__device__ void run_small_layer(const SmallLayer& layer, const float* in, float* out) {
  for (int output = threadIdx.x / kWarpSize; output < layer.outputs; output += kThreads / kWarpSize) {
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

template <class T>
__device__ void find_means(const T* board, int channels, float* means) {
  for (int channel = threadIdx.x; channel < channels; channel += kThreads) {
    float sum = 0;
    for (int square = 0; square < kSquares; ++square) sum += static_cast<float>(board[square * channels + channel]);
    means[channel] = sum / kSquares;
  }
}

template <class T>
__global__ void excitation_kernel(ExcitationStep step) {
  extern __shared__ float by_channel[];
  const int channels = step.squeeze.inputs;
  const int size = kSquares * channels;
  float* squeezed = by_channel + channels;
  const T* in = board_of<const T>(step.in, size);
  find_means(in, channels, by_channel);
  __syncthreads();
  run_small_layer(step.squeeze, by_channel, squeezed);
  run_small_layer(step.excite, squeezed, by_channel);
  for (int index = threadIdx.x; index < size; index += kThreads) {
    const float gated = static_cast<float>(in[index]) * sigmoid(by_channel[index % channels]);
    const float skip = step.skip != nullptr ? static_cast<float>(board_of<const T>(step.skip, size)[index]) : 0;
    board_of<T>(step.out, size)[index] = activate(skip + gated, step.activation);
  }
}

// One warp a square.
template <class T>
__global__ void rms_norm_kernel(RmsNormStep step) {
  for (int square = threadIdx.x / kWarpSize; square < kSquares; square += kThreads / kWarpSize) {
    const T* in = board_of<const T>(step.in, kSquares * step.channels) + square * step.channels;
    T* out = board_of<T>(step.out, kSquares * step.channels) + square * step.channels;
    float sum = 0;
    for (int channel = threadIdx.x % kWarpSize; channel < step.channels; channel += kWarpSize)
      sum += static_cast<float>(in[channel]) * static_cast<float>(in[channel]);
    const float factor = rsqrtf(warp_sum(sum) / step.channels_without_padding + step.epsilon);
    for (int channel = threadIdx.x % kWarpSize; channel < step.channels; channel += kWarpSize)
      out[channel] = static_cast<float>(in[channel]) * factor;
  }
}

// A thread block for each board and head, and a thread for each query. Its softmax keeps a running maximum.
template <class T>
__global__ void attention_kernel(AttentionStep step) {
  constexpr int kPairs = kHeadChannels / 2;
  __shared__ __align__(16) float keys[kSquares][kHeadChannels];
  __shared__ __align__(16) float values[kSquares][kHeadChannels];
  const int inner = step.heads * kHeadChannels;
  const int square = threadIdx.x;
  const T* in =
      board_of<const T>(step.products, kSquares * 3 * inner) + square * 3 * inner + blockIdx.y * kHeadChannels;
  const float2* rotations = reinterpret_cast<const float2*>(step.rotations) + (blockIdx.y * kSquares + square) * kPairs;
  const auto rotate = [&](const T* from, float* to) {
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
  float highest = -INFINITY;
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
  T* out = board_of<T>(step.out, kSquares * inner) + square * inner + blockIdx.y * kHeadChannels;
#pragma unroll
  for (int channel = 0; channel < kHeadChannels; ++channel) out[channel] = mixed[channel] / total;
}

template <class T>
__global__ void swiglu_kernel(const void* products, int channels, void* out) {
  for (int index = threadIdx.x; index < kSquares * channels; index += kThreads) {
    const T* gate = board_of<const T>(products, 2 * kSquares * channels) + index / channels * channels + index;
    board_of<T>(out, kSquares * channels)[index] =
        activate(gate[0], Activation::kSwish) * static_cast<float>(gate[channels]);
  }
}

template <class T>
__global__ void policy_kernel(PolicyStep step, const Request* requests, Response* responses) {
  __shared__ float logits[kLabels];
  __shared__ unsigned long long best_of_block;
  const Request& request = requests[blockIdx.x];
  Response& response = responses[blockIdx.x];
  const int move_count = request.move_count;
  const T* in = board_of<const T>(step.in, kSquares * step.channels);

  if (threadIdx.x == 0) best_of_block = 0;
  for (int index = threadIdx.x; index < kSquares * step.channels; index += kThreads) {
    if (const int channel = index % step.channels; channel < kPolicyChannels)
      logits[channel * kSquares + index / step.channels] = static_cast<float>(in[index]) + step.bias[index];
  }
  __syncthreads();

  unsigned long long best = 0;
  for (int label = threadIdx.x; label < kLabels; label += kThreads)
    best = max(best, cuda::label_key(logits[label], label));
  for (int offset = kWarpSize / 2; offset > 0; offset /= 2) best = max(best, __shfl_xor_sync(kWholeWarp, best, offset));
  if (threadIdx.x % kWarpSize == 0) atomicMax(&best_of_block, best);
  __syncthreads();

  for (int move = threadIdx.x; move < move_count; move += kThreads)
    response.logits[move] = logits[request.labels[move]];
  if (threadIdx.x == 0) response.best_label = cuda::label_of_key(best_of_block);
}

template <class T>
__global__ void value_kernel(const void* in, SmallLayer layer, Response* responses) {
  float sum = 0;
  for (int input = threadIdx.x; input < layer.inputs; input += kWarpSize)
    sum += layer.weights[input] * static_cast<float>(board_of<const T>(in, layer.inputs)[input]);
  sum = warp_sum(sum);
  if (threadIdx.x == 0) responses[blockIdx.x].value = sigmoid(activate(sum + layer.bias[0], layer.activation));
}

// Calls `start` with a value of the tensors' type.
template <class Start>
cudaError_t with_type(const Launch& launch, Start start) {
  launch.half ? start(__half{}) : start(float{});
  return cudaGetLastError();
}

}  // namespace

cudaError_t unpack_features(const Launch& launch, const Request* requests, int channels, void* out) {
  return with_type(launch, [&](auto type) {
    using T = decltype(type);
    unpack_kernel<T><<<launch.boards, kThreads, 0, launch.stream>>>(requests, channels, static_cast<Pack<T>*>(out));
  });
}

cudaError_t run_channel_step(const Launch& launch, const ChannelStep& step) {
  return with_type(launch, [&](auto type) {
    using T = decltype(type);
    const int packs = launch.boards * step.squares * (step.channels / Pack<T>::kSize);
    channel_kernel<T><<<(packs + kThreads - 1) / kThreads, kThreads, 0, launch.stream>>>(step, packs);
  });
}

cudaError_t run_excitation(const Launch& launch, const ExcitationStep& step) {
  return with_type(launch, [&](auto type) {
    const size_t shared_bytes = (step.squeeze.inputs + step.squeeze.outputs) * sizeof(float);
    excitation_kernel<decltype(type)><<<launch.boards, kThreads, shared_bytes, launch.stream>>>(step);
  });
}

cudaError_t run_rms_norm(const Launch& launch, const RmsNormStep& step) {
  return with_type(
      launch, [&](auto type) { rms_norm_kernel<decltype(type)><<<launch.boards, kThreads, 0, launch.stream>>>(step); });
}

cudaError_t run_attention(const Launch& launch, const AttentionStep& step) {
  return with_type(launch, [&](auto type) {
    attention_kernel<decltype(type)><<<dim3(launch.boards, step.heads), kSquares, 0, launch.stream>>>(step);
  });
}

cudaError_t run_swiglu(const Launch& launch, const void* products, int channels, void* out) {
  return with_type(launch, [&](auto type) {
    swiglu_kernel<decltype(type)><<<launch.boards, kThreads, 0, launch.stream>>>(products, channels, out);
  });
}

cudaError_t answer_policy(const Launch& launch, const PolicyStep& step, const Request* requests, Response* responses) {
  return with_type(launch, [&](auto type) {
    policy_kernel<decltype(type)><<<launch.boards, kThreads, 0, launch.stream>>>(step, requests, responses);
  });
}

cudaError_t answer_value(const Launch& launch, const void* in, const SmallLayer& layer, Response* responses) {
  return with_type(launch, [&](auto type) {
    value_kernel<decltype(type)><<<launch.boards, kWarpSize, 0, launch.stream>>>(in, layer, responses);
  });
}

}  // namespace tokin::nn::cudnn
