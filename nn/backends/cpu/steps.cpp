#include "nn/backends/cpu/steps.h"

#include <Eigen/Core>
#include <array>
#include <cmath>
#include <utility>

#include "io/error.h"
#include "nn/backends/cpu/activation.h"
#include "nn/backends/cpu/attention.h"
#include "nn/backends/cpu/int8_product.h"
#include "nn/backends/cpu/sparse_stem.h"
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

// The Step of a function that reads and writes whole tensors of floats.
Step plain(std::function<void(const float* in, float* out, int boards, Scratch& scratch)> function) {
  return [compute = std::move(function)](const Tensor& in, const Output& out, int boards, Scratch& scratch) {
    float* const results =
        grow_to(boards * out.dimensions.size(), out.skip != nullptr ? scratch.results : out.tensor->floats);
    compute(in.floats.data(), results, boards, scratch);
    out.put_all(results, boards);
  };
}

// One board, for layers that work on every square. They read whichever form suits their precision.
struct Board {
  int index;
  const float* floats;
  const Int8Inputs& codes;
};

// Gives one strip of a layer's outputs, without the activation.
using StripLayer = std::function<void(const Board& board, int strip, Strip& out)>;

StripLayer by_strips(const Layer& layer, InstructionSet set) {
  if (layer.quantization) {
    return [matrix = Int8Matrix(layer, set)](const Board& board, int strip, Strip& out) {
      matrix.multiply_strip(strip, board.codes, out);
    };
  }
  return [matrix = PackedMatrix(layer), set](const Board& board, int strip, Strip& out) {
    matrix.multiply_strip(strip, board.floats, kSquares, out.data(), kStrip, set);
  };
}

// The Step that calls compute(board, strip, out) for each strip of its result, shared among the threads. The board is
// prepared for `reader`, and for layers like it.
Step for_each_strip(const Layer& reader, std::function<void(const Board&, int, const Output&)> function) {
  return [compute = std::move(function), taps = reader.taps, inputs = reader.inputs, int8 = reader.quantization](
             const Tensor& in, const Output& out, int boards, Scratch& scratch) {
    for (int index = 0; index < boards; ++index) {
      const int first = index * kSquares * inputs;
      if (int8) scratch.int8_inputs.read(&in.codes[first], taps, inputs, static_cast<int>(int8->zero_point), out.set);
      const Board board{index, int8 ? nullptr : &in.floats[first], scratch.int8_inputs};
      scratch.fork_join.for_each(out.dimensions.channels / kStrip, [&](int strip) { compute(board, strip, out); });
    }
  };
}

void put_strip(const Strip& values, const Board& board, int strip, const Output& out) {
  out.put({values.data(), board.index * kSquares, kSquares, strip * kStrip, kStrip});
}

