#pragma once

#include "nn/backend_batch.h"
#include "nn/backends/cuda/context.h"

namespace tokin::nn::cuda {

bool has_happened(void* event);

// A batch whose requests and responses lie in pinned memory. Kernels read and write that directly, so only the bytes in
// use cross the bus.
class GpuBatch : public BackendBatch {
 public:
  // As the GPU sees them.
  const Request* requests() const { return static_cast<const Request*>(requests_on_device_); }
  Response* responses() const { return static_cast<Response*>(responses_on_device_); }

  // The batch is ready once the stream has done all that is on it now.
  void mark_end(void* stream);

 protected:
  GpuBatch(const Context& context, int capacity);

  bool is_finished() const override { return has_happened(event()); }
  void finish() override;

 private:
  void* event() const { return should_spin() ? spinning_event_.get() : sleeping_event_.get(); }

  Resource requests_;
  Resource responses_;
  void* requests_on_device_;
  void* responses_on_device_;
  Resource spinning_event_;
  Resource sleeping_event_;
};

}  // namespace tokin::nn::cuda
