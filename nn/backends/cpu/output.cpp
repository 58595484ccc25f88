#include "nn/backends/cpu/output.h"

#include "nn/backends/cpu/activation.h"
#include "nn/backends/cpu/dot_products.h"

namespace tokin::nn::cpu {
namespace {

// The choices are parameters of the template, because a branch would cost as much as the work. The arguments are
// copies, because the compiler must assume that a store through a pointer to bytes may change anything else.
template <class Dots, bool kHasSkip, bool kHasReader>
[[gnu::always_inline]] inline void put_patch(Patch patch, Output out, Activation activation) {
  using Floats = typename Dots::Floats;
  float* const floats = out.tensor->floats.data();
  std::uint8_t* const codes = out.tensor->codes.data();
  const float* const scales = kHasReader ? &out.reader->input_scales[patch.first_channel] : nullptr;
  const float zero_point = kHasReader ? out.reader->zero_point : 0;
  for (std::ptrdiff_t row = 0; row < patch.rows; ++row) {
    const std::ptrdiff_t first = (patch.first_row + row) * out.dimensions.channels + patch.first_channel;
    const float* const values = patch.values + row * patch.channels;
    const float factor = patch.factors != nullptr ? patch.factors[row] : 1;
    for (std::ptrdiff_t strip = 0; strip < patch.channels; strip += kStrip) {
#pragma GCC unroll 4
      for (int lane = 0; lane < kStrip; lane += kLanes<Floats>) {
        const std::ptrdiff_t channel = strip + lane;
        Floats x = load<Floats>(values + channel) * factor;
        if constexpr (kHasSkip) x += load<Floats>(out.skip + first + channel);
        x = activated(x, activation);
        if constexpr (kHasReader) {
          Dots::store_codes(x * load<Floats>(scales + channel) + zero_point, codes + first + channel);
        } else {
          store(x, floats + first + channel);
        }
      }
    }
  }
}

template <bool kHasSkip, bool kHasReader>
void put_with(const Patch& patch, const Output& out) {
  with_dot_products(out.set, [&]<class Dots>() {
    // The commonest case gets a copy without the activation's branches.
    if (out.activation == Activation::kNone)
      return put_patch<Dots, kHasSkip, kHasReader>(patch, out, Activation::kNone);
    put_patch<Dots, kHasSkip, kHasReader>(patch, out, out.activation);
  });
}

}  // namespace

void Output::reserve(int boards) const {
  if (reader != nullptr) {
    grow_to(boards * dimensions.size(), tensor->codes);
  } else {
    grow_to(boards * dimensions.size(), tensor->floats);
  }
}

void Output::put(const Patch& patch) const {
  if (skip != nullptr)
    return reader != nullptr ? put_with<true, true>(patch, *this) : put_with<true, false>(patch, *this);
  return reader != nullptr ? put_with<false, true>(patch, *this) : put_with<false, false>(patch, *this);
}

void Output::put_all(const float* values, int boards) const {
  if (values == tensor->floats.data() && skip == nullptr && activation == Activation::kNone && reader == nullptr)
    return;
  put({.values = values, .rows = boards * dimensions.squares, .channels = dimensions.channels});
}

}  // namespace tokin::nn::cpu
