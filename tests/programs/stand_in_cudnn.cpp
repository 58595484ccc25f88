// Stands in for each of the files of cuDNN and cuBLAS, beside stand_in_driver.cpp. It has one engine for every graph,
// and computes nothing.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#ifdef _WIN32
#define TOKIN_FUNCTION extern "C" __declspec(dllexport)
#else
#define TOKIN_FUNCTION extern "C" __attribute__((visibility("default")))
#endif
// Callers pass more arguments, which do no harm.
#define TOKIN_SUCCEEDS(name) \
  TOKIN_FUNCTION int name() { return 0; }
#define TOKIN_CREATES(name) \
  TOKIN_FUNCTION int name(void** handle) { return (*handle = std::malloc(1)) == nullptr; }
#define TOKIN_DESTROYS(name) \
  TOKIN_FUNCTION int name(void* handle) { return std::free(handle), 0; }

// NOLINTBEGIN(readability-identifier-naming)
TOKIN_FUNCTION std::size_t cudnnGetVersion() { return 99'900; }
TOKIN_FUNCTION std::size_t cudnnGetCudartVersion() { return 12'090; }
TOKIN_FUNCTION const char* cudnnGetErrorString() { return "stand-in"; }
TOKIN_FUNCTION const char* cublasGetStatusString() { return "stand-in"; }

TOKIN_CREATES(cudnnCreate)
TOKIN_CREATES(cublasCreate_v2)
TOKIN_CREATES(cublasLtCreate)
TOKIN_CREATES(cublasLtMatrixLayoutCreate)
TOKIN_CREATES(cublasLtMatmulDescCreate)
TOKIN_FUNCTION int cudnnBackendCreateDescriptor(int /*type*/, void** handle) { return cudnnCreate(handle); }

TOKIN_DESTROYS(cudnnDestroy)
TOKIN_DESTROYS(cudnnBackendDestroyDescriptor)
TOKIN_DESTROYS(cublasDestroy_v2)
TOKIN_DESTROYS(cublasLtDestroy)
TOKIN_DESTROYS(cublasLtMatrixLayoutDestroy)
TOKIN_DESTROYS(cublasLtMatmulDescDestroy)

TOKIN_SUCCEEDS(cudnnSetStream)
TOKIN_SUCCEEDS(cudnnBackendSetAttribute)
TOKIN_SUCCEEDS(cudnnBackendFinalize)
TOKIN_SUCCEEDS(cudnnBackendExecute)
TOKIN_SUCCEEDS(cublasSetMathMode)
TOKIN_SUCCEEDS(cublasSetStream_v2)
TOKIN_SUCCEEDS(cublasSetWorkspace_v2)
TOKIN_SUCCEEDS(cublasGemmEx)
TOKIN_SUCCEEDS(cublasLtMatmulDescSetAttribute)
TOKIN_SUCCEEDS(cublasLtMatmul)

// Each attribute has one value, which is what the caller's room held: 0, or a descriptor of its own. As a numerical
// note, 0 says that the engine uses Tensor Cores. Only behaviour notes are absent.
TOKIN_FUNCTION int cudnnBackendGetAttribute(void* /*descriptor*/, int name, int /*type*/, std::int64_t /*room*/,
                                            std::int64_t* count) {
  constexpr int kBehaviourNote = 1305;
  *count = name == kBehaviourNote ? 0 : 1;
  return 0;
}
// NOLINTEND(readability-identifier-naming)
