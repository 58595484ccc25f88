#include "nn/backends/cudnn/convolutions.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "io/error.h"

namespace tokin::nn::cudnn {
namespace {

// Start-up time grows with both.
constexpr int kEnginesToTime = 8;
constexpr int kTimedRuns = 4;

}  // namespace

Convolutions::Convolutions(const Device& device)
    : device_(device),
      cudnn_(make_owned<cudnnHandle_t, &Libraries::cudnnDestroy>("cudnnCreate", libraries().cudnnCreate)) {}

void Convolutions::run(void* stream, const ConvolutionShape& shape, const ConvolutionTensors& tensors,
                       std::size_t workspace_bytes) {
  TOKIN_LIBRARY(cudnnSetStream, cudnn_.get(), static_cast<cudaStream_t>(stream));
  if (!algorithms_.contains(shape)) algorithms_.emplace(shape, choose(stream, shape, tensors, workspace_bytes));
  check(enqueue(stream, algorithms_.at(shape), shape, tensors), "cudnnBackendExecute");
}

cudnnStatus_t Convolutions::enqueue(void* stream, const Algorithm& algorithm, const ConvolutionShape& shape,
                                    const ConvolutionTensors& tensors) {
  if (algorithm.fused) return algorithm.plan.run(cudnn_.get(), tensors);
  const cudnnStatus_t status =
      algorithm.plan.run(cudnn_.get(), {tensors.in, tensors.weights, nullptr, nullptr, tensors.out, tensors.workspace});
  device_.launch(stream, shape.boards,
                 ChannelStep{shape.boards * kSquares, shape.outputs, tensors.out, nullptr, tensors.bias, tensors.skip,
                             shape.activation, tensors.out});
  return status;
}

// As a graph, or the host's time to launch a small convolution would hide the differences.
float Convolutions::microseconds(void* stream, const std::function<void()>& enqueue_once) const {
  const cuda::Context& context = device_.context();
  const cuda::Resource graph = context.capture(stream, [&] {
    for (int run = 0; run < kTimedRuns; ++run) enqueue_once();
  });
  const cuda::Resource start = context.event(0);
  const cuda::Resource end = context.event(0);
  enqueue_once();
  TOKIN_DRIVER(cuEventRecord, start.get(), stream);
  TOKIN_DRIVER(cuGraphLaunch, graph.get(), stream);
  TOKIN_DRIVER(cuEventRecord, end.get(), stream);
  TOKIN_DRIVER(cuEventSynchronize, end.get());
  float milliseconds = 0;
  TOKIN_DRIVER(cuEventElapsedTime, &milliseconds, start.get(), end.get());
  return 1000 * milliseconds / kTimedRuns;
}

Convolutions::Probe Convolutions::probe(void* stream, const ConvolutionShape& shape, const void* out) const {
  const std::size_t board_bytes = device_.precision().bytes() * kSquares * shape.outputs;
  const int count = std::min(kProbeBoards, shape.boards);
  const auto download = [&](int first) {
    std::vector<std::byte> bytes(count * board_bytes);
    TOKIN_DRIVER(cuMemcpyDtoHAsync, bytes.data(), static_cast<const std::byte*>(out) + first * board_bytes,
                 bytes.size(), stream);
    TOKIN_DRIVER(cuStreamSynchronize, stream);
    std::rotate(bytes.rbegin(), bytes.rbegin() + static_cast<std::ptrdiff_t>(first % count * board_bytes),
                bytes.rend());
    return bytes;
  };
  std::vector<std::byte> first = download(0);
  const bool is_uniform = first == download(shape.boards - count);
  return {std::move(first), is_uniform};
}

Convolutions::Algorithm Convolutions::choose(void* stream, const ConvolutionShape& shape,
                                             const ConvolutionTensors& tensors, std::size_t workspace_bytes) {
  ConvolutionShape layer = shape;
  layer.boards = 0;
  std::vector<std::byte>& reference = references_[layer];
  for (const bool fused : {true, false}) {
    const ConvolutionGraph graph(cudnn_.get(), shape, device_.precision(), fused);
    for (const cudnnBackendHeurMode_t mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
      std::optional<Algorithm> best;
      Probe best_output{};
      float best_time = 0;
      int timed = 0;
      for (const Engine& engine : graph.engines(mode)) {
        if (engine.uses_tensor_cores != device_.precision().tensor_cores || !engine.is_accurate ||
            engine.compiles_at_run_time)
          continue;
        const auto plan = ConvolutionPlan::build(cudnn_.get(), graph, engine);
        if (!plan || plan->workspace_bytes() > workspace_bytes) continue;
        const Algorithm algorithm{*plan, fused};
        if (enqueue(stream, algorithm, shape, tensors) != CUDNN_STATUS_SUCCESS) continue;
        Probe output = probe(stream, shape, tensors.out);
        if (!reference.empty() && (!output.is_uniform || output.bytes != reference)) {
          spdlog::debug("{} boards, {} to {} channels: engine {} gives other bits", shape.boards, shape.inputs,
                        shape.outputs, engine.index);
          continue;
        }
        const float time =
            microseconds(stream, [&] { check(enqueue(stream, algorithm, shape, tensors), "cudnnBackendExecute"); });
        spdlog::debug("{} boards, {} to {} channels{}: {} engine {} takes {:.1f} us", shape.boards, shape.inputs,
                      shape.outputs, shape.has_skip ? " with skip" : "", fused ? "fused" : "unfused", engine.index,
                      time);
        if (!best || std::pair(!output.is_uniform, time) < std::pair(!best_output.is_uniform, best_time)) {
          best = algorithm;
          best_output = std::move(output);
          best_time = time;
        }
        if (++timed == kEnginesToTime) break;
      }
      if (!best) continue;
      reference = std::move(best_output.bytes);
      return *best;
    }
  }
  if (!reference.empty()) throw NoMatchingEngine();
  throw Error("cuDNN has no convolution from {} to {} channels in this precision on this GPU", shape.inputs,
              shape.outputs);
}

}  // namespace tokin::nn::cudnn
