#pragma once

namespace tokin::nn {

// Of the weights and inputs of the layers inside blocks. GPU kernels include this, so it uses no library.
enum class Format { kFp16, kFp8, kInt8 };

constexpr int bytes_of(Format format) { return format == Format::kFp16 ? 2 : 1; }

// INT8 inputs are unsigned, and weights are signed.
constexpr float kLargestInt8Input = 255;
constexpr float kLargestInt8Weight = 127;
// The zero point of inputs that may have either sign.
constexpr float kMiddleInt8Input = 128;

}  // namespace tokin::nn
