#include "nn/device_group.h"

#include <algorithm>
#include <span>

#include "io/cores.h"

namespace tokin::nn {

DeviceGroup::DeviceGroup(std::vector<std::unique_ptr<Evaluator>> devices)
    : devices_(std::move(devices)), attributes_(devices_.front()->attributes()) {
  for (const auto& device : std::span(devices_).subspan(1)) {
    const Attributes more = device->attributes();
    attributes_.batch_size = std::min(attributes_.batch_size, more.batch_size);
    attributes_.smallest_batch =
        std::min(std::max(attributes_.smallest_batch, more.smallest_batch), attributes_.batch_size);
    attributes_.batches_in_flight += more.batches_in_flight;
    attributes_.search_threads += more.search_threads;
    attributes_.rough_rate += more.rough_rate;
    ++attributes_.devices;
  }
  // One core stays free for the clock and the mate solver, but each device needs two batches to take turns.
  const int cores = usable_cores();
  attributes_.search_threads = std::min(attributes_.search_threads, std::max(cores - 1, 2 * attributes_.devices));
}

std::string DeviceGroup::description() const {
  std::string text;
  for (const auto& device : devices_) text += (text.empty() ? "" : " + ") + device->description();
  return text;
}

}  // namespace tokin::nn
