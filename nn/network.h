#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// A network as plain numbers, with batch norms folded in wherever they can be. Channels come last in every tensor.
namespace tokin::nn {

enum class Activation { kNone, kRelu, kSwish };

// activation(weights * input + bias).
struct Layer {
  int outputs = 0;
  // The squares that one output sees: 9 for a 3x3 convolution, 81 for a layer over the whole board, otherwise 1.
  int taps = 1;
  int inputs = 0;
  // [output][tap][input]
  std::vector<float> weights;
  std::vector<float> bias;
  Activation activation = Activation::kNone;

  static Layer zeros(int outputs, int taps, int inputs);
  std::size_t index(int output, int tap, int input) const {
    return (static_cast<std::size_t>(output) * taps + tap) * inputs + input;
  }
  // With zero weights for the added channels.
  Layer widened(int new_outputs, int new_inputs) const;
};

// activation(scale * input + shift), by channel: a batch norm with no convolution before it to fold into.
struct Norm {
  std::vector<float> scale;
  std::vector<float> shift;
  Activation activation = Activation::kNone;
};

// Squeeze-and-excitation: each channel is multiplied by sigmoid(excite(squeeze(the channels' means))).
struct Gate {
  Layer squeeze;
  Layer excite;
};

// activation(input + gate(second(first(norm(input))))). `second` has an activation only before a gate.
struct Block {
  std::optional<Norm> norm;
  Layer first;
  Layer second;
  std::optional<Gate> gate;
  Activation activation = Activation::kNone;
};

struct Network {
  // One 3x3 convolution over Features::at(), into which dlshogi's three are merged.
  Layer stem;
  std::vector<Block> blocks;
  std::optional<Norm> final_norm;

  // The logit of a label is its channel and square of `policy`, which has no bias, plus its `policy_bias`.
  Layer policy;
  std::vector<float> policy_bias;

  // The value is the sigmoid of these three in turn.
  Layer value_features;
  Layer value_hidden;
  Layer value_output;

  int channels() const { return stem.outputs; }
  // Multiplications and additions for one position.
  double flops() const;
  // Such as "10x192 relu".
  std::string summary() const;
  // The same function, with the channel counts of all but the last layers of the value and the gates rounded up.
  Network padded(int multiple) const;
};

}  // namespace tokin::nn
