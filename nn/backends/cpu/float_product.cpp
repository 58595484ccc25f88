#include "nn/backends/cpu/float_product.h"

namespace tokin::nn::cpu {

PackedMatrix::PackedMatrix(int outputs, int inputs)
    : outputs_(outputs), inputs_(inputs), weights_(static_cast<std::size_t>(outputs) * inputs) {}

PackedMatrix::PackedMatrix(const Layer& layer) : PackedMatrix(layer.outputs, layer.taps * layer.inputs) {
  bias_ = layer.bias;
  for (int output = 0; output < outputs_; ++output) {
    for (int input = 0; input < inputs_; ++input) at(output, input) = layer.weights[layer.index(output, 0, input)];
  }
}

float& PackedMatrix::at(int output, int input) {
  return weights_[(output / kStrip * inputs_ + input) * kStrip + output % kStrip];
}

void PackedMatrix::multiply(const float* in, int rows, float* out, InstructionSet set) const {
  for (int strip = 0; strip < outputs_ / kStrip; ++strip)
    multiply_strip(strip, in, rows, out + strip * kStrip, outputs_, set);
}

void PackedMatrix::multiply_strip(int strip, const float* in, int rows, float* out, int out_stride,
                                  InstructionSet set) const {
  vectorize(set, [=, this]<class Floats>() {
    const StripProduct product{.weights = &weights_[strip * kStrip * inputs_],
                               .bias = bias_.empty() ? nullptr : &bias_[strip * kStrip],
                               .in = in,
                               .inputs = inputs_,
                               .out = out,
                               .out_stride = out_stride};
    product.run<Floats>(rows);
  });
}

}  // namespace tokin::nn::cpu
