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

// trunk = activation(trunk + squeeze_excitation(branch)).
struct ExcitationStep {
  SmallLayer squeeze;
  SmallLayer excite;
  const void* branch;
  Activation activation;
  void* trunk;
};
[[nodiscard]] cudaError_t run_excitation(const Launch& launch, const ExcitationStep& step);

// `heads` has the policy's channels and then the value's on each square. Answers the logits, and leaves the value's
// channels in `value_features` with bias and activation.
struct HeadStep {
  const void* heads;
  int policy_channels;
  int value_channels;
  const float* policy_bias;
  const float* value_bias;
  Activation value_activation;
  void* value_features;
};
[[nodiscard]] cudaError_t split_heads(const Launch& launch, const HeadStep& step, const Request* requests,
                                      Response* responses);

// Answers the value: sigmoid(output(activation(hidden + hidden_bias))).
struct ValueStep {
  const void* hidden;
  const float* hidden_bias;
  Activation hidden_activation;
  SmallLayer output;
};
[[nodiscard]] cudaError_t finish_value(const Launch& launch, const ValueStep& step, Response* responses);

}  // namespace tokin::nn::cudnn
