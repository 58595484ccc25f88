#include "nn/backends/onnxruntime/api.h"

#include <onnxruntime_c_api.h>

#include <cstdint>

#include "io/error.h"
#include "io/program.h"
#include "io/text.h"
#include "nn/backends/onnxruntime/owned.h"

namespace tokin::nn::onnxruntime {
namespace {

#if defined(_WIN32)
constexpr const char* kLibraryName = "onnxruntime.dll";
#elif defined(__APPLE__)
constexpr const char* kLibraryName = "libonnxruntime.dylib";
#else
constexpr const char* kLibraryName = "libonnxruntime.so.1";
#endif

// The interface of ONNX Runtime 1.14, which every later library also offers. The header's own may be newer.
constexpr std::uint32_t kApiVersion = 14;

Remedy how_to_install_runtime() {
  return {fmt::format(
      "Take ONNX Runtime 1.{} or later from onnxruntime.ai, and put {} beside Tokin or name it in DNN_Runtime_File "
      "(--runtime-file). Or install conda-forge's onnxruntime-cpp, and add its lib folder to LD_LIBRARY_PATH.",
      kApiVersion, kLibraryName)};
}

SharedLibrary load_runtime(const std::filesystem::path& file) try {
  if (!file.empty()) return SharedLibrary(std::filesystem::absolute(file));
  const std::filesystem::path beside = shipped_file(kLibraryName);
  return SharedLibrary(std::filesystem::exists(beside) ? beside : kLibraryName);
} catch (const Error& error) {
  throw Error(how_to_install_runtime(), "its library cannot be loaded ({})", error.what());
}

}  // namespace

Api::Api(const std::filesystem::path& file)
    : library_(load_runtime(file)),
      folder_(file.empty() ? program_folder() : std::filesystem::absolute(file).parent_path()) {
  const OrtApiBase* const base = library_.function<decltype(OrtGetApiBase)>("OrtGetApiBase")();
  version_ = base->GetVersionString();
  functions_ = base->GetApi(kApiVersion);
  if (functions_ == nullptr) throw Error(how_to_install_runtime(), "its version, {}, is too old", version_);
}

void Api::check(OrtStatus* status) const {
  if (status == nullptr) return;
  const Owned<OrtStatus> failure(status, functions_->ReleaseStatus);
  throw Error("{}", without_control_codes(trimmed(on_one_line(functions_->GetErrorMessage(status)))));
}

}  // namespace tokin::nn::onnxruntime
