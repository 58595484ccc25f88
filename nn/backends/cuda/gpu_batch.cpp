#include "nn/backends/cuda/gpu_batch.h"

namespace tokin::nn::cuda {

bool has_happened(void* event) {
  const Status status = driver().cuEventQuery(event);
  if (status != kNotReady) check(status, "cuEventQuery");
  return status != kNotReady;
}

GpuBatch::GpuBatch(const Context& context, int capacity)
    : requests_(context.pinned(capacity * sizeof(Request))),
      responses_(context.pinned(capacity * sizeof(Response))),
      requests_on_device_(context.address_on_device(requests_)),
      responses_on_device_(context.address_on_device(responses_)),
      spinning_event_(context.event(kUntimedEvent)),
      sleeping_event_(context.event(kUntimedEvent | kBlockingEvent)) {
  use_memory(std::span(static_cast<Request*>(requests_.get()), capacity),
             std::span(static_cast<Response*>(responses_.get()), capacity));
}

void GpuBatch::mark_end(void* stream) {
  TOKIN_DRIVER(cuEventRecord, event(), stream);
#ifdef _WIN32
  // Windows holds launches back until somebody asks after them.
  has_happened(event());
#endif
}

void GpuBatch::finish() { TOKIN_DRIVER(cuEventSynchronize, event()); }

}  // namespace tokin::nn::cuda
