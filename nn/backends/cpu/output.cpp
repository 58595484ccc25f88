#include "nn/backends/cpu/output.h"

#include "nn/backends/cpu/activation.h"
#include "nn/backends/cpu/dot_products.h"
#include "nn/backends/cpu/int8_product.h"
#include "nn/format.h"

namespace tokin::nn::cpu {
namespace {

// Rounded to the nearest, from 0 to 255.
template <class Floats>
[[gnu::always_inline]] inline IntsLike<Floats> to_codes(Floats x) {
  // Floats of this size have no bits for a fraction.
  constexpr float kRounder = 1 << 23;
  x = x > 0 ? x : Floats{};
  x = x < kLargestInt8Input ? x : Floats{} + kLargestInt8Input;
  return reinterpret_cast<IntsLike<Floats>>(x + kRounder) & 0xFF;
}

}  // namespace

void Output::reserve(int boards) const {
  if (reader != nullptr) {
    grow_to(boards * dimensions.size() * code_bytes(set), tensor->codes);
  } else {
    grow_to(boards * dimensions.size(), tensor->floats);
  }
}

void Output::put(const Patch& patch) const {
  with_dot_products(set, [&]<class Dots>() {
    using Floats = typename Dots::Floats;
    // Copies, because the compiler must assume that each store may change anything else.
    const Patch part = patch;
    const Output self = *this;
    float* const floats = tensor->floats.data();
    std::byte* const codes = tensor->codes.data();
    const float* const scales = reader != nullptr ? &reader->input_scales[part.first_channel] : nullptr;
    const float zero_point = reader != nullptr ? reader->zero_point : 0;
    for (int row = 0; row < part.rows; ++row) {
      const int first = (part.first_row + row) * self.dimensions.channels + part.first_channel;
      const float* const values = part.values + row * part.channels;
      const float factor = part.factors != nullptr ? part.factors[row] : 1;
      for (int strip = 0; strip < part.channels; strip += kStrip) {
#pragma GCC unroll 4
        for (int channel = strip; channel < strip + kStrip; channel += kLanes<Floats>) {
          Floats x = load<Floats>(values + channel) * factor;
          if (self.skip != nullptr) x += load<Floats>(self.skip + first + channel);
          x = activated(x, self.activation);
          if (scales != nullptr) {
            Dots::store_codes(to_codes(x * load<Floats>(scales + channel) + zero_point),
                              codes + (first + channel) * sizeof(typename Dots::Code));
          } else {
            store(x, floats + first + channel);
          }
        }
      }
    }
  });
}

void Output::put_all(const float* values, int boards) const {
  if (values == tensor->floats.data() && skip == nullptr && activation == Activation::kNone && reader == nullptr)
    return;
  put({.values = values, .rows = boards * dimensions.squares, .channels = dimensions.channels});
}

}  // namespace tokin::nn::cpu
