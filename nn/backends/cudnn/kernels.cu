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

template <class T>
__global__ void excitation_kernel(ExcitationStep step) {
  extern __shared__ float by_channel[];
  const int channels = step.squeeze.inputs;
  float* squeezed = by_channel + channels;
  const size_t first = static_cast<size_t>(blockIdx.x) * kSquares * channels;
  const T* branch = static_cast<const T*>(step.branch) + first;
  T* trunk = static_cast<T*>(step.trunk) + first;

  for (int channel = threadIdx.x; channel < channels; channel += kThreads) {
    float sum = 0;
    for (int square = 0; square < kSquares; ++square) sum += static_cast<float>(branch[square * channels + channel]);
    by_channel[channel] = sum / kSquares;
  }
  __syncthreads();
  run_small_layer(step.squeeze, by_channel, squeezed);
  run_small_layer(step.excite, squeezed, by_channel);
  for (int index = threadIdx.x; index < kSquares * channels; index += kThreads) {
    const float gated = static_cast<float>(branch[index]) * sigmoid(by_channel[index % channels]);
    trunk[index] = activate(static_cast<float>(trunk[index]) + gated, step.activation);
  }
}

template <class T>
__global__ void heads_kernel(HeadStep step, const Request* requests, Response* responses) {
  __shared__ float logits[kLabels];
  __shared__ unsigned long long best_of_block;
  const Request& request = requests[blockIdx.x];
  Response& response = responses[blockIdx.x];
  const int move_count = request.move_count;
  const int width = step.policy_channels + step.value_channels;
  const T* heads = static_cast<const T*>(step.heads) + static_cast<size_t>(blockIdx.x) * kSquares * width;
  T* features = static_cast<T*>(step.value_features) + static_cast<size_t>(blockIdx.x) * kSquares * step.value_channels;

  if (threadIdx.x == 0) best_of_block = 0;
  for (int index = threadIdx.x; index < kSquares * width; index += kThreads) {
    const int square = index / width;
    const int channel = index % width;
    const float value = heads[index];
    if (channel < kPolicyChannels) logits[channel * kSquares + square] = value;
    if (const int feature = channel - step.policy_channels; feature >= 0) {
      features[square * step.value_channels + feature] =
          activate(value + step.value_bias[feature], step.value_activation);
    }
  }
  __syncthreads();

  unsigned long long best = 0;
  for (int label = threadIdx.x; label < kLabels; label += kThreads) {
    logits[label] += step.policy_bias[label];
    best = max(best, cuda::label_key(logits[label], label));
  }
  for (int offset = kWarpSize / 2; offset > 0; offset /= 2) best = max(best, __shfl_xor_sync(kWholeWarp, best, offset));
  if (threadIdx.x % kWarpSize == 0) atomicMax(&best_of_block, best);
  __syncthreads();

  for (int move = threadIdx.x; move < move_count; move += kThreads)
    response.logits[move] = logits[request.labels[move]];
  if (threadIdx.x == 0) response.best_label = cuda::label_of_key(best_of_block);
}

template <class T>
__global__ void value_kernel(ValueStep step, Response* responses) {
  const T* hidden = static_cast<const T*>(step.hidden) + static_cast<size_t>(blockIdx.x) * step.output.inputs;
  float sum = 0;
  for (int unit = threadIdx.x; unit < step.output.inputs; unit += kWarpSize) {
    sum += step.output.weights[unit] *
           activate(static_cast<float>(hidden[unit]) + step.hidden_bias[unit], step.hidden_activation);
  }
  sum = warp_sum(sum);
  if (threadIdx.x == 0) responses[blockIdx.x].value = sigmoid(sum + step.output.bias[0]);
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
    const int packs = launch.boards * kSquares * (step.channels / Pack<T>::kSize);
    channel_kernel<T><<<(packs + kThreads - 1) / kThreads, kThreads, 0, launch.stream>>>(step, packs);
  });
}

cudaError_t run_excitation(const Launch& launch, const ExcitationStep& step) {
  return with_type(launch, [&](auto type) {
    const size_t shared_bytes = (step.squeeze.inputs + step.squeeze.outputs) * sizeof(float);
    excitation_kernel<decltype(type)><<<launch.boards, kThreads, shared_bytes, launch.stream>>>(step);
  });
}

cudaError_t split_heads(const Launch& launch, const HeadStep& step, const Request* requests, Response* responses) {
  return with_type(launch, [&](auto type) {
    heads_kernel<decltype(type)><<<launch.boards, kThreads, 0, launch.stream>>>(step, requests, responses);
  });
}

cudaError_t finish_value(const Launch& launch, const ValueStep& step, Response* responses) {
  return with_type(launch, [&](auto type) {
    value_kernel<decltype(type)><<<launch.boards, kWarpSize, 0, launch.stream>>>(step, responses);
  });
}

}  // namespace tokin::nn::cudnn
