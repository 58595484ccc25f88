#include "nn/backends/cpu/activation.h"

#include <algorithm>
#include <array>

namespace tokin::nn::cpu {

void activate(std::span<float> values, Activation activation, InstructionSet set) {
  if (activation == Activation::kNone) return;
  vectorize(set, [=]<class Floats>() {
    std::span<float> rest = values;
    for (; rest.size() >= kLanes<Floats>; rest = rest.subspan(kLanes<Floats>)) {
      store(activated(load<Floats>(rest.data()), activation), rest.data());
    }
    std::array<float, kLanes<Floats>> last{};
    std::ranges::copy(rest, last.begin());
    store(activated(load<Floats>(last.data()), activation), last.data());
    std::copy_n(last.begin(), rest.size(), rest.begin());
  });
}

}  // namespace tokin::nn::cpu
