#include "nn/backends/cpu/cpu_network.h"

#include <Eigen/Core>
#include <algorithm>

#include "nn/backends/cpu/activation.h"

namespace tokin::nn::cpu {
namespace {

// One column a square.
using Planes = Eigen::Map<Eigen::ArrayXXf>;

auto as_column(const std::vector<float>& values) { return Eigen::ArrayXf::Map(values.data(), std::ssize(values)); }

template <class Values>
auto sigmoid(const Values& values) {
  return (1 + (-values).exp()).inverse();
}

std::span<float> span_of(auto& values) { return {values.data(), static_cast<std::size_t>(values.size())}; }

Eigen::ArrayXf run_dense(const Layer& layer, const float* in) {
  const int width = layer.taps * layer.inputs;
  Eigen::ArrayXf out = as_column(layer.bias);
  for (int output = 0; output < layer.outputs; ++output) {
    out[output] +=
        Eigen::VectorXf::Map(&layer.weights[layer.index(output, 0, 0)], width).dot(Eigen::VectorXf::Map(in, width));
  }
  activate(span_of(out), layer.activation);
  return out;
}

void run_norm(const Norm& norm, const Planes& in, Planes& out) {
  out = (in.colwise() * as_column(norm.scale)).colwise() + as_column(norm.shift);
}

void run_squeeze_excitation(const SqueezeExcitation& both, const Planes& in, Planes& out) {
  for (int first = 0; first < in.cols(); first += kSquares) {
    const auto board = in.middleCols(first, kSquares);
    const Eigen::ArrayXf means = board.rowwise().mean();
    const Eigen::ArrayXf factors = sigmoid(run_dense(both.excite, run_dense(both.squeeze, means.data()).data()));
    out.middleCols(first, kSquares) = board.colwise() * factors;
  }
}

}  // namespace

CpuNetwork::CpuNetwork(const Network& network, InstructionSet set)
    : set_(set),
      network_(network.padded(kStrip)),
      stem_(network_.stem, set),
      policy_(network_.policy),
      value_features_(network_.value_features) {
  for (Block& block : network_.blocks) {
    for (Operation& operation : block.branch) {
      auto* const layer = std::get_if<Layer>(&operation);
      if (layer == nullptr) continue;
      tower_.emplace_back(*layer, set);
      layer->weights = std::vector<float>();
    }
  }
}

void CpuNetwork::run(std::span<const Request> requests, std::span<Response> responses, Workspace& workspace) const {
  const int boards = static_cast<int>(requests.size());
  const int channels = network_.channels();
  const int widest = std::max({channels, network_.stem.inputs, network_.value_features.outputs});
  for (auto* buffer : {&workspace.trunk, &workspace.branch, &workspace.spare}) {
    buffer->resize(std::max<std::size_t>(buffer->size(), boards * kSquares * widest));
  }

  float* input = workspace.spare.data();
  for (const Request& request : requests) {
    for (int square = 0; square < kSquares; ++square) {
      for (int channel = 0; channel < network_.stem.inputs; ++channel) {
        *input++ = static_cast<float>(request.features.at(square, channel));
      }
    }
  }
  Planes trunk(workspace.trunk.data(), channels, boards * kSquares);
  stem_.run(workspace.spare.data(), boards, trunk.data(), workspace.scratch, workspace.fork_join);
  activate_trunk(span_of(trunk), network_.stem.activation, workspace);
  run_blocks(boards, workspace);
  if (network_.final_norm) {
    run_norm(*network_.final_norm, trunk, trunk);
    activate_trunk(span_of(trunk), network_.final_norm->activation, workspace);
  }
  for (int board = 0; board < boards; ++board)
    run_heads(&trunk(0, board * kSquares), requests[board], responses[board], workspace);
}

void CpuNetwork::run_blocks(int boards, Workspace& workspace) const {
  Planes trunk(workspace.trunk.data(), network_.channels(), boards * kSquares);
  Planes branch(workspace.branch.data(), trunk.rows(), trunk.cols());
  Planes spare(workspace.spare.data(), trunk.rows(), trunk.cols());
  auto convolution = tower_.begin();
  for (const Block& block : network_.blocks) {
    const Planes* in = &trunk;
    for (const Operation& operation : block.branch) {
      Planes& out = in == &branch ? spare : branch;
      std::visit(Overloaded{[&](const Layer& layer) {
                              convolution++->run(in->data(), boards, out.data(), workspace.scratch,
                                                 workspace.fork_join);
                              activate_trunk(span_of(out), layer.activation, workspace);
                            },
                            [&](const Norm& norm) {
                              run_norm(norm, *in, out);
                              activate_trunk(span_of(out), norm.activation, workspace);
                            },
                            [&](const SqueezeExcitation& both) { run_squeeze_excitation(both, *in, out); }},
                 operation);
      in = &out;
    }
    trunk += *in;
    activate_trunk(span_of(trunk), block.activation, workspace);
  }
}

void CpuNetwork::activate_trunk(std::span<float> values, Activation activation, const Workspace& workspace) const {
  if (activation == Activation::kNone) return;
  if (workspace.before_activation) workspace.before_activation(values);
  activate(values, activation, set_);
}

void CpuNetwork::run_heads(const float* trunk, const Request& request, Response& response, Workspace& workspace) const {
  Planes policy(workspace.branch.data(), network_.policy.outputs, kSquares);
  policy_.multiply(trunk, kSquares, policy.data(), set_);
  std::array<float, kLabels> logits{};
  for (int label = 0; label < kLabels; ++label)
    logits[label] = policy(label / kSquares, label % kSquares) + network_.policy_bias[label];
  for (int move = 0; move < request.move_count; ++move) response.logits[move] = logits[request.labels[move]];
  response.best_label = static_cast<int>(std::ranges::max_element(logits) - logits.begin());

  Planes features(workspace.spare.data(), network_.value_features.outputs, kSquares);
  value_features_.multiply(trunk, kSquares, features.data(), set_);
  features.colwise() += as_column(network_.value_features.bias);
  activate(span_of(features), network_.value_features.activation, set_);
  response.value =
      sigmoid(run_dense(network_.value_output, run_dense(network_.value_hidden, features.data()).data()))[0];
}

}  // namespace tokin::nn::cpu
