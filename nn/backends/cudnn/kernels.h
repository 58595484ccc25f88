#pragma once

#include <cuda_runtime_api.h>

#include "nn/activation.h"
#include "nn/request.h"

// The steps around cuDNN's convolutions and cuBLAS's products. Tensors are [board][square][channel]. Those passed as
// void* hold 16-bit or 32-bit floats, as Launch says. Each function returns the status of its launch.
namespace tokin::nn::cudnn {

struct Launch {
  cudaStream_t stream;
  int boards;
  bool half;
};

[[nodiscard]] cudaError_t unpack_features(const Launch& launch, const Request* requests, int channels, void* out);

// out = activation(in * scale + shift + skip). `scale` and `skip` may be null, and `out` may be `in`.
struct ChannelStep {
  int squares;
  int channels;
  const void* in;
  const void* scale;
  const void* shift;
  const void* skip;
  Activation activation;
  void* out;
};
[[nodiscard]] cudaError_t run_channel_step(const Launch& launch, const ChannelStep& step);

struct SmallLayer {
  int outputs;
  int inputs;
  const float* weights;
  const float* bias;
  Activation activation;
};

// out = activation(squeeze_excitation(in) + skip). `skip` may be null.
struct ExcitationStep {
  SmallLayer squeeze;
  SmallLayer excite;
  const void* in;
  const void* skip;
  Activation activation;
  void* out;
};
[[nodiscard]] cudaError_t run_excitation(const Launch& launch, const ExcitationStep& step);

struct RmsNormStep {
  const void* in;
  int channels;
  int channels_without_padding;
  float epsilon;
  void* out;
};
[[nodiscard]] cudaError_t run_rms_norm(const Launch& launch, const RmsNormStep& step);

constexpr int kHeadChannels = 32;

struct AttentionStep {
  // On each square all heads' queries, then their keys, then their values.
  const void* products;
  int heads;
  // A cosine and a sine for each [head][square][pair].
  const float* rotations;
  void* out;
};
[[nodiscard]] cudaError_t run_attention(const Launch& launch, const AttentionStep& step);

// `products` has on each square `channels` gates before their swish, and then as many factors.
[[nodiscard]] cudaError_t run_swiglu(const Launch& launch, const void* products, int channels, void* out);

// The logits are the first kPolicyChannels of in + bias.
struct PolicyStep {
  const void* in;
  int channels;
  const float* bias;
};
[[nodiscard]] cudaError_t answer_policy(const Launch& launch, const PolicyStep& step, const Request* requests,
                                        Response* responses);

// The value is the sigmoid of the layer's first output.
[[nodiscard]] cudaError_t answer_value(const Launch& launch, const void* in, const SmallLayer& layer,
                                       Response* responses);

}  // namespace tokin::nn::cudnn
