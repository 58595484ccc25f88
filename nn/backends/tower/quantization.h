#pragma once

#include "nn/backends/tower/packing.h"

namespace tokin::nn::tower {

// Rounds the weights of the blocks to the shape's 8-bit format, and sets the terms so that the layers compute nearly
// what they did. `packed` was made from `network`, on which the scales are measured.
void quantize(const Network& network, PackedNetwork& packed);

}  // namespace tokin::nn::tower
