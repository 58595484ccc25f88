#include "nn/backends/tower/recognition.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "nn/backends/tower/attention/layout.h"

namespace tokin::nn::tower {
namespace {

void require_that(bool condition, std::string_view otherwise_it_has) {
  if (!condition) throw Error("the network has {}", otherwise_it_has);
}

// The operations, which must be of just these kinds.
template <class... Kinds>
std::tuple<const Kinds*...> parts_of(std::span<const Operation> operations, std::string_view otherwise_it_has) {
  require_that(operations.size() == sizeof...(Kinds), otherwise_it_has);
  const auto part = [&]<class Kind>(const Operation& operation) {
    require_that(std::holds_alternative<Kind>(operation), otherwise_it_has);
    return &std::get<Kind>(operation);
  };
  auto next = operations.begin();
  return {part.template operator()<Kinds>(*next++)...};
}

bool has_no_bias(const Layer& layer) { return std::ranges::count(layer.bias, 0) == layer.outputs; }
bool is_linear(const Layer& layer, int taps) { return layer.taps == taps && layer.activation == Activation::kNone; }

void recognise_resnet(std::span<const Operation> blocks, Tower& tower) {
  constexpr std::string_view kOtherBlocks = "blocks other than two 3x3 convolutions of one width";
  constexpr std::string_view kOtherActivations = "several kinds of activation in its trunk";
  tower.activation = tower.stem->activation;
  for (const Operation& operation : blocks) {
    const auto [block] = parts_of<Residual>({&operation, 1}, kOtherBlocks);
    const auto [first, second] = parts_of<Layer, Layer>(block->branch, kOtherBlocks);
    require_that(first->taps == kTaps && first->outputs == first->inputs && is_linear(*second, kTaps), kOtherBlocks);
    require_that(first->activation == tower.activation && block->activation == tower.activation, kOtherActivations);
    tower.convolutions.insert(tower.convolutions.end(), {first, second});
  }
  require_that(tower.activation != Activation::kNone, kOtherActivations);
}

AttentionBlock recognise_attention_block(std::span<const Operation> halves, float& rms_epsilon) {
  constexpr std::string_view kOtherBlocks = "blocks other than attention and SwiGLU in turn, without biases";
  const auto [first, second] = parts_of<Residual, Residual>(halves, kOtherBlocks);
  const auto [first_norm, attention, projection] = parts_of<RmsNorm, Attention, Layer>(first->branch, kOtherBlocks);
  const auto [second_norm, swiglu, down] = parts_of<RmsNorm, SwiGlu, Layer>(second->branch, kOtherBlocks);
  for (const Layer* layer :
       {&attention->queries, &attention->keys, &attention->values, projection, &swiglu->gate, &swiglu->up, down})
    require_that(has_no_bias(*layer), kOtherBlocks);
  require_that(is_linear(*projection, 1) && is_linear(*down, 1) && first->activation == Activation::kNone &&
                   second->activation == Activation::kNone,
               kOtherBlocks);
  if (rms_epsilon == 0) rms_epsilon = first_norm->epsilon;
  require_that(first_norm->epsilon == rms_epsilon && second_norm->epsilon == rms_epsilon, "RMS norms that differ");
  return {attention, projection, swiglu, down};
}

void recognise_attention(std::span<const Operation> after_stem, Tower& tower) {
  constexpr std::string_view kOtherEnds = "another stem or last norm than the trainer gives attention";
  require_that(after_stem.size() >= 4 && after_stem.size() % 2 == 0 && is_linear(*tower.stem, kTaps), kOtherEnds);
  std::tie(tower.square_bias) = parts_of<SquareBias>(after_stem.first(1), kOtherEnds);
  std::tie(tower.final_norm) = parts_of<Norm>(after_stem.last(1), kOtherEnds);
  tower.activation = tower.square_bias->activation;
  require_that(tower.activation == Activation::kSwish && tower.final_norm->activation == Activation::kSwish,
               kOtherEnds);
  for (std::size_t index = 1; index + 1 < after_stem.size(); index += 2)
    tower.attention_blocks.push_back(recognise_attention_block(after_stem.subspan(index, 2), tower.rms_epsilon));

  const int inner = tower.attention_blocks[0].projection->inputs;
  const int hidden = tower.attention_blocks[0].down->inputs;
  for (const AttentionBlock& block : tower.attention_blocks)
    require_that(block.projection->inputs == inner && block.down->inputs == hidden, "blocks of different widths");
  const int channels = tower.padded_channels();
  const int most_hidden = attention::most_hidden_channels(channels);
  require_that(inner <= channels, fmt::format("more than {} heads", channels / Attention::kHeadChannels));
  require_that(hidden <= most_hidden, fmt::format("feed-forward layers wider than {}", most_hidden));
}

void recognise_heads(const Heads& heads, Tower& tower) {
  constexpr std::string_view kOtherHeads = "other heads than dlshogi's";
  std::tie(tower.policy, tower.policy_bias) = parts_of<Layer, SquareBias>(heads.policy, kOtherHeads);
  std::tie(tower.value_features, tower.value_hidden, tower.value_output) =
      parts_of<Layer, Layer, Layer>(heads.value, kOtherHeads);
  require_that(is_linear(*tower.policy, 1) && tower.value_features->taps == 1 && tower.value_hidden->taps == kSquares &&
                   is_linear(*tower.value_output, 1),
               kOtherHeads);
  require_that(tower.value_features->outputs <= kMostValueChannels,
               fmt::format("more than {} channels in the value head", kMostValueChannels));
}

}  // namespace

int Tower::padded_channels() const {
  const int whole_slices = slices_of(stem->outputs) * kSliceChannels;
  if (has_attention()) return std::max(whole_slices, attention::kFewestChannels);
  if (stem->outputs <= kUnevenChannels && whole_slices > kUnevenChannels) return kUnevenChannels;
  return std::max(whole_slices, kFewestSlices * kSliceChannels);
}

Tower recognise(const Network& network) {
  constexpr int kMostChannels = kMostSlices * kSliceChannels;
  Tower tower{.stem = &network.stem()};
  require_that(tower.stem->outputs <= kMostChannels, fmt::format("more than {} channels", kMostChannels));
  const auto after_stem = std::span(network.trunk).subspan(1);
  if (network.operations().contains(Attention::kName)) {
    recognise_attention(after_stem, tower);
  } else {
    recognise_resnet(after_stem, tower);
  }
  recognise_heads(network.heads, tower);
  return tower;
}

}  // namespace tokin::nn::tower
