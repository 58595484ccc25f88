#include "io/program.h"

// Debian's static Boost.Filesystem cannot go into the Python module.
#define BOOST_DLL_USE_STD_FS
#include <boost/dll/runtime_symbol_info.hpp>

namespace tokin {

std::filesystem::path program_folder() { return boost::dll::program_location().parent_path(); }

std::filesystem::path shipped_file(const std::filesystem::path& relative_path) {
  return (program_folder() / relative_path).make_preferred();
}

}  // namespace tokin
