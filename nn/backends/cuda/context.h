#pragma once

#include <functional>
#include <memory>
#include <span>

#include "nn/backends/cuda/driver.h"

namespace tokin::nn::cuda {

struct Releaser {
  void* context;
  Status (*release)(void*);
  void operator()(void* handle) const;
};
// Memory, a stream, an event, a module or a graph. Any thread may drop it.
using Resource = std::unique_ptr<void, Releaser>;

// A GPU's primary context, which cuDNN shares. It lasts as long as the process, since starting one is slow.
class Context {
 public:
  explicit Context(int gpu_number);

  // Before a thread calls the driver by itself.
  void enter() const;

  Resource upload(std::span<const std::byte> bytes) const;
  Resource zeros(std::size_t bytes) const;
  // Zeroed host memory that kernels read and write directly, and its address as they see it.
  Resource pinned(std::size_t bytes) const;
  void* address_on_device(const Resource& pinned) const;
  Resource stream() const;
  Resource event(unsigned flags) const;
  Resource module(const void* image) const;
  // What `enqueue` puts on the stream, as a graph that is ready to launch.
  Resource capture(void* stream, const std::function<void()>& enqueue) const;
  // Dropping this waits for the stream.
  Resource guard(void* stream) const { return {stream, {handle_, driver().cuStreamSynchronize}}; }

 private:
  Resource allocate(std::size_t bytes) const;

  void* handle_ = nullptr;
};

}  // namespace tokin::nn::cuda
