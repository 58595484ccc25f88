#pragma once

#include "nn/backends/tower/packing.h"

namespace tokin::nn::tower::hopper {

// For each slice of outputs, stream_tiles() tiles by [layer][slice of inputs][kernel row][step][kernel column].
Bytes arrange(const PackedNetwork& packed);

}  // namespace tokin::nn::tower::hopper
