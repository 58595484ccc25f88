#pragma once

#include <vector>

#include "nn/network.h"

namespace tokin::nn {

// How large a tensor's channels get before their activation. Measured there, a channel has a size even if the
// activation leaves it at zero in every sample.
struct ChannelSizes {
  std::vector<float> largest;
};

// What a network does on the *sample*, a few positions of seeded random games.
struct Calibration {
  // For the result of each operation, the trunk's first, with a block after its branch. It includes padding channels.
  std::vector<ChannelSizes> sizes;
  // One for each position.
  std::vector<float> values;
};

Calibration calibrate(const Network& network);

// By how much a rounded network's value logit lies above that of the network which gave `exact`.
float value_bias(const Network& rounded, const Calibration& exact);

}  // namespace tokin::nn
