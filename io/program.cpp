#include "io/program.h"

// Debian's static Boost.Filesystem cannot go into the Python module.
#define BOOST_DLL_USE_STD_FS
#include <boost/dll/runtime_symbol_info.hpp>
#include <mutex>

namespace tokin {
namespace {

std::mutex packages_mutex;
std::filesystem::path told_packages_folder;

}  // namespace

std::filesystem::path program_folder() { return boost::dll::program_location().parent_path(); }

std::filesystem::path packages_folder() {
  const std::scoped_lock lock(packages_mutex);
  return told_packages_folder.empty() ? program_folder() : told_packages_folder;
}

void set_packages_folder(const std::filesystem::path& folder) {
  const std::scoped_lock lock(packages_mutex);
  told_packages_folder = folder;
}

std::filesystem::path shipped_file(const std::filesystem::path& relative_path) {
  return (program_folder() / relative_path).make_preferred();
}

}  // namespace tokin
