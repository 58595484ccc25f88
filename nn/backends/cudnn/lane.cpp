#include "nn/backends/cudnn/lane.h"

#include "engine/rules/movegen.h"
#include "nn/encoding.h"

namespace tokin::nn::cudnn {
namespace {

// Timing on zeros would flatter every algorithm.
cuda::Resource upload_trial_requests(const cuda::Context& context) {
  std::vector<Request> requests(Convolutions::kProbeBoards);
  Position position;
  for (int index = 0; index < std::ssize(requests); ++index) {
    position.play(legal_moves(position)[index]);
    encode_position(position, requests[index].features);
  }
  return context.upload(std::as_bytes(std::span(requests)));
}

}  // namespace

Lane::Lane(const Device& device, DeviceNetwork& network, int capacity)
    : context_(device.context()),
      network_(network),
      stream_(context_.stream()),
      end_(context_.event(cuda::kUntimedEvent | cuda::kBlockingEvent)),
      workspace_(network.make_workspace(capacity)),
      slots_(context_.pinned(capacity * sizeof(Slot))),
      spare_requests_(upload_trial_requests(context_)),
      spare_response_(context_.zeros(sizeof(Response))),
      last_pass_(guard()) {
  for (int index = 0; index < capacity; ++index) slots()[index] = spare_slot(index);
}

Slot Lane::spare_slot(int index) const {
  return {static_cast<const Request*>(spare_requests_.get()) + index % Convolutions::kProbeBoards,
          static_cast<Response*>(spare_response_.get())};
}

void Lane::add_size(int boards) {
  const auto* const slots = static_cast<const Slot*>(context_.address_on_device(slots_));
  const auto enqueue = [&] { network_.enqueue(stream_.get(), boards, slots, workspace_); };
  enqueue();
  graphs_.emplace(boards, context_.capture(stream_.get(), enqueue));
  TOKIN_DRIVER(cuStreamSynchronize, stream_.get());
}

void Lane::launch(std::span<cuda::GpuBatch* const> batches) {
  int boards = 0;
  for (const cuda::GpuBatch* batch : batches) {
    for (int index = 0; index < batch->load(); ++index)
      slots()[boards++] = {batch->requests() + index, batch->responses() + index};
  }
  const auto& [size, graph] = *graphs_.lower_bound(boards);
  for (; boards < size; ++boards) slots()[boards] = spare_slot(boards);
  context_.enter();
  TOKIN_DRIVER(cuGraphLaunch, graph.get(), stream_.get());
  TOKIN_DRIVER(cuEventRecord, end_.get(), stream_.get());
  for (cuda::GpuBatch* batch : batches) batch->mark_end(stream_.get());
}

bool Lane::is_idle() const {
  context_.enter();
  return cuda::has_happened(end_.get());
}

void Lane::wait() const {
  context_.enter();
  TOKIN_DRIVER(cuEventSynchronize, end_.get());
}

}  // namespace tokin::nn::cudnn
