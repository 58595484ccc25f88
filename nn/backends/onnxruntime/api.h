#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "io/shared_library.h"

// The part of ONNX Runtime's C interface that Tokin uses, so that a build needs none of its files. That interface is a
// table of functions which only ever grows at its end.
namespace tokin::nn::onnxruntime {

// Null for success.
using Status = void*;
using Handle = void*;

// A function's place in the table, and its parameters.
template <class... Parameters>
struct Function {
  int index;
};

using Texts = const char* const*;
constexpr Function<int, const char*, Handle*> kCreateEnv{3};
constexpr Function<Handle> kDisableTelemetryEvents{6};
constexpr Function<Handle, const std::filesystem::path::value_type*, Handle, Handle*> kCreateSession{7};
constexpr Function<Handle, Handle, Texts, const Handle*, std::size_t, Texts, std::size_t, Handle*> kRun{9};
constexpr Function<Handle*> kCreateSessionOptions{10};
constexpr Function<Handle> kDisableMemPattern{17};
constexpr Function<Handle, int> kSetIntraOpNumThreads{24};
constexpr Function<Handle, std::size_t*> kSessionGetInputCount{30};
constexpr Function<Handle, std::size_t, Handle*> kSessionGetInputTypeInfo{33};
constexpr Function<Handle, std::size_t, Handle, char**> kSessionGetInputName{36};
constexpr Function<Handle, void*, std::size_t, const std::int64_t*, std::size_t, int, Handle*>
    kCreateTensorWithDataAsOrtValue{49};
constexpr Function<Handle, void**> kGetTensorMutableData{51};
constexpr Function<Handle, Handle*> kCastTypeInfoToTensorInfo{55};
constexpr Function<Handle, int*> kGetTensorElementType{60};
constexpr Function<Handle, std::int64_t*, std::size_t> kGetDimensions{62};
constexpr Function<Handle, std::size_t*> kGetTensorShapeElementCount{64};
constexpr Function<Handle, Handle*> kGetTensorTypeAndShape{65};
constexpr Function<int, int, Handle*> kCreateCpuMemoryInfo{69};
constexpr Function<Handle, void*> kAllocatorFree{76};
constexpr Function<Handle*> kGetAllocatorWithDefaultOptions{78};
constexpr Function<char***, int*> kGetAvailableProviders{125};
constexpr Function<char**, int> kReleaseAvailableProviders{126};
constexpr Function<Handle, const char*, Texts, Texts, std::size_t> kSessionOptionsAppendExecutionProvider{216};

// By the place of the function that releases one.
enum class Kind : std::uint8_t {
  kEnv = 92,
  kStatus = 93,
  kMemoryInfo = 94,
  kSession = 95,
  kValue = 96,
  kTypeInfo = 98,
  kTensorTypeAndShapeInfo = 99,
  kSessionOptions = 100,
};
using Object = std::unique_ptr<void, void (*)(Handle)>;

constexpr int kFloatElements = 1;

class Api {
 public:
  // Without a file, it takes the library beside the program or the system's. Throws Error.
  explicit Api(const std::filesystem::path& file);

  const SharedLibrary& library() const { return library_; }
  const char* version() const { return version_; }

  // Throws Error with the status's message, unless it is success.
  void check(Status status) const;

  template <class... Parameters>
  void call(Function<Parameters...> function, std::type_identity_t<Parameters>... arguments) const {
    check(reinterpret_cast<Status (*)(Parameters...)>(table_[function.index])(arguments...));
  }

  Object own(Kind kind, Handle handle) const {
    return {handle, reinterpret_cast<void (*)(Handle)>(table_[static_cast<int>(kind)])};
  }

  // For a function whose last parameter receives a new object.
  template <class... Parameters, class... Arguments>
  Object make(Kind kind, Function<Parameters...> function, Arguments... arguments) const {
    Handle handle = nullptr;
    call(function, arguments..., &handle);
    return own(kind, handle);
  }

 private:
  SharedLibrary library_;
  const char* version_;
  void* const* table_;
};

}  // namespace tokin::nn::onnxruntime
