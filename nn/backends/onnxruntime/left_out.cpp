// Replaces this folder's other sources in a build that has no header of ONNX Runtime's; see header.cmake.

#include "io/error.h"
#include "nn/backends/onnxruntime/evaluator.h"

namespace tokin::nn::onnxruntime {
namespace {

[[noreturn]] SharedLibrary refuse_for_lack_of_header() {
  throw Error(
      Remedy{"Install ONNX Runtime's header (libonnxruntime-dev), or go online so that CMake can download it. "
             "Then run 'cmake --preset release -DTOKIN_ONNXRUNTIME=ON' and build again, or repeat pip install."},
      "this Tokin was built without that back end");
}

}  // namespace

Api::Api(const std::filesystem::path& /*file*/) : library_(refuse_for_lack_of_header()) {}

// Nothing can call these two, since no Api can be made.
std::vector<std::string_view> providers_to_try(const Api& /*api*/) { refuse_for_lack_of_header(); }

std::unique_ptr<Evaluator> make_evaluator(const Api& /*api*/, const std::filesystem::path& /*model*/,
                                          const Settings& /*settings*/, const Placement& /*placement*/) {
  refuse_for_lack_of_header();
}

}  // namespace tokin::nn::onnxruntime
