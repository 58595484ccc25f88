// Stands in for NVIDIA's driver, so that the choice of a back end can be tested without a GPU. Its kernels find every
// position even and every move alike.
//   STAND_IN_GPUS   Each GPU as NAME,CAPABILITY,MULTIPROCESSORS,L2_MEGABYTES, with ; between them
//   STAND_IN_CUDA   The driver's version, such as 12020
//   STAND_IN_FAULT  A function that runs out of memory; with :N after it, only on its Nth call
//   STAND_IN_OVERFLOW  The first kernel loaded gives infinite values if a batch starts with this many moves or more
//   STAND_IN_IMAGE  A file that receives the start of the last kernel loaded
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <functional>
#include <limits>
#include <list>
#include <span>
#include <sstream>
#include <utility>
#include <vector>

#include "nn/backends/cuda/driver.h"
#include "nn/backends/cudnn/steps.h"
#include "nn/backends/tower/arguments.h"

using tokin::nn::cuda::DeviceAttribute;
using tokin::nn::cuda::Status;

#ifdef _WIN32
#define TOKIN_EXPORT __declspec(dllexport)
#else
#define TOKIN_EXPORT __attribute__((visibility("default")))
#endif
#define TOKIN_DECLARE(name, suffix, ...) extern "C" TOKIN_EXPORT Status name##suffix(__VA_ARGS__);
// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
TOKIN_DRIVER_FUNCTIONS(TOKIN_DECLARE)

namespace {

std::string setting(const char* name, const char* fallback = "") {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::vector<std::string> gpus() { return split(setting("STAND_IN_GPUS", "NVIDIA GeForce RTX 4060,89,24,24"), ';'); }

Status status_of(const char* function) {
  constexpr Status kOutOfMemory = 2;
  static const std::vector<std::string> fault = split(setting("STAND_IN_FAULT"), ':');
  static std::atomic<int> calls = 0;
  if (fault.empty() || fault[0] != function) return 0;
  return fault.size() == 1 || ++calls == std::stoi(fault[1]) ? kOutOfMemory : 0;
}

template <class Value>
Status give(const char* function, Value* result, Value value) {
  *result = value;
  return status_of(function);
}

Status make(const char* function, void** handle, std::size_t bytes = 1) {
  const Status status = status_of(function);
  if (status == 0) *handle = std::calloc(bytes, 1);
  return status;
}

Status drop(void* handle) {
  std::free(handle);
  return 0;
}

struct Function {
  int module;
  std::string name;
};

struct Module {
  int number;
  std::list<Function> functions;
};

using Graph = std::vector<std::function<void()>>;
thread_local Graph* recording = nullptr;

void answer(const tokin::nn::cudnn::Slot* slots, unsigned boards) {
  const auto fill = [=] {
    for (const auto& slot : std::span(slots, boards)) *slot.response = {.value = 0.5F};
  };
  recording != nullptr ? recording->push_back(fill) : fill();
}

}  // namespace

Status cuGetErrorString(Status, const char** text) { return give(__func__, text, "out of memory"); }
Status cuDriverGetVersion(int* version) {
  return give(__func__, version, std::stoi(setting("STAND_IN_CUDA", "99000")));
}
Status cuInit(unsigned) { return status_of(__func__); }
Status cuDeviceGetCount(int* count) { return give(__func__, count, static_cast<int>(gpus().size())); }
Status cuDeviceGet(int* device, int number) { return give(__func__, device, number); }

Status cuDeviceGetName(char* name, int size, int device) {
  split(gpus().at(device), ',').at(0).copy(name, size);
  return status_of(__func__);
}

Status cuDeviceGetAttribute(int* value, DeviceAttribute attribute, int device) {
  const auto number = [&](int field) { return std::stoi(split(gpus().at(device), ',').at(field)); };
  if (attribute == DeviceAttribute::kComputeCapabilityMajor) return give(__func__, value, number(1) / 10);
  if (attribute == DeviceAttribute::kComputeCapabilityMinor) return give(__func__, value, number(1) % 10);
  return give(__func__, value, attribute == DeviceAttribute::kMultiprocessorCount ? number(2) : number(3) << 20);
}

Status cuDevicePrimaryCtxRetain(void** context, int) { return give<void*>(__func__, context, context); }
Status cuCtxSetCurrent(void*) { return status_of(__func__); }

Status cuModuleLoadData(void** module, const void* image) {
  std::ofstream(setting("STAND_IN_IMAGE"), std::ios::binary).write(static_cast<const char*>(image), 4096);
  static std::atomic<int> loaded = 0;
  const Status status = status_of(__func__);
  if (status == 0) *module = new Module{loaded++};
  return status;
}

Status cuModuleUnload(void* module) { return delete static_cast<Module*>(module), 0; }

Status cuModuleGetFunction(void** function, void* module, const char* name) {
  Module& loaded = *static_cast<Module*>(module);
  return give(__func__, function, static_cast<void*>(&loaded.functions.emplace_back(Function{loaded.number, name})));
}

Status cuFuncSetAttribute(void*, int, int) { return status_of(__func__); }

Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, void*, int, std::size_t shared) {
  return give(__func__, blocks, shared <= 49 << 10 ? 2 : 1);
}

