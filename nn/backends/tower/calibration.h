#pragma once

#include <vector>

#include "nn/network.h"

namespace tokin::nn::tower {

// For the stem and each layer of the blocks, by channel: the largest magnitude before the activation, on a few
// positions of seeded random games. Taken there, it also gives a scale to channels that those positions leave at zero.
// The network has no Feature.
std::vector<std::vector<float>> channel_sizes(const Network& network);

}  // namespace tokin::nn::tower
