#pragma once

#include <vector>

#include "nn/network.h"

namespace tokin::nn {

// How large a tensor's channels get before their activation. Measured there, a channel has a size even if the
// activation leaves it at zero in every sample.
struct ChannelSizes {
  std::vector<float> largest;
  // The mean product of each two channels, with the first of them at most the second: [first][second]. Only for the
  // results that the layers of attention blocks read.
  std::vector<float> products;
};

// For the result of each operation of the trunk, with a block after its branch, on a few positions of seeded random
// games. It includes padding channels.
std::vector<ChannelSizes> calibrate(const Network& network);

}  // namespace tokin::nn
