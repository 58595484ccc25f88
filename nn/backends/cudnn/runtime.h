#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cudnn.h>

#include <functional>
#include <memory>
#include <span>
#include <string_view>

// Throws Error, naming the call, unless it succeeded.
#define TOKIN_CHECK(call) ::tokin::nn::cudnn::check(call, #call)

// Error checks and owning handles for CUDA, cuDNN and cuBLAS.
namespace tokin::nn::cudnn {

void check(cudaError_t status, std::string_view call);
void check(cudnnStatus_t status, std::string_view call);
void check(cublasStatus_t status, std::string_view call);

void report_failed_release(int status) noexcept;

template <auto kRelease>
struct Releaser {
  template <class Pointer>
  void operator()(Pointer pointer) const {
    if (const int status = kRelease(pointer); status != 0) report_failed_release(status);
  }
};

template <class Pointer, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, Releaser<kRelease>>;

using DeviceMemory = Owned<void*, cudaFree>;
using PinnedMemory = Owned<void*, cudaFreeHost>;
using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;
using Graph = Owned<cudaGraphExec_t, cudaGraphExecDestroy>;
using Cudnn = Owned<cudnnHandle_t, cudnnDestroy>;
using Cublas = Owned<cublasHandle_t, cublasDestroy>;

// Zeroed.
DeviceMemory allocate(std::size_t bytes);
// Zeroed host memory that kernels read and write directly.
PinnedMemory allocate_pinned(std::size_t bytes);
DeviceMemory upload(std::span<const std::byte> bytes);
// As 16-bit or as 32-bit floats.
DeviceMemory upload(std::span<const float> values, bool half);

Stream make_stream();
Event make_event(unsigned flags);
Cudnn make_cudnn();
Cublas make_cublas();

// What `enqueue` puts on the stream, as a graph that is ready to launch.
Graph capture(cudaStream_t stream, const std::function<void()>& enqueue);

}  // namespace tokin::nn::cudnn
