// Replaces the back end in a build that has no headers of NVIDIA's; see headers.cmake.

#include "io/error.h"
#include "nn/backends/cudnn/backend.h"

namespace tokin::nn::cudnn {
namespace {

[[noreturn]] void refuse_for_lack_of_headers() {
  throw Error(Remedy{"Take the download, or build again with -DTOKIN_CUDA=ON -DTOKIN_CUDNN=ON."},
              "Tokin was built without cuDNN");
}

}  // namespace

std::unique_ptr<Evaluator> make_evaluator(const Network& /*network*/, const Settings& /*settings*/,
                                          const cuda::Gpu& /*gpu*/) {
  refuse_for_lack_of_headers();
}

std::string version() { refuse_for_lack_of_headers(); }

double matrix_ceiling(const std::string& /*precision_name*/, const cuda::Gpu& /*gpu*/, double /*seconds*/) {
  refuse_for_lack_of_headers();
}

}  // namespace tokin::nn::cudnn
