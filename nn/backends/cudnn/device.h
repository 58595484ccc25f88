#pragma once

#include <span>
#include <string_view>

#include "nn/backends/cuda/context.h"
#include "nn/backends/cuda/gpu.h"
#include "nn/backends/cudnn/libraries.h"
#include "nn/backends/cudnn/steps.h"

namespace tokin::nn::cudnn {

// Sums are kept in 32 bits in every mode.
struct Precision {
  bool half;
  bool tensor_cores;

  static Precision named(std::string_view name) { return {name.starts_with("fp16"), name.ends_with("-tc")}; }
  std::size_t bytes() const { return half ? 2 : 4; }
};

// A GPU that works in one precision, with the kernels of steps.h. Making one enters its context.
class Device {
 public:
  Device(const cuda::Gpu& gpu, Precision precision);

  const cuda::Context& context() const { return context_; }
  Precision precision() const { return precision_; }
  cublasComputeType_t compute_type() const { return compute_type_; }

  // As the precision's floats.
  cuda::Resource upload(std::span<const float> values) const;

  template <class Step>
  void launch(void* stream, int boards, Step step) const {
    launch_kernel(Step::kKernel, grid_of(boards, step), stream, &step);
  }

 private:
  struct Grid {
    int blocks;
    int rows = 1;
    int threads = kStepThreads;
    std::size_t shared_bytes = 0;
  };

  // Most kernels take a thread block for each board.
  template <class Step>
  static Grid grid_of(int boards, const Step& /*step*/) {
    return {boards};
  }
  static Grid grid_of(int boards, const AttentionStep& step) { return {boards, step.heads, kSquares}; }
  static Grid grid_of(int boards, const ValueStep& /*step*/) { return {.blocks = boards, .threads = kWarpSize}; }
  static Grid grid_of(int boards, const ExcitationStep& step) {
    return {.blocks = boards, .shared_bytes = (step.squeeze.inputs + step.squeeze.outputs) * sizeof(float)};
  }
  Grid grid_of(int boards, const ChannelStep& step) const;
  void launch_kernel(const char* name, const Grid& grid, void* stream, void* step) const;

  Precision precision_;
  cublasComputeType_t compute_type_;
  cuda::Context context_;
  cuda::Resource module_;
};

}  // namespace tokin::nn::cudnn
