#include "nn/backends/cpu/steps.h"

#include <Eigen/Core>

#include "io/error.h"
#include "nn/backends/cpu/activation.h"
#include "nn/backends/cpu/winograd.h"

namespace tokin::nn::cpu {
namespace {

// One column a square.
auto columns(auto* numbers, int channels, int squares) { return Eigen::ArrayXXf::Map(numbers, channels, squares); }
auto as_column(const std::vector<float>& values) { return Eigen::ArrayXf::Map(values.data(), std::ssize(values)); }
std::span<float> span_of(auto& values) { return {values.data(), static_cast<std::size_t>(values.size())}; }

void run_dense(const Layer& layer, const float* in, float* out) {
  const int width = layer.taps * layer.inputs;
  for (int output = 0; output < layer.outputs; ++output) {
    out[output] =
        layer.bias[output] +
        Eigen::VectorXf::Map(&layer.weights[layer.index(output, 0, 0)], width).dot(Eigen::VectorXf::Map(in, width));
  }
}

// Has one case for each kind of operation.
struct StepMaker {
  Dimensions input;
  InstructionSet set;

  Step operator()(Layer& layer) const {
    if (layer.taps == 9) {
      return [convolution = Convolution(layer, set)](const float* in, float* out, int boards, Scratch& scratch) {
        convolution.run(in, boards, out, scratch.floats, scratch.fork_join);
      };
    }
    if (layer.taps == input.squares) {
      return [*this, layer = std::move(layer)](const float* in, float* out, int boards, Scratch&) {
        for (int board = 0; board < boards; ++board)
          run_dense(layer, in + board * input.size(), out + board * layer.outputs);
      };
    }
    return [*this, matrix = PackedMatrix(layer), bias = layer.bias](const float* in, float* out, int boards, Scratch&) {
      matrix.multiply(in, boards * kSquares, out, set);
      columns(out, static_cast<int>(bias.size()), boards * kSquares).colwise() += as_column(bias);
    };
  }

  Step operator()(Norm& norm) const {
    return [*this, norm](const float* in, float* out, int boards, Scratch&) {
      const int squares = boards * input.squares;
      columns(out, input.channels, squares) =
          (columns(in, input.channels, squares).colwise() * as_column(norm.scale)).colwise() + as_column(norm.shift);
    };
  }

  Step operator()(RmsNorm& norm) const {
    return [*this, norm](const float* in, float* out, int boards, Scratch&) {
      for (int square = 0; square < boards * input.squares; ++square) {
        const auto channels = Eigen::ArrayXf::Map(in + square * input.channels, input.channels);
        Eigen::ArrayXf::Map(out + square * input.channels, input.channels) =
            channels / std::sqrt(channels.square().sum() / static_cast<float>(norm.channels) + norm.epsilon);
      }
    };
  }

  Step operator()(SquareBias& bias) const {
    return [*this, bias](const float* in, float* out, int boards, Scratch&) {
      columns(out, input.size(), boards) = columns(in, input.size(), boards).colwise() + as_column(bias.bias);
    };
  }

  Step operator()(SqueezeExcitation& both) const {
    return [*this, both](const float* in, float* out, int boards, Scratch&) {
      Eigen::ArrayXf squeezed(both.squeeze.outputs);
      Eigen::ArrayXf gate(input.channels);
      for (int first = 0; first < boards * input.size(); first += input.size()) {
        const auto board = columns(in + first, input.channels, kSquares);
        const Eigen::ArrayXf means = board.rowwise().mean();
        run_dense(both.squeeze, means.data(), squeezed.data());
        activate(span_of(squeezed), both.squeeze.activation, set);
        run_dense(both.excite, squeezed.data(), gate.data());
        gate = (1 + (-gate).exp()).inverse();
        columns(out + first, input.channels, kSquares) = board.colwise() * gate;
      }
    };
  }

  Step operator()(Attention& all) const {
    const int inner = all.values.outputs;
    Eigen::ArrayXXf angles(inner / 2, kSquares);
    for (int index = 0; index < angles.size(); ++index)
      angles(index) =
          all.angle(index / (inner / 2), index % (inner / 2) / Attention::kPairs, index % Attention::kPairs);
    return [*this, inner, layers = std::array{(*this)(all.queries), (*this)(all.keys), (*this)(all.values)},
            cos = angles.cos().eval(),
            sin = angles.sin().eval()](const float* in, float* out, int boards, Scratch& scratch) {
      constexpr int kPairs = Attention::kPairs;
      std::array<Eigen::ArrayXXf, 3> parts;
      for (int board = 0; board < boards; ++board) {
        for (int part = 0; part < 3; ++part) {
          parts[part].resize(inner, kSquares);
          layers[part](in + board * input.size(), parts[part].data(), 1, scratch);
        }
        for (int first = 0; first < inner; first += 2 * kPairs) {
          for (int part = 0; part < 2; ++part) {
            const Eigen::ArrayXXf head = parts[part].middleRows(first, 2 * kPairs);
            const auto c = cos.middleRows(first / 2, kPairs);
            const auto s = sin.middleRows(first / 2, kPairs);
            parts[part].middleRows(first, kPairs) = head.topRows(kPairs) * c - head.bottomRows(kPairs) * s;
            parts[part].middleRows(first + kPairs, kPairs) = head.bottomRows(kPairs) * c + head.topRows(kPairs) * s;
          }
          const auto head = [&](int part) { return parts[part].middleRows(first, 2 * kPairs).matrix(); };
          Eigen::ArrayXXf scores = (head(1).transpose() * head(0)).array() / std::sqrt(2.0F * kPairs);
          scores = (scores.rowwise() - scores.colwise().maxCoeff()).eval().exp();
          scores = (scores.rowwise() / scores.colwise().sum()).eval();
          columns(out + board * inner * kSquares, inner, kSquares).middleRows(first, 2 * kPairs) =
              head(2) * scores.matrix();
        }
      }
    };
  }

  Step operator()(SwiGlu& both) const {
    return [*this, width = both.up.outputs, gate = (*this)(both.gate), up = (*this)(both.up)](
               const float* in, float* out, int boards, Scratch& scratch) {
      Eigen::ArrayXXf gates(width, boards * kSquares);
      gate(in, gates.data(), boards, scratch);
      activate(span_of(gates), Activation::kSwish, set);
      up(in, out, boards, scratch);
      columns(out, width, boards * kSquares) *= gates;
    };
  }

  Step operator()(BoardMean& /*mean*/) const {
    return [*this](const float* in, float* out, int boards, Scratch&) {
      for (int board = 0; board < boards; ++board) {
        columns(out, input.channels, boards).col(board) =
            columns(in + board * input.size(), input.channels, kSquares).rowwise().mean();
      }
    };
  }

  template <class Kind>
  Step operator()(Kind& /*other*/) const {
    throw Error("the CPU back end has no {}", Kind::kName);
  }
};

}  // namespace

Step make_step(Operation operation, Dimensions input, InstructionSet set) {
  return std::visit(StepMaker{input, set}, operation);
}

}  // namespace tokin::nn::cpu
