#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "nn/activation.h"
#include "nn/request.h"

// The operations that networks are made of, as plain numbers. Each takes one tensor of a position and gives one.
// Tensors are [square][channel].
namespace tokin::nn {

struct Dimensions {
  // kSquares, or 1 once the board has been reduced to a vector.
  int squares;
  int channels;

  int size() const { return squares * channels; }
  bool operator==(const Dimensions&) const = default;
};

// How a layer computes in 8 bits. An input x is stored as x * input_scale + zero_point, rounded to the format, and
// the weights are numbers of the format too:
//   output = output_scale * sum(weight * (stored input - zero_point)) + bias
struct Quantization {
  std::vector<float> input_scales;
  float zero_point = 0;
  std::vector<float> output_scales;
};

// activation(weights * input + bias).
struct Layer {
  static constexpr std::string_view kName = "layer";

  int outputs = 0;
  // The squares that one output sees: 1, or 9 for a 3x3 convolution, or kSquares to reduce the board to a vector.
  int taps = 1;
  int inputs = 0;
  // [output][tap][input]
  std::vector<float> weights;
  std::vector<float> bias;
  Activation activation = Activation::kNone;
  std::optional<Quantization> quantization;

  static Layer zeros(int outputs, int taps, int inputs);
  std::size_t index(int output, int tap, int input) const {
    return (static_cast<std::size_t>(output) * taps + tap) * inputs + input;
  }
  // With zero weights for the added channels.
  Layer widened(int new_outputs, int new_inputs) const;
};

// activation(scale * input + shift), by channel: a batch norm with no layer before it to fold into.
struct Norm {
  static constexpr std::string_view kName = "batch norm";

  std::vector<float> scale;
  std::vector<float> shift;
  Activation activation = Activation::kNone;
};

// Divides each square by sqrt(the mean square of its channels + epsilon). A gain belongs in the next layer's weights.
struct RmsNorm {
  static constexpr std::string_view kName = "RMS norm";

  // Those that the mean counts, so that padding does not change it.
  int channels = 0;
  float epsilon = 0;
};

// activation(input + bias), with a bias of its own for each square and channel.
struct SquareBias {
  static constexpr std::string_view kName = "bias by square";

  std::vector<float> bias;
  Activation activation = Activation::kNone;

  int channels() const { return static_cast<int>(bias.size()) / kSquares; }
  SquareBias widened(int new_channels) const;
};

// Each channel is multiplied by sigmoid(excite(squeeze(the channels' means))).
struct SqueezeExcitation {
  static constexpr std::string_view kName = "squeeze-and-excitation";

  Layer squeeze;
  Layer excite;
};

// Self-attention among the squares, with rotary position embedding. In each head a square gets the mean of all squares'
// values, weighted by softmax(its query . their keys / sqrt(kHeadChannels)). The three layers have no activation.
struct Attention {
  static constexpr std::string_view kName = "attention";
  static constexpr int kHeadChannels = 32;
  // A head's channel c and its channel c + kPairs are rotated together, in the queries and in the keys.
  static constexpr int kPairs = kHeadChannels / 2;

  Layer queries;
  Layer keys;
  Layer values;
  // Radians for each file and for each rank, by [head][pair].
  std::vector<float> file_frequencies;
  std::vector<float> rank_frequencies;

  int heads() const { return values.outputs / kHeadChannels; }
  float angle(int square, int head, int pair) const;
};

// gate(input) * up(input). The gate's activation is swish, and `up` has none.
struct SwiGlu {
  static constexpr std::string_view kName = "SwiGLU";

  Layer gate;
  Layer up;
};

struct Residual;
using Operation = std::variant<Layer, Norm, RmsNorm, SquareBias, SqueezeExcitation, Attention, SwiGlu, Residual>;
// Each takes the result of the one before it.
using Operations = std::vector<Operation>;

// A block: activation(input + branch(input)). The branch may have any widths inside, and further blocks.
struct Residual {
  static constexpr std::string_view kName = "residual block";

  Operations branch;
  Activation activation = Activation::kNone;
};

// For std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

std::string_view name_of(const Operation& operation);
// The one that it ends with.
Activation activation_of(const Operation& operation);

// Those inside blocks too, in the order of their results: a block comes after its branch.
void for_each_operation(const Operations& operations, const std::function<void(const Operation&)>& visit);

// The dimensions of the result. Throws Error if the operation does not fit its input.
Dimensions result_of(const Operation& operation, Dimensions input);
Dimensions result_of(const Operations& operations, Dimensions input);

// Multiplications for one position, without those that cost as little as an activation.
double multiplications_of(const Operations& operations, Dimensions input);

// Rounds all channel counts up to a multiple, which must divide Attention::kHeadChannels. Added channels stay zero.
void pad(Operations& operations, int multiple);

}  // namespace tokin::nn
