#include "nn/device_group.h"

#include <algorithm>

namespace tokin::nn {

int DeviceGroup::batch_size() const {
  int smallest = devices_.front()->batch_size();
  for (const auto& device : devices_) smallest = std::min(smallest, device->batch_size());
  return smallest;
}

std::string DeviceGroup::description() const {
  std::string text;
  for (const auto& device : devices_) text += (text.empty() ? "" : " + ") + device->description();
  return text;
}

}  // namespace tokin::nn
