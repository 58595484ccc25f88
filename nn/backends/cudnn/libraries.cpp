#include "nn/backends/cudnn/libraries.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <vector>

#include "io/error.h"
#include "io/files.h"
#include "io/program.h"
#include "io/shared_library.h"
#include "nn/backends/cudnn/backend.h"

namespace tokin::nn::cudnn {
namespace {

constexpr int kCudnnMajor = 9;

std::string library_file(std::string_view name, int major) {
#ifdef _WIN32
  return fmt::format("{}64_{}.dll", name, major);
#else
  return fmt::format("lib{}.so.{}", name, major);
#endif
}

// Beside the program, or in NVIDIA's packages from PyPI. Otherwise the bare name, for which the system looks in its own
// places.
std::filesystem::path find_library(const std::string& file) {
  const std::filesystem::path packages = packages_folder() / "nvidia";
  std::vector<std::filesystem::path> folders = {program_folder()};
  for (const char* folder : {"cudnn/lib", "cublas/lib", "cu13/lib", "cudnn/bin", "cublas/bin", "cu13/bin/x86_64"}) {
    folders.push_back((packages / folder).make_preferred());
  }
  const auto folder = std::ranges::find_if(folders, [&](const auto& place) { return exists(place / file); });
  return folder == folders.end() ? std::filesystem::path(file) : *folder / file;
}

SharedLibrary load_library(std::string_view name, int major) {
  const std::string file = library_file(name, major);
  try {
    return SharedLibrary(find_library(file));
  } catch (const Error& error) {
    const std::string in_python = "Run 'pip install nvidia-cudnn-cu12'.";
    const std::string elsewhere = fmt::format(
        "Run 'pip install --target \"{}\" nvidia-cudnn-cu12', or put the libraries of cuDNN {} and cuBLAS from "
        "developer.nvidia.com in that folder.",
        path_text(program_folder()), kCudnnMajor);
    throw Error(Remedy{packages_folder() == program_folder() ? elsewhere : in_python}, "{} cannot be loaded ({})", file,
                error.what());
  }
}

Libraries load_libraries() {
  const SharedLibrary cudnn = load_library("cudnn", kCudnnMajor);
  // cuDNN would load these parts itself, from fewer places, and end the process if one were missing.
  for (const char* part : {"graph", "engines_precompiled", "engines_runtime_compiled", "heuristic"}) {
    load_library(fmt::format("cudnn_{}", part), kCudnnMajor);
  }
  // Only the later versions have these.
  for (const char* part : {"cudnn_engines_tensor_ir", "cudnn_ext"}) {
    if (find_library(library_file(part, kCudnnMajor)).is_absolute()) load_library(part, kCudnnMajor);
  }
  const auto cuda_major =
      static_cast<int>(cudnn.function<decltype(cudnnGetCudartVersion)>("cudnnGetCudartVersion")() / 1000);
  const SharedLibrary cublas_lt = load_library("cublasLt", cuda_major);
  const SharedLibrary cublas = load_library("cublas", cuda_major);
#define TOKIN_FIND(library, name) library.function<decltype(::name)>(#name),
  return {TOKIN_LIBRARY_FUNCTIONS(TOKIN_FIND) cublas.function<GemmEx>("cublasGemmEx"), 1000 * cuda_major};
#undef TOKIN_FIND
}

}  // namespace

const Libraries& libraries() {
  static const Libraries functions = load_libraries();
  return functions;
}

std::string version() {
  const std::size_t number = libraries().cudnnGetVersion();
  return fmt::format("{}.{}", number / 10000, number / 100 % 100);
}

void check(cudnnStatus_t status, std::string_view call) {
  if (status != CUDNN_STATUS_SUCCESS) throw Error("{} failed: {}", call, libraries().cudnnGetErrorString(status));
}

void check(cublasStatus_t status, std::string_view call) {
  if (status != CUBLAS_STATUS_SUCCESS) throw Error("{} failed: {}", call, libraries().cublasGetStatusString(status));
}

// It follows a fault that has already been reported, and a destructor can do nothing about it.
void report_failed_release(int status) noexcept { spdlog::debug("releasing a GPU resource gave status {}", status); }

}  // namespace tokin::nn::cudnn
