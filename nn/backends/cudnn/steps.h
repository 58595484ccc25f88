#pragma once

#include "nn/activation.h"
#include "nn/request.h"

// The steps around cuDNN's convolutions and cuBLAS's products. Each is the argument of the function kKernel in
// kernel.cu. Tensors are [board][square][channel]. Those passed as void* hold 16-bit or 32-bit floats, by the
// precision.
namespace tokin::nn::cudnn {

constexpr int kStepThreads = 256;
constexpr int kWarpSize = 32;
// What a thread moves with one access.
constexpr int kPackBytes = 16;

// Where a board of a pass comes from, and where its answer goes.
struct Slot {
  const Request* request;
  Response* response;
};

struct UnpackStep {
  static constexpr const char* kKernel = "unpack_features";
  const Slot* slots;
  int channels;
  void* out;
};

// out = activation(in * scale + shift + skip). `scale` and `skip` may be null, and `out` may be `in`.
struct ChannelStep {
  static constexpr const char* kKernel = "scale_channels";
  // Of all boards together.
  int squares;
  int channels;
  const void* in;
  const void* scale;
  const void* shift;
  const void* skip;
  Activation activation;
  void* out;
};

struct SmallLayer {
  int outputs;
  int inputs;
  const float* weights;
  const float* bias;
  Activation activation;
};

// out = activation(squeeze_excitation(in) + skip). `skip` may be null.
struct ExcitationStep {
  static constexpr const char* kKernel = "excite";
  SmallLayer squeeze;
  // Its weights are [input][output], so that neighbouring threads read neighbouring ones.
  SmallLayer excite;
  const void* in;
  const void* skip;
  Activation activation;
  void* out;
};

struct RmsNormStep {
  static constexpr const char* kKernel = "rms_norm";
  const void* in;
  int channels;
  int channels_without_padding;
  float epsilon;
  void* out;
};

constexpr int kHeadChannels = 32;

struct AttentionStep {
  static constexpr const char* kKernel = "attend";
  // On each square all heads' queries, then their keys, then their values.
  const void* products;
  int heads;
  // A cosine and a sine for each [head][square][pair].
  const float* rotations;
  void* out;
};

struct SwiGluStep {
  static constexpr const char* kKernel = "swiglu";
  // On each square `channels` gates before their swish, and then as many factors.
  const void* products;
  int channels;
  void* out;
};

// The logits are the first kPolicyChannels of in + bias.
struct PolicyStep {
  static constexpr const char* kKernel = "answer_policy";
  const void* in;
  int channels;
  const float* bias;
  const Slot* slots;
};

// The value is the sigmoid of the layer's first output.
struct ValueStep {
  static constexpr const char* kKernel = "answer_value";
  const void* in;
  SmallLayer layer;
  const Slot* slots;
};

}  // namespace tokin::nn::cudnn
