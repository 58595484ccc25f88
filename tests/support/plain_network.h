#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nn/encoding.h"
#include "nn/network.h"
#include "tests/support/evaluations.h"

// Each operation as operations.h defines it, in plain loops and double precision. It shares nothing with a back end.
namespace tokin::test::plain {

// [square][channel]
using Tensor = std::vector<std::vector<double>>;

inline double sigmoid(double value) { return 1 / (1 + std::exp(-value)); }

// Of change(number, square, channel).
inline Tensor mapped(Tensor tensor, nn::Activation activation, const auto& change) {
  for (std::size_t square = 0; square < tensor.size(); ++square) {
    for (std::size_t channel = 0; channel < tensor[square].size(); ++channel) {
      double& value = tensor[square][channel];
      value = change(value, square, channel);
      if (activation != nn::Activation::kNone)
        value *= activation == nn::Activation::kRelu ? value > 0 : sigmoid(value);
    }
  }
  return tensor;
}

inline Tensor apply(const nn::Operations& operations, Tensor in);

inline Tensor apply(const nn::Layer& layer, const Tensor& in) {
  const Tensor zeros(layer.taps == nn::kSquares ? 1 : in.size(), std::vector<double>(layer.outputs));
  return mapped(zeros, layer.activation, [&](double, int square, int output) {
    double sum = layer.bias[output];
    for (int tap = 0; tap < layer.taps; ++tap) {
      const int file = square / 9 + tap / 3 - 1;
      const int rank = square % 9 + tap % 3 - 1;
      if (layer.taps == 9 && (file < 0 || file > 8 || rank < 0 || rank > 8)) continue;
      const std::vector<double>& seen = in[layer.taps == 9 ? file * 9 + rank : square + tap];
      sum = std::inner_product(seen.begin(), seen.end(), &layer.weights[layer.index(output, tap, 0)], sum);
    }
    return sum;
  });
}

inline Tensor apply(const nn::Norm& norm, const Tensor& in) {
  return mapped(in, norm.activation,
                [&](double value, int, int channel) { return value * norm.scale[channel] + norm.shift[channel]; });
}

inline Tensor apply(const nn::RmsNorm& norm, const Tensor& in) {
  return mapped(in, {}, [&](double value, int square, int) {
    return value /
           std::sqrt(std::inner_product(in[square].begin(), in[square].end(), in[square].begin(), 0.0) / norm.channels +
                     norm.epsilon);
  });
}

inline Tensor apply(const nn::SquareBias& bias, const Tensor& in) {
  return mapped(in, bias.activation, [&](double value, int square, int channel) {
    return value + bias.bias[square * bias.channels() + channel];
  });
}

inline Tensor means_of(const Tensor& in) {
  return mapped({in[0]}, {}, [&](double, int, int channel) {
    double sum = 0;
    for (const std::vector<double>& square : in) sum += square[channel];
    return sum / nn::kSquares;
  });
}

inline Tensor apply(const nn::SqueezeExcitation& both, const Tensor& in) {
  const Tensor gate = plain::apply(both.excite, plain::apply(both.squeeze, means_of(in)));
  return mapped(in, {}, [&](double value, int, int channel) { return value * sigmoid(gate[0][channel]); });
}

inline Tensor apply(const nn::SwiGlu& both, const Tensor& in) {
  const Tensor up = plain::apply(both.up, in);
  return mapped(plain::apply(both.gate, in), {},
                [&](double gate, int square, int channel) { return gate * up[square][channel]; });
}

inline Tensor apply(const nn::Attention& all, const Tensor& in) {
  constexpr int kWidth = nn::Attention::kHeadChannels;
  constexpr int kPairs = nn::Attention::kPairs;
  const auto rotated = [&](const Tensor& tensor) {
    return mapped(tensor, {}, [&](double value, int square, int channel) {
      const double angle = all.angle(square, channel / kWidth, channel % kPairs);
      return value * std::cos(angle) +
             (channel % kWidth < kPairs ? -1 : 1) * tensor[square][channel ^ kPairs] * std::sin(angle);
    });
  };
  const Tensor queries = rotated(plain::apply(all.queries, in));
  const Tensor keys = rotated(plain::apply(all.keys, in));
  const Tensor values = plain::apply(all.values, in);
  std::vector<double> weights(nn::kSquares);
  return mapped(values, {}, [&](double, int square, int channel) {
    for (int key = 0; channel % kWidth == 0 && key < nn::kSquares; ++key) {
      const double* const query = &queries[square][channel];
      weights[key] = std::exp(std::inner_product(query, query + kWidth, &keys[key][channel], 0.0) / std::sqrt(kWidth));
    }
    double sum = 0;
    for (int key = 0; key < nn::kSquares; ++key) sum += weights[key] * values[key][channel];
    return sum / std::reduce(weights.begin(), weights.end());
  });
}

inline Tensor apply(const nn::Residual& block, const Tensor& in) {
  return mapped(plain::apply(block.branch, in), block.activation,
                [&](double value, int square, int channel) { return value + in[square][channel]; });
}

inline Tensor apply(const nn::Operations& operations, Tensor in) {
  for (const nn::Operation& operation : operations)
    in = std::visit([&](const auto& kind) { return plain::apply(kind, in); }, operation);
  return in;
}

inline Outputs evaluate(const nn::Network& network, const Position& position) {
  nn::Features features{};
  nn::encode_position(position, features);
  const Tensor zeros(nn::kSquares, std::vector<double>(network.stem().inputs));
  const Tensor trunk = plain::apply(
      network.trunk, mapped(zeros, {}, [&](double, int square, int channel) { return features.at(square, channel); }));
  const Tensor policy = plain::apply(network.heads.policy, trunk);
  Outputs outputs{static_cast<float>(sigmoid(plain::apply(network.heads.value, trunk)[0][0]))};
  for (const Move move : legal_moves(position)) {
    const int label = nn::move_label(position.mover(), move);
    outputs.logits.push_back(static_cast<float>(policy[label % nn::kSquares][label / nn::kSquares]));
  }
  return outputs;
}

}  // namespace tokin::test::plain
