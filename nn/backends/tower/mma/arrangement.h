#pragma once

#include "nn/backends/tower/packing.h"

namespace tokin::nn::tower::mma {

// Appends the steps of one tap, over the inputs [begin, end). The instruction gives a lane rows 8 apart, which we make
// neighbouring channels, so that the lane can store them as a pair.
void append_tap(Bytes& bytes, const Layer& layer, Format format, int tap, int begin, int end);

// The convolutions by [layer][tap][step][tile][lane], where a lane's 16 bytes are its operand of one product.
Bytes arrange(const PackedNetwork& packed);

}  // namespace tokin::nn::tower::mma
