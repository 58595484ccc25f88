#include "nn/backends/cuda/context.h"

#include <spdlog/spdlog.h>

#include <cstring>
#include <vector>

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

Resource Context::upload(std::span<const std::byte> bytes) const {
  enter();
  void* address = nullptr;
  TOKIN_DRIVER(cuMemAlloc, &address, bytes.size());
  Resource memory(address, {handle_, driver().cuMemFree});
  TOKIN_DRIVER(cuMemcpyHtoD, address, bytes.data(), bytes.size());
  // Our streams do not wait for the default one, which copies.
  TOKIN_DRIVER(cuStreamSynchronize, nullptr);
  return memory;
}

Resource Context::zeros(std::size_t bytes) const { return upload(std::vector<std::byte>(bytes)); }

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

}  // namespace tokin::nn::cuda
