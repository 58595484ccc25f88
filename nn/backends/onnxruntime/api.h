#pragma once

#include <filesystem>

#include "io/shared_library.h"

// Declared here so that the factory also compiles in a build without ONNX Runtime's header.
struct OrtApi;
struct OrtStatus;

namespace tokin::nn::onnxruntime {

// ONNX Runtime's library, loaded at run time, and its table of functions.
class Api {
 public:
  // With an empty path it takes the library beside the program, or else the system's. Throws Error.
  explicit Api(const std::filesystem::path& file);

  // Call only the functions that version 1.14 has: an older library's table ends before the header's does.
  const OrtApi* operator->() const { return functions_; }

  const SharedLibrary& library() const { return library_; }
  // That of the file which was named, or else the program's.
  const std::filesystem::path& folder() const { return folder_; }
  const char* version() const { return version_; }

  // Takes what a function returned. If that is a failure, frees it and throws Error with its message.
  void check(OrtStatus* status) const;

 private:
  SharedLibrary library_;
  std::filesystem::path folder_;
  const char* version_ = nullptr;
  const OrtApi* functions_ = nullptr;
};

}  // namespace tokin::nn::onnxruntime
