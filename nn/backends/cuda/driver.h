#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Calls a function of the driver, and throws Error, naming it, unless it succeeded.
#define TOKIN_DRIVER(name, ...) ::tokin::nn::cuda::check(::tokin::nn::cuda::driver().name(__VA_ARGS__), #name)

// The part of NVIDIA's driver API that Tokin uses, found at run time. It is declared here so that a build needs no CUDA
// header, and a run nothing of NVIDIA's but the driver.
namespace tokin::nn::cuda {

// CUresult.
using Status = int;
constexpr Status kSuccess = 0;
constexpr Status kNotReady = 600;

// Values of CUdevice_attribute.
enum DeviceAttribute : int {
  kMultiprocessorCount = 16,
  kL2CacheSize = 38,
  kComputeCapabilityMajor = 75,
  kComputeCapabilityMinor = 76,
};
constexpr int kMaxDynamicSharedBytesAttribute = 8;
constexpr unsigned kMappedHostMemory = 2;
constexpr unsigned kNonBlockingStream = 1;
constexpr unsigned kBlockingEvent = 1;
constexpr unsigned kUntimedEvent = 2;
constexpr int kRelaxedCapture = 2;

// Each function's name, the suffix of its symbol, and its parameters. Handles and device addresses are all pointers.
#define TOKIN_DRIVER_FUNCTIONS(X)                                                                                \
  X(cuGetErrorString, , Status status, const char** text)                                                        \
  X(cuDriverGetVersion, , int* version)                                                                          \
  X(cuInit, , unsigned flags)                                                                                    \
  X(cuDeviceGetCount, , int* count)                                                                              \
  X(cuDeviceGet, , int* device, int number)                                                                      \
  X(cuDeviceGetName, , char* name, int size, int device)                                                         \
  X(cuDeviceGetAttribute, , int* value, DeviceAttribute attribute, int device)                                   \
  X(cuDevicePrimaryCtxRetain, , void** context, int device)                                                      \
  X(cuCtxSetCurrent, , void* context)                                                                            \
  X(cuModuleLoadData, , void** module, const void* image)                                                        \
  X(cuModuleUnload, , void* module)                                                                              \
  X(cuModuleGetFunction, , void** function, void* module, const char* name)                                      \
  X(cuFuncSetAttribute, , void* function, int attribute, int value)                                              \
  X(cuOccupancyMaxActiveBlocksPerMultiprocessor, , int* blocks, void* function, int threads, std::size_t shared) \
  X(cuMemAlloc, _v2, void** memory, std::size_t bytes)                                                           \
  X(cuMemFree, _v2, void* memory)                                                                                \
  X(cuMemHostAlloc, , void** memory, std::size_t bytes, unsigned flags)                                          \
  X(cuMemHostGetDevicePointer, _v2, void** on_device, void* memory, unsigned flags)                              \
  X(cuMemFreeHost, , void* memory)                                                                               \
  X(cuMemcpyHtoD, _v2, void* to, const void* from, std::size_t bytes)                                            \
  X(cuMemcpyDtoHAsync, _v2, void* to, const void* from, std::size_t bytes, void* stream)                         \
  X(cuMemcpyDtoD, _v2, void* to, const void* from, std::size_t bytes)                                            \
  X(cuMemsetD8, _v2, void* memory, unsigned char value, std::size_t bytes)                                       \
  X(cuStreamCreate, , void** stream, unsigned flags)                                                             \
  X(cuStreamSynchronize, , void* stream)                                                                         \
  X(cuStreamDestroy, _v2, void* stream)                                                                          \
  X(cuStreamBeginCapture, _v2, void* stream, int mode)                                                           \
  X(cuStreamEndCapture, , void* stream, void** graph)                                                            \
  X(cuGraphInstantiateWithFlags, , void** executable, void* graph, unsigned long long flags)                     \
  X(cuGraphUpload, , void* executable, void* stream)                                                             \
  X(cuGraphLaunch, , void* executable, void* stream)                                                             \
  X(cuGraphExecDestroy, , void* executable)                                                                      \
  X(cuGraphDestroy, , void* graph)                                                                               \
  X(cuEventCreate, , void** event, unsigned flags)                                                               \
  X(cuEventRecord, , void* event, void* stream)                                                                  \
  X(cuEventQuery, , void* event)                                                                                 \
  X(cuEventSynchronize, , void* event)                                                                           \
  X(cuEventElapsedTime, , float* milliseconds, void* start, void* end)                                           \
  X(cuEventDestroy, _v2, void* event)                                                                            \
  X(cuLaunchKernel, , void* function, unsigned blocks, unsigned, unsigned, unsigned threads, unsigned, unsigned, \
    unsigned shared, void* stream, void** arguments, void** extra)

struct Driver {
#define TOKIN_DECLARE(name, suffix, ...) Status (*name)(__VA_ARGS__);
  TOKIN_DRIVER_FUNCTIONS(TOKIN_DECLARE)
#undef TOKIN_DECLARE
};

// Throws Error if there is none.
const Driver& driver();

void check(Status status, std::string_view call);

// The latest CUDA that the driver runs, as 1000 * major + 10 * minor.
int driver_version();
// Throws Error if the driver's is lower.
void require_driver(int version);
std::string version_text(int version);

}  // namespace tokin::nn::cuda
