#include "nn/backends/onnxruntime/api.h"

#include "io/error.h"
#include "io/program.h"
#include "io/text.h"

namespace tokin::nn::onnxruntime {
namespace {

#if defined(_WIN32)
constexpr const char* kLibraryName = "onnxruntime.dll";
#elif defined(__APPLE__)
constexpr const char* kLibraryName = "libonnxruntime.dylib";
#else
constexpr const char* kLibraryName = "libonnxruntime.so.1";
#endif

// That of ONNX Runtime 1.14.
constexpr std::uint32_t kApiVersion = 14;

struct ApiBase {
  void* const* (*table_of)(std::uint32_t version);
  const char* (*version)();
};

SharedLibrary load_runtime(const std::filesystem::path& file) try {
  if (!file.empty()) return SharedLibrary(std::filesystem::absolute(file));
  const std::filesystem::path beside = shipped_file(kLibraryName);
  return SharedLibrary(std::filesystem::exists(beside) ? beside : kLibraryName);
} catch (const Error& error) {
  throw Error(
      "its library cannot be loaded ({}); take ONNX Runtime from onnxruntime.ai and put {} beside Tokin or name it in "
      "DNN_Runtime_File (--runtime-file), or install conda-forge's onnxruntime-cpp and add its lib to LD_LIBRARY_PATH",
      error.what(), kLibraryName);
}

}  // namespace

Api::Api(const std::filesystem::path& file) : library_(load_runtime(file)) {
  const ApiBase* base = library_.function<const ApiBase*()>("OrtGetApiBase")();
  version_ = base->version();
  table_ = base->table_of(kApiVersion);
  if (table_ == nullptr) throw Error("ONNX Runtime {} is too old; Tokin needs 1.{}", version_, kApiVersion);
}

void Api::check(Status status) const {
  constexpr int kGetErrorMessage = 2;
  if (status == nullptr) return;
  const Object owned = own(Kind::kStatus, status);
  const char* const message = reinterpret_cast<const char* (*)(Status)>(table_[kGetErrorMessage])(status);
  throw Error("{}", without_control_codes(trimmed(on_one_line(message))));
}

}  // namespace tokin::nn::onnxruntime
