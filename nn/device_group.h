#pragma once

#include <atomic>
#include <vector>

#include "nn/evaluator.h"

namespace tokin::nn {

// Several GPUs as one evaluator: successive batches belong to successive devices.
class DeviceGroup final : public Evaluator {
 public:
  explicit DeviceGroup(std::vector<std::unique_ptr<Evaluator>> devices);

  std::unique_ptr<Batch> make_batch() override { return devices_[next_++ % devices_.size()]->make_batch(); }
  Attributes attributes() const override { return attributes_; }
  std::string description() const override;

 private:
  std::vector<std::unique_ptr<Evaluator>> devices_;
  Attributes attributes_;
  std::atomic<std::size_t> next_ = 0;
};

}  // namespace tokin::nn
