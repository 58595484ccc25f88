#pragma once

#include <vector>

#include "nn/network.h"

namespace tokin::nn::cuda::tower {

// For the stem and each layer of the blocks, by channel: the largest magnitude before the activation, on a few
// positions of a seeded random game. Taken there, it also gives a scale to channels that those positions leave at zero.
std::vector<std::vector<float>> channel_sizes(const Network& network);

}  // namespace tokin::nn::cuda::tower
