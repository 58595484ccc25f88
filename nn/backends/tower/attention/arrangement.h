#pragma once

#include "nn/backends/tower/packing.h"

namespace tokin::nn::tower::attention {

// Returns the weights as Offsets lays them out, and appends the terms of the last norm and the blocks to `packed`.
Bytes arrange(const Tower& tower, PackedNetwork& packed);

}  // namespace tokin::nn::tower::attention