Status cuMemAlloc_v2(void** memory, std::size_t bytes) { return make(__func__, memory, bytes); }
Status cuMemFree_v2(void* memory) { return drop(memory); }
Status cuMemHostAlloc(void** memory, std::size_t bytes, unsigned) { return make(__func__, memory, bytes); }
Status cuMemHostGetDevicePointer_v2(void** address, void* memory, unsigned) { return give(__func__, address, memory); }
Status cuMemFreeHost(void* memory) { return drop(memory); }

Status cuMemcpyHtoD_v2(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
  return status_of(__func__);
}

Status cuMemcpyDtoHAsync_v2(void* to, const void* from, std::size_t bytes, void*) {
  return cuMemcpyHtoD_v2(to, from, bytes);
}
Status cuMemcpyDtoD_v2(void* to, const void* from, std::size_t bytes) { return cuMemcpyHtoD_v2(to, from, bytes); }
Status cuMemsetD8_v2(void*, unsigned char, std::size_t) { return status_of(__func__); }

Status cuStreamBeginCapture_v2(void*, int) { return give(__func__, &recording, new Graph); }
Status cuStreamEndCapture(void*, void** graph) {
  return give<void*>(__func__, graph, std::exchange(recording, nullptr));
}
Status cuGraphInstantiateWithFlags(void** executable, void* graph, unsigned long long) {
  return give<void*>(__func__, executable, new Graph(*static_cast<Graph*>(graph)));
}
Status cuGraphUpload(void*, void*) { return status_of(__func__); }
Status cuGraphDestroy(void* graph) { return delete static_cast<Graph*>(graph), 0; }
Status cuGraphExecDestroy(void* executable) { return cuGraphDestroy(executable); }

Status cuGraphLaunch(void* executable, void*) {
  for (const auto& step : *static_cast<Graph*>(executable)) step();
  return status_of(__func__);
}

Status cuStreamCreate(void** stream, unsigned) { return make(__func__, stream); }
Status cuStreamSynchronize(void*) { return status_of(__func__); }
Status cuStreamDestroy_v2(void* stream) { return drop(stream); }
Status cuEventCreate(void** event, unsigned) { return make(__func__, event); }
Status cuEventRecord(void*, void*) { return status_of(__func__); }
Status cuEventQuery(void*) { return status_of(__func__); }
Status cuEventSynchronize(void*) { return status_of(__func__); }
Status cuEventElapsedTime(float* milliseconds, void*, void*) { return give(__func__, milliseconds, 1.0F); }
Status cuEventDestroy_v2(void* event) { return drop(event); }

Status cuLaunchKernel(void* handle, unsigned blocks, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*,
                      void** arguments, void**) {
  using tokin::nn::cudnn::ValueStep;
  static const int overflowing_moves = std::stoi(setting("STAND_IN_OVERFLOW", "1000"));
  const Function& function = *static_cast<Function*>(handle);
  if (function.name == "tower") {
    const auto& pass = *static_cast<tokin::nn::tower::Pass*>(arguments[1]);
    const bool overflows = function.module == 0 && pass.requests[0].move_count >= overflowing_moves;
    std::fill_n(pass.responses, blocks,
                tokin::nn::Response{.value = overflows ? std::numeric_limits<float>::infinity() : 0.5F});
  }
  if (function.name == ValueStep::kKernel) answer(static_cast<ValueStep*>(arguments[0])->slots, blocks);
  return status_of(__func__);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
