#pragma once

#include "nn/backends/tower/packing.h"

namespace tokin::nn::tower::mma {

// By [layer][tap][step][tile][lane], where a lane's 16 bytes are its operand of one product.
Bytes arrange(const PackedNetwork& packed);

}  // namespace tokin::nn::tower::mma