// Adds them up in the same order with vectors of any width.
template <class Floats>
[[gnu::always_inline]] inline float sum_of_squares(const float* values, int count) {
  constexpr int kVectors = 16 / kLanes<Floats>;
  std::array<Floats, kVectors> sums{};
  for (const float* const end = values + count; values != end;) {
    for (Floats& sum : sums) {
      sum += load<Floats>(values) * load<Floats>(values);
      values += kLanes<Floats>;
    }
  }
  const auto quarters = load<std::array<Floats4, 4>>(&sums);
  const Floats4 sum = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
  return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

// Has one case for each kind of operation.
struct StepMaker {
  Dimensions input;
  InstructionSet set;

  Step operator()(Layer& layer) const {
    if (layer.taps == input.squares) {
      return plain([*this, matrix = PackedMatrix(layer)](const float* in, float* out, int boards, Scratch&) {
        matrix.multiply(in, boards, out, set);
      });
    }
    if (layer.taps == 9 && !layer.quantization) {
      return plain([convolution = Convolution(layer, set)](const float* in, float* out, int boards, Scratch& scratch) {
        convolution.run(in, boards, out, scratch.floats, scratch.fork_join);
      });
    }
    return for_each_strip(layer, [multiply = by_strips(layer, set)](const Board& board, int strip, const Output& out) {
      Strip sums;
      multiply(board, strip, sums);
      put_strip(sums, board, strip, out);
    });
  }

  Step operator()(Norm& norm) const {
    return plain([*this, norm](const float* in, float* out, int boards, Scratch&) {
      const int squares = boards * input.squares;
      columns(out, input.channels, squares) =
          (columns(in, input.channels, squares).colwise() * as_column(norm.scale)).colwise() + as_column(norm.shift);
    });
  }

  Step operator()(RmsNorm& norm) const {
    return [*this, norm](const Tensor& in, const Output& out, int boards, Scratch& scratch) {
      const int rows = boards * input.squares;
      float* const factors = grow_to(rows, scratch.floats);
      vectorize(set, [&]<class Floats>() {
        for (int row = 0; row < rows; ++row)
          factors[row] = sum_of_squares<Floats>(&in.floats[row * input.channels], input.channels);
        for (int row = 0; row < rows; ++row)
          factors[row] = 1 / std::sqrt(factors[row] / static_cast<float>(norm.channels) + norm.epsilon);
      });
      out.put({.values = in.floats.data(), .rows = rows, .channels = input.channels, .factors = factors});
    };
  }

  Step operator()(SquareBias& bias) const {
    return plain([*this, bias](const float* in, float* out, int boards, Scratch&) {
      columns(out, input.size(), boards) = columns(in, input.size(), boards).colwise() + as_column(bias.bias);
    });
  }

  Step operator()(SqueezeExcitation& both) const {
    return plain([*this, both](const float* in, float* out, int boards, Scratch&) {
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
    });
  }

  Step operator()(Attention& all) const {
    return for_each_strip(all.queries, [layers = std::array{by_strips(all.queries, set), by_strips(all.keys, set),
                                                            by_strips(all.values, set)},
                                        heads = AttentionHeads(all)](const Board& board, int head, const Output& out) {
      std::array<Strip, 3> parts;
      for (int part = 0; part < 3; ++part) layers[part](board, head, parts[part]);
      heads.run(board.index, head, parts[0], parts[1], parts[2], out);
    });
  }

  Step operator()(SwiGlu& both) const {
    return for_each_strip(both.gate, [gate = by_strips(both.gate, set), up = by_strips(both.up, set)](
                                         const Board& board, int strip, const Output& out) {
      Strip gates;
      Strip values;
      gate(board, strip, gates);
      up(board, strip, values);
      vectorize(out.set, [&]<class Floats>() {
        for (int at = 0; at < kSquares * kStrip; at += kLanes<Floats>)
          store(activated(load<Floats>(&gates[at]), Activation::kSwish) * load<Floats>(&values[at]), &values[at]);
      });
      put_strip(values, board, strip, out);
    });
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

Step make_stem_step(const Layer& stem, bool is_sparse, InstructionSet set) {
  if (is_sparse) {
    return [sparse = SparseStem(stem)](const Tensor&, const Output& out, int boards, Scratch& scratch) {
      float* const sums = grow_to(boards * out.dimensions.size(), out.tensor->floats);
      for (int board = 0; board < boards; ++board)
        sparse.run(scratch.requests[board].features, sums + board * out.dimensions.size(), out.set);
      out.put_all(sums, boards);
    };
  }
  return plain([convolution = Convolution(stem, set), channels = stem.inputs](const float*, float* out, int boards,
                                                                              Scratch& scratch) {
    float* const inputs = grow_to(boards * kSquares * channels, scratch.results);
    for (int row = 0; row < boards * kSquares; ++row) {
      const Features& features = scratch.requests[row / kSquares].features;
      for (int channel = 0; channel < channels; ++channel)
        inputs[row * channels + channel] = static_cast<float>(features.at(row % kSquares, channel));
    }
    convolution.run(inputs, boards, out, scratch.floats, scratch.fork_join);
  });
}

std::optional<Quantization> input_quantization(const Operation& operation) {
  return std::visit(Overloaded{[](const Layer& layer) { return layer.quantization; },
                               [](const Attention& all) { return all.queries.quantization; },
                               [](const SwiGlu& both) { return both.gate.quantization; },
                               [](const auto&) { return std::optional<Quantization>(); }},
                    operation);
}

}  // namespace tokin::nn::cpu
