#include "nn/backends/cudnn/runtime.h"

#include <cuda_fp16.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "io/error.h"

namespace tokin::nn::cudnn {
namespace {

[[noreturn]] void fail(std::string_view call, std::string_view cause) {
  throw Error("{} failed: {}", call.substr(0, call.find('(')), cause);
}

// Our streams do not wait for the default one, which fills memory.
void finish_filling() { TOKIN_CHECK(cudaStreamSynchronize(nullptr)); }

}  // namespace

void check(cudaError_t status, std::string_view call) {
  if (status != cudaSuccess) fail(call, cudaGetErrorString(status));
}

void check(cudnnStatus_t status, std::string_view call) {
  if (status != CUDNN_STATUS_SUCCESS) fail(call, cudnnGetErrorString(status));
}

void check(cublasStatus_t status, std::string_view call) {
  if (status != CUBLAS_STATUS_SUCCESS) fail(call, cublasGetStatusString(status));
}

// It follows a fault that has already been reported, and a destructor can do nothing about it.
void report_failed_release(int status) noexcept { spdlog::debug("releasing a GPU resource gave status {}", status); }

DeviceMemory allocate(std::size_t bytes) {
  void* pointer = nullptr;
  TOKIN_CHECK(cudaMalloc(&pointer, bytes));
  DeviceMemory memory(pointer);
  TOKIN_CHECK(cudaMemset(pointer, 0, bytes));
  finish_filling();
  return memory;
}

PinnedMemory allocate_pinned(std::size_t bytes) {
  void* pointer = nullptr;
  TOKIN_CHECK(cudaHostAlloc(&pointer, bytes, cudaHostAllocMapped));
  std::memset(pointer, 0, bytes);
  return PinnedMemory(pointer);
}

DeviceMemory upload(std::span<const std::byte> bytes) {
  DeviceMemory memory = allocate(bytes.size());
  TOKIN_CHECK(cudaMemcpy(memory.get(), bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
  finish_filling();
  return memory;
}

DeviceMemory upload(std::span<const float> values, bool half) {
  std::vector<__half> halves(half ? values.size() : 0);
  if (half) std::ranges::transform(values, halves.begin(), [](float value) { return __float2half(value); });
  return upload(half ? std::as_bytes(std::span(halves)) : std::as_bytes(values));
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  TOKIN_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Stream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  TOKIN_CHECK(cudaEventCreateWithFlags(&event, flags));
  return Event(event);
}

Cudnn make_cudnn() {
  cudnnHandle_t handle = nullptr;
  TOKIN_CHECK(cudnnCreate(&handle));
  return Cudnn(handle);
}

Cublas make_cublas() {
  cublasHandle_t handle = nullptr;
  TOKIN_CHECK(cublasCreate(&handle));
  return Cublas(handle);
}

Graph capture(cudaStream_t stream, const std::function<void()>& enqueue) {
  TOKIN_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  std::exception_ptr failure;
  try {
    enqueue();
  } catch (...) {
    failure = std::current_exception();  // The stream must leave capture mode first.
  }
  cudaGraph_t recorded = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &recorded);
  const Owned<cudaGraph_t, cudaGraphDestroy> owner(recorded);
  if (failure) std::rethrow_exception(failure);
  check(status, "cudaStreamEndCapture");

  cudaGraphExec_t executable = nullptr;
  TOKIN_CHECK(cudaGraphInstantiate(&executable, recorded, 0));
  Graph graph(executable);
  TOKIN_CHECK(cudaGraphUpload(executable, stream));
  return graph;
}

}  // namespace tokin::nn::cudnn
