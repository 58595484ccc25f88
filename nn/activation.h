#pragma once

namespace tokin::nn {

enum class Activation { kNone, kRelu, kSwish };

}  // namespace tokin::nn
