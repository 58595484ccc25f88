#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cudnn.h>

#include <memory>
#include <string_view>

// Calls a function of cuDNN or cuBLAS, and throws Error, naming it, unless it succeeded.
#define TOKIN_LIBRARY(name, ...) ::tokin::nn::cudnn::check(::tokin::nn::cudnn::libraries().name(__VA_ARGS__), #name)

// The functions of cuDNN and cuBLAS that Tokin uses, found at run time.
namespace tokin::nn::cudnn {

// Each with its library.
#define TOKIN_LIBRARY_FUNCTIONS(X)             \
  X(cudnn, cudnnGetVersion)                    \
  X(cudnn, cudnnGetErrorString)                \
  X(cudnn, cudnnCreate)                        \
  X(cudnn, cudnnDestroy)                       \
  X(cudnn, cudnnSetStream)                     \
  X(cudnn, cudnnBackendCreateDescriptor)       \
  X(cudnn, cudnnBackendDestroyDescriptor)      \
  X(cudnn, cudnnBackendSetAttribute)           \
  X(cudnn, cudnnBackendGetAttribute)           \
  X(cudnn, cudnnBackendFinalize)               \
  X(cudnn, cudnnBackendExecute)                \
  X(cublas, cublasGetStatusString)             \
  X(cublas, cublasCreate_v2)                   \
  X(cublas, cublasDestroy_v2)                  \
  X(cublas, cublasSetMathMode)                 \
  X(cublas, cublasSetStream_v2)                \
  X(cublas, cublasSetWorkspace_v2)             \
  X(cublas_lt, cublasLtCreate)                 \
  X(cublas_lt, cublasLtDestroy)                \
  X(cublas_lt, cublasLtMatrixLayoutCreate)     \
  X(cublas_lt, cublasLtMatrixLayoutDestroy)    \
  X(cublas_lt, cublasLtMatmulDescCreate)       \
  X(cublas_lt, cublasLtMatmulDescDestroy)      \
  X(cublas_lt, cublasLtMatmulDescSetAttribute) \
  X(cublas_lt, cublasLtMatmul)

// The header overloads cublasGemmEx, so decltype cannot name it.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int, const void*,
                              const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*,
                              cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
static_assert(requires { static_cast<GemmEx*>(::cublasGemmEx); });

struct Libraries {
#define TOKIN_DECLARE(library, name) decltype(::name)* name;  // NOLINT(bugprone-macro-parentheses)
  TOKIN_LIBRARY_FUNCTIONS(TOKIN_DECLARE)
#undef TOKIN_DECLARE
  GemmEx* cublasGemmEx;
  // The CUDA that they were built for, as cuda::driver_version() counts.
  int cuda_version;
};

// Throws Error, with the file and where to get it, if one cannot be loaded.
const Libraries& libraries();

void check(cudnnStatus_t status, std::string_view call);
void check(cublasStatus_t status, std::string_view call);

void report_failed_release(int status) noexcept;

template <auto kRelease>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    if (const int status = (libraries().*kRelease)(handle); status != 0) report_failed_release(status);
  }
};

template <class Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

// Calls `create` with the handle's address and then the arguments.
template <class Handle, auto kRelease, class Create, class... Arguments>
Owned<Handle, kRelease> make_owned(std::string_view name, Create create, Arguments... arguments) {
  Handle handle = nullptr;
  check(create(&handle, arguments...), name);
  return Owned<Handle, kRelease>(handle);
}

}  // namespace tokin::nn::cudnn
