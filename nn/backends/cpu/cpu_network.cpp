#include "nn/backends/cpu/cpu_network.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>

#include "nn/backends/cpu/activation.h"
#include "nn/backends/cpu/winograd.h"

namespace tokin::nn::cpu {
namespace {

std::span<float> tensor_at(int index, int size, CpuNetwork::Workspace& workspace) {
  workspace.tensors.resize(std::max<std::size_t>(workspace.tensors.size(), index + 1));
  AlignedFloats& tensor = workspace.tensors[index];
  tensor.resize(std::max<std::size_t>(tensor.size(), size));
  return std::span(tensor).first(size);
}

void answer_policy(const float* squares, int channels, const Request& request, Response& response) {
  std::array<float, kLabels> logits{};
  for (int label = 0; label < kLabels; ++label) logits[label] = squares[label % kSquares * channels + label / kSquares];
  for (int move = 0; move < request.move_count; ++move) response.logits[move] = logits[request.labels[move]];
  response.best_label = static_cast<int>(std::ranges::max_element(logits) - logits.begin());
}

}  // namespace

CpuNetwork::CpuNetwork(const Network& network, InstructionSet set) : set_(set) {
  Network padded = network.padded(kStrip);
  input_channels_ = padded.stem().inputs;
  trunk_ = prepare(std::move(padded.trunk), {kSquares, input_channels_});
  policy_ = prepare(std::move(padded.heads.policy), trunk_.back().result);
  value_ = prepare(std::move(padded.heads.value), trunk_.back().result);
}

std::vector<CpuNetwork::Stage> CpuNetwork::prepare(Operations operations, Dimensions input) const {
  std::vector<Stage> stages;
  for (Operation& operation : operations) {
    Stage stage{.result = result_of(operation, input), .activation = activation_of(operation)};
    if (auto* const block = std::get_if<Residual>(&operation)) {
      stage.branch = prepare(std::move(block->branch), input);
    } else {
      stage.step = make_step(std::move(operation), input, set_);
    }
    input = stages.emplace_back(std::move(stage)).result;
  }
  return stages;
}

const float* CpuNetwork::run(const std::vector<Stage>& stages, const float* in, int boards, int depth,
                             Workspace& workspace) const {
  int side = 0;
  for (const Stage& stage : stages) {
    // A block adds to its input in place, which keeps fewer tensors in the cache.
    if (stage.step) side ^= 1;
    const std::span<float> out = tensor_at(2 * depth + side, boards * stage.result.size(), workspace);
    if (stage.step) {
      stage.step(in, out.data(), boards, workspace);
    } else {
      const auto all = [&](auto* numbers) { return Eigen::ArrayXf::Map(numbers, std::ssize(out)); };
      all(out.data()) = all(in) + all(run(stage.branch, in, boards, depth + 1, workspace));
    }
    if (workspace.observe) workspace.observe(out);
    activate(out, stage.activation, set_);
    in = out.data();
  }
  return in;
}

const float* CpuNetwork::run_trunk(std::span<const Request> requests, Workspace& workspace) const {
  const int boards = static_cast<int>(requests.size());
  const std::span<float> input = tensor_at(2, boards * kSquares * input_channels_, workspace);
  auto next = input.begin();
  for (const Request& request : requests) {
    for (int square = 0; square < kSquares; ++square) {
      for (int channel = 0; channel < input_channels_; ++channel)
        *next++ = static_cast<float>(request.features.at(square, channel));
    }
  }
  return run(trunk_, input.data(), boards, 0, workspace);
}

void CpuNetwork::run(std::span<const Request> requests, std::span<Response> responses, Workspace& workspace) const {
  const int boards = static_cast<int>(requests.size());
  const float* const trunk = run_trunk(requests, workspace);
  const Dimensions squares = policy_.back().result;
  const float* const policy = run(policy_, trunk, boards, 1, workspace);
  for (int board = 0; board < boards; ++board)
    answer_policy(policy + board * squares.size(), squares.channels, requests[board], responses[board]);
  const float* const value = run(value_, trunk, boards, 1, workspace);
  for (int board = 0; board < boards; ++board)
    responses[board].value = 1 / (1 + std::exp(-value[board * value_.back().result.size()]));
}

}  // namespace tokin::nn::cpu
