#include "nn/backends/cuda/context.h"

#include <spdlog/spdlog.h>

#include <cstring>
#include <exception>

namespace tokin::nn::cuda {

// A failure here follows a fault that has already been reported, and a destructor can do nothing about it.
void Releaser::operator()(void* handle) const {
  Status status = driver().cuCtxSetCurrent(context);
  if (status == kSuccess) status = release(handle);
  if (status != kSuccess) spdlog::debug("releasing a GPU resource gave status {}", status);
}

Context::Context(int gpu_number) {
  int device = 0;
  TOKIN_DRIVER(cuDeviceGet, &device, gpu_number);
  TOKIN_DRIVER(cuDevicePrimaryCtxRetain, &handle_, device);
}

void Context::enter() const { TOKIN_DRIVER(cuCtxSetCurrent, handle_); }

Resource Context::allocate(std::size_t bytes) const {
  enter();
  void* address = nullptr;
  TOKIN_DRIVER(cuMemAlloc, &address, bytes);
  return {address, {handle_, driver().cuMemFree}};
}

Resource Context::upload(std::span<const std::byte> bytes) const {
  Resource memory = allocate(bytes.size());
  TOKIN_DRIVER(cuMemcpyHtoD, memory.get(), bytes.data(), bytes.size());
  // Our streams do not wait for the default one, which copies.
  TOKIN_DRIVER(cuStreamSynchronize, nullptr);
  return memory;
}

Resource Context::zeros(std::size_t bytes) const {
  Resource memory = allocate(bytes);
  TOKIN_DRIVER(cuMemsetD8, memory.get(), 0, bytes);
  TOKIN_DRIVER(cuStreamSynchronize, nullptr);
  return memory;
}

Resource Context::pinned(std::size_t bytes) const {
  enter();
  void* address = nullptr;
  TOKIN_DRIVER(cuMemHostAlloc, &address, bytes, kMappedHostMemory);
  std::memset(address, 0, bytes);
  return {address, {handle_, driver().cuMemFreeHost}};
}

void* Context::address_on_device(const Resource& pinned) const {
  enter();
  void* address = nullptr;
  TOKIN_DRIVER(cuMemHostGetDevicePointer, &address, pinned.get(), 0);
  return address;
}

Resource Context::stream() const {
  enter();
  void* stream = nullptr;
  TOKIN_DRIVER(cuStreamCreate, &stream, kNonBlockingStream);
  return {stream, {handle_, driver().cuStreamDestroy}};
}

Resource Context::event(unsigned flags) const {
  enter();
  void* event = nullptr;
  TOKIN_DRIVER(cuEventCreate, &event, flags);
  return {event, {handle_, driver().cuEventDestroy}};
}

Resource Context::module(const void* image) const {
  enter();
  void* module = nullptr;
  TOKIN_DRIVER(cuModuleLoadData, &module, image);
  return {module, {handle_, driver().cuModuleUnload}};
}

Resource Context::capture(void* stream, const std::function<void()>& enqueue) const {
  enter();
  TOKIN_DRIVER(cuStreamBeginCapture, stream, kRelaxedCapture);
  std::exception_ptr failure;
  try {
    enqueue();
  } catch (...) {
    failure = std::current_exception();  // The stream must leave capture mode first.
  }
  void* recorded = nullptr;
  const Status status = driver().cuStreamEndCapture(stream, &recorded);
  const Resource owner(recorded, {handle_, driver().cuGraphDestroy});
  if (failure) std::rethrow_exception(failure);
  check(status, "cuStreamEndCapture");

  void* executable = nullptr;
  TOKIN_DRIVER(cuGraphInstantiateWithFlags, &executable, recorded, 0);
  Resource graph(executable, {handle_, driver().cuGraphExecDestroy});
  TOKIN_DRIVER(cuGraphUpload, executable, stream);
  return graph;
}

}  // namespace tokin::nn::cuda
