#pragma once

#include <span>
#include <vector>

#include "nn/calibration.h"
#include "nn/format.h"

namespace tokin::nn {

// Rounds a layer's weights to an 8-bit format, for inputs of these sizes that are multiplied by `input_scales`. Returns
// the scale of each output.
std::vector<float> round_weights(Layer& layer, const ChannelSizes& inputs, std::span<const float> input_scales,
                                 Format format);

}  // namespace tokin::nn
