#include "nn/backends/cpu/cpu_network.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "nn/backends/cpu/activation.h"

namespace tokin::nn::cpu {
namespace {

bool needs_winograd(std::span<const Operation> operations) {
  return std::ranges::any_of(operations, [](const Operation& operation) {
    return std::visit(Overloaded{[](const Layer& layer) { return layer.taps == 9 && !layer.quantization; },
                                 [](const Residual& block) { return needs_winograd(block.branch); },
                                 [](const auto&) { return false; }},
                      operation);
  });
}

void pass_on(const Tensor& in, const Output& out, int boards, Scratch& /*scratch*/) {
  out.put_all(in.floats.data(), boards);
}

void answer_policy(const float* squares, int channels, const Request& request, Response& response) {
  std::array<float, kLabels> logits{};
  for (int channel = 0; channel < kPolicyChannels; ++channel) {
    for (int square = 0; square < kSquares; ++square)
      logits[channel * kSquares + square] = squares[square * channels + channel];
  }
  for (int move = 0; move < request.move_count; ++move) response.logits[move] = logits[request.labels[move]];
  response.best_label = static_cast<int>(std::ranges::max_element(logits) - logits.begin());
}

}  // namespace

CpuNetwork::CpuNetwork(const Network& network, InstructionSet set)
    : set_(set), has_winograd_(needs_winograd(std::span(network.trunk).subspan(1))) {
  Network padded = network.padded(kStrip);
  const Layer& stem = padded.stem();
  const Dimensions stem_result = {kSquares, stem.outputs};
  trunk_.push_back({make_stem_step(stem, !has_winograd_, set), {}, stem_result, stem.activation});
  trunk_ = prepare(std::span(padded.trunk).subspan(1), stem_result, std::move(trunk_));
  policy_ = prepare(padded.heads.policy, trunk_.back().result);
  for (Stage& stage : prepare(padded.heads.value, trunk_.back().result))
    (stage.result.squares == kSquares ? value_by_square_ : value_).push_back(std::move(stage));
  value_feature_count_ = (value_by_square_.empty() ? trunk_ : value_by_square_).back().result.size();
}

CpuNetwork::Stages CpuNetwork::prepare(std::span<Operation> operations, Dimensions input, Stages stages) const {
  for (Operation& operation : operations) {
    if (std::optional<Quantization> reader = input_quantization(operation)) {
      // A block's input must stay in floats for its skip path, so its codes take a stage of their own.
      if (stages.empty()) stages.push_back({pass_on, {}, input});
      stages.back().reader = std::move(reader);
    }
    Stage stage{.result = result_of(operation, input), .activation = activation_of(operation)};
    if (auto* const block = std::get_if<Residual>(&operation)) {
      stage.branch = prepare(block->branch, input);
    } else {
      stage.step = make_step(std::move(operation), input, set_);
    }
    input = stages.emplace_back(std::move(stage)).result;
  }
  return stages;
}

const Tensor& CpuNetwork::run(std::span<const Stage> stages, const Tensor& input, int boards, int depth,
                              Workspace& workspace) const {
  workspace.tensors.resize(std::max<std::size_t>(workspace.tensors.size(), 2 * depth + 2));
  const Tensor* in = &input;
  int side = 0;
  for (const Stage& stage : stages) {
    // A block adds to its input in place, which keeps fewer tensors in the cache.
    if (stage.step) side ^= 1;
    const Output out{.set = set_,
                     .dimensions = stage.result,
                     .tensor = &workspace.tensors[2 * depth + side],
                     .activation = workspace.observe ? Activation::kNone : stage.activation,
                     .reader = stage.reader ? &*stage.reader : nullptr};
    out.reserve(boards);
    run_stage(stage, *in, out, boards, depth, workspace);
    if (workspace.observe) {
      const std::span<float> values = std::span(out.tensor->floats).first(boards * stage.result.size());
      workspace.observe(values);
      activate(values, stage.activation, set_);
    }
    in = out.tensor;
  }
  return *in;
}

void CpuNetwork::run_stage(const Stage& stage, const Tensor& in, const Output& out, int boards, int depth,
                           Workspace& workspace) const {
  if (stage.step) return stage.step(in, out, boards, workspace);
  Output sum = out;
  sum.skip = in.floats.data();
  // The branch's last step adds its results straight to the block's input, if nothing comes between.
  const std::span<const Stage> branch = stage.branch;
  if (branch.size() > 1 && branch.back().step && branch.back().activation == Activation::kNone && !workspace.observe) {
    branch.back().step(run(branch.first(branch.size() - 1), in, boards, depth + 1, workspace), sum, boards, workspace);
  } else {
    pass_on(run(branch, in, boards, depth + 1, workspace), sum, boards, workspace);
  }
}

const Tensor& CpuNetwork::run_trunk(std::span<const Request> requests, Workspace& workspace) const {
  workspace.requests = requests;
  // The stem reads no tensor, so any will do.
  return run(trunk_, workspace.value_features, static_cast<int>(requests.size()), 0, workspace);
}

void CpuNetwork::run(std::span<const Request> requests, std::span<Response> responses, Workspace& workspace) const {
  const int boards = static_cast<int>(requests.size());
  const int together = has_winograd_ ? boards : 1;
  const Dimensions squares = policy_.back().result;
  float* const features = grow_to(boards * value_feature_count_, workspace.value_features.floats);
  for (int first = 0; first < boards; first += together) {
    const Tensor& trunk = run_trunk(requests.subspan(first, together), workspace);
    const Tensor& policy = run(policy_, trunk, together, 1, workspace);
    for (int board = first; board < first + together; ++board)
      answer_policy(&policy.floats[(board - first) * squares.size()], squares.channels, requests[board],
                    responses[board]);
    std::copy_n(run(value_by_square_, trunk, together, 1, workspace).floats.begin(), together * value_feature_count_,
                features + first * value_feature_count_);
  }
  const Tensor& value = run(value_, workspace.value_features, boards, 1, workspace);
  for (int board = 0; board < boards; ++board)
    responses[board].value = 1 / (1 + std::exp(-value.floats[board * value_.back().result.size()]));
}

}  // namespace tokin::nn::cpu
