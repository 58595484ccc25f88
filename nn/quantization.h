#pragma once

#include "nn/format.h"
#include "nn/network.h"
#include "nn/settings.h"

namespace tokin::nn {

// Gives a Quantization to each layer in the trunk's blocks that works on every square, and rounds its weights, for an
// 8-bit format. Layers that read the same tensor get the same input scales. The stem, the skip paths and the heads stay
// as they are. The same network always gives the same result on one machine.
Network quantized(Network network, Format format);

// "fp32" or "int8": what DNN_CPU_Precision means for this network on this processor.
std::string cpu_precision_for(const Network& network, const Settings& settings);

}  // namespace tokin::nn
