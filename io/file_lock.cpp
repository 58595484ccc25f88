#include "io/file_lock.h"

#include <boost/interprocess/sync/file_lock.hpp>
#include <cerrno>

#include "io/error.h"
#include "io/files.h"

namespace tokin {

std::unique_ptr<FileLock> FileLock::try_take(const std::filesystem::path& path) {
  const auto failure = [&](std::string_view cause) { return Error("cannot write {}: {}", path_text(path), cause); };
  if (!std::ofstream(path, std::ios::app)) throw failure(std::generic_category().message(errno));
  try {
    boost::interprocess::file_lock lock(path.string().c_str());
    // The last holder may have removed the file since it was opened here, and a lock on that keeps nobody out.
    if (!lock.try_lock() || !std::filesystem::exists(path)) return nullptr;
    return std::unique_ptr<FileLock>(new FileLock(path, std::move(lock)));
  } catch (const boost::interprocess::interprocess_exception& error) {
    throw failure(error.what());
  }
}

bool FileLock::is_held(const std::filesystem::path& path) {
  try {
    return !boost::interprocess::file_lock(path.string().c_str()).try_lock_sharable();
  } catch (const boost::interprocess::interprocess_exception&) {
    return false;  // There is no such file.
  }
}

FileLock::FileLock(std::filesystem::path path, boost::interprocess::file_lock lock)
    : path_(std::move(path)), lock_(std::make_unique<boost::interprocess::file_lock>(std::move(lock))) {}

FileLock::~FileLock() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace tokin
