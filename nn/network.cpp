#include "nn/network.h"

#include <fmt/format.h>

#include <algorithm>

namespace tokin::nn {

std::set<std::string_view> Network::operations() const {
  std::set<std::string_view> names;
  for (const Operations* part : {&trunk, &heads.policy, &heads.value})
    for_each_operation(*part, [&](const Operation& operation) { names.insert(name_of(operation)); });
  return names;
}

double Network::flops() const {
  const double absent_flag_weights = (stem().taps - 1.0) * inputs.flags * stem().outputs;
  return 2 * (multiplications_of(trunk, inputs.dimensions()) - absent_flag_weights * kSquares +
              multiplications_of(heads.policy, trunk_result()) + multiplications_of(heads.value, trunk_result()));
}

std::string Network::summary() const {
  std::multiset<std::string_view> has;
  Activation activation = Activation::kNone;
  for_each_operation(trunk, [&](const Operation& operation) {
    has.insert(name_of(operation));
    if (activation == Activation::kNone) activation = activation_of(operation);
  });
  // By custom, attention and the feed-forward layer after it count as one block.
  const bool has_attention = has.contains(Attention::kName);
  const std::string_view family = has_attention ? "attention" : activation == Activation::kSwish ? "swish" : "relu";
  return fmt::format("{}x{} {}{}{}{}", has.count(has_attention ? Attention::kName : Residual::kName), stem().outputs,
                     family, has.contains(SqueezeExcitation::kName) ? ", squeeze-and-excitation" : "",
                     has.contains(Norm::kName) && !has_attention ? ", pre-activation" : "",
                     inputs.flags > kBasicFlags ? ", entering-king planes" : "");
}

Network Network::padded(int multiple) const {
  Network result = *this;
  for (Operations* part : {&result.trunk, &result.heads.policy, &result.heads.value}) pad(*part, multiple);
  return result;
}

}  // namespace tokin::nn
