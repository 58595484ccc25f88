#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "io/error.h"
#include "nn/activation.h"

// A network as plain numbers, with batch norms folded in wherever they can be. Channels come last in every tensor.
namespace tokin::nn {

// The model may be sound, but it is no Network.
struct UnknownLayout : Error {
  using Error::Error;
};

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

// Each channel is multiplied by sigmoid(excite(squeeze(the channels' means))).
struct SqueezeExcitation {
  Layer squeeze;
  Layer excite;
};

// From the trunk's channels to as many. A back end visits these, and knows no kinds of block.
using Operation = std::variant<Layer, Norm, SqueezeExcitation>;

// For std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

// activation(input + branch(input)). The branch ends without an activation, and a SqueezeExcitation comes only there.
struct Block {
  std::vector<Operation> branch;
  Activation activation = Activation::kNone;
};

// The ways in which a trunk can differ from the plain ResNet, whose blocks are two 3x3 convolutions and which has one
// activation throughout. A back end must name each that it runs.
enum class Feature { kPreActivation, kSqueezeExcitation, kOtherConvolutions, kMixedActivations };
const char* name_of(Feature feature);

struct Network {
  // One 3x3 convolution over Features::at(), into which dlshogi's three are merged. The flags are the same on every
  // square, and have weights only on the centre tap.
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
  std::set<Feature> features() const;
  // Multiplications and additions for one position.
  double flops() const;
  // Such as "10x192 relu".
  std::string summary() const;
  // The same function, with the channel counts of all but the last layers of the value and the squeezes rounded up.
  Network padded(int multiple) const;
};

}  // namespace tokin::nn
