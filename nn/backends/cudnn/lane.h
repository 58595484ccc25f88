#pragma once

#include <map>

#include "nn/backends/cuda/gpu_batch.h"
#include "nn/backends/cudnn/device_network.h"

namespace tokin::nn::cudnn {

// Runs one pass at a time, on its own stream and memory, over the boards of one or more batches.
class Lane {
 public:
  Lane(const Device& device, DeviceNetwork& network, int capacity);

  // Chooses the network's algorithms for a pass over so many boards, and records that pass. Sizes come largest first.
  // Throws NoMatchingEngine if it would give other results than the larger ones.
  void add_size(int boards);

  // Only while it is idle.
  void launch(std::span<cuda::GpuBatch* const> batches);
  bool is_idle() const;
  void wait() const;
  // Dropping this waits for the last pass.
  cuda::Resource guard() const { return context_.guard(stream_.get()); }

 private:
  Slot* slots() const { return static_cast<Slot*>(slots_.get()); }
  Slot spare_slot(int index) const;

  const cuda::Context& context_;
  DeviceNetwork& network_;
  cuda::Resource stream_;
  cuda::Resource end_;
  DeviceNetwork::Workspace workspace_;
  cuda::Resource slots_;
  // For trials, and for the slots that a pass leaves empty.
  cuda::Resource spare_requests_;
  cuda::Resource spare_response_;
  // By size.
  std::map<int, cuda::Resource> graphs_;
  // Last, so that destruction waits for the stream before it frees what a pass uses.
  cuda::Resource last_pass_;
};

}  // namespace tokin::nn::cudnn
