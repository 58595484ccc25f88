#include "nn/backend.h"

#include <fmt/ranges.h>

namespace tokin::nn {

std::string Support::refusal(const Network& network, std::string_view precision) const {
  if (!precisions.contains(precision)) return fmt::format("it has {}, not {}", fmt::join(precisions, ", "), precision);
  for (const std::string_view name : network.operations()) {
    if (!operations.contains(name)) return fmt::format("it has no {}", name);
  }
  try {
    if (check_shape != nullptr) check_shape(network);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

int capability_in_use(const cuda::Gpu& gpu, const Settings& settings) {
  if (settings.architecture == "auto") return gpu.capability;
  return std::min(gpu.capability, settings.architecture == "turing" ? 75 : 86);
}

}  // namespace tokin::nn
