#include "nn/backends/cuda/driver.h"

#include <cstdlib>

#include "io/error.h"
#include "io/shared_library.h"

namespace tokin::nn::cuda {
namespace {

static_assert(sizeof(void*) == 8, "a device address has 64 bits");

constexpr const char* kDriverRemedy =
    "Install or update NVIDIA's driver, restart, and see that nvidia-smi lists the GPU.";

Driver load_driver() {
  // With the usual 8 hardware queues, the streams of the search's threads would wait for each other.
  constexpr const char* kQueues = "CUDA_DEVICE_MAX_CONNECTIONS";
#ifdef _WIN32
  if (std::getenv(kQueues) == nullptr) _putenv_s(kQueues, "32");
  const SharedLibrary library("nvcuda.dll");
#else
  setenv(kQueues, "32", /*overwrite=*/0);
  const SharedLibrary library("libcuda.so.1");
#endif
#define TOKIN_FIND(name, suffix, ...) library.function<Status(__VA_ARGS__)>(#name #suffix),
  return {TOKIN_DRIVER_FUNCTIONS(TOKIN_FIND)};
#undef TOKIN_FIND
}

}  // namespace

const Driver& driver() try {
  static const Driver functions = load_driver();
  return functions;
} catch (const Error& error) {
  throw Error(Remedy{kDriverRemedy}, "NVIDIA's driver is missing: {}", error.what());
}

void check(Status status, std::string_view call) {
  if (status == kSuccess) return;
  const char* text = nullptr;
  if (driver().cuGetErrorString(status, &text) != kSuccess) throw Error("{} failed with status {}", call, status);
  throw Error(Remedy{"See that nvidia-smi lists the GPU, that CUDA_VISIBLE_DEVICES does not hide it, and that it has "
                     "free memory."},
              "{} failed: {}", call, text);
}

int driver_version() {
  int version = 0;
  TOKIN_DRIVER(cuDriverGetVersion, &version);
  return version;
}

void require_driver(int version) {
  if (const int present = driver_version(); present < version) {
    throw Error(Remedy{kDriverRemedy}, "the driver is too old: it runs CUDA {}, and this build needs {}",
                version_text(present), version_text(version));
  }
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version / 10 % 100); }

}  // namespace tokin::nn::cuda
