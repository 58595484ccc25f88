#include "nn/backend.h"

#include <fmt/ranges.h>

namespace tokin::nn {

std::string Support::refusal(const Network& network, std::string_view precision) const {
  if (!precisions.contains(precision)) return fmt::format("it has {}, not {}", fmt::join(precisions, ", "), precision);
  if (network.channels() > most_channels) return fmt::format("the network has more than {} channels", most_channels);
  if (network.value_features.outputs > most_value_channels)
    return fmt::format("the network has more than {} channels in the value head", most_value_channels);
  for (const Feature feature : network.features()) {
    if (!features.contains(feature)) return fmt::format("the network has {}", name_of(feature));
  }
  return "";
}

int capability_in_use(const cuda::Gpu& gpu, const Settings& settings) {
  if (settings.architecture == "auto") return gpu.capability;
  return std::min(gpu.capability, settings.architecture == "turing" ? 75 : 86);
}

}  // namespace tokin::nn
