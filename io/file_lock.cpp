#include "io/file_lock.h"

#include <sys/stat.h>

#include <boost/interprocess/sync/file_lock.hpp>
#include <cerrno>
#include <optional>

#include "io/error.h"
#include "io/files.h"

namespace tokin {
namespace {

// Empty if there is no such file.
std::optional<ino_t> inode_of(const std::filesystem::path& path) {
  struct stat status {};
  return stat(path.string().c_str(), &status) == 0 ? std::optional(status.st_ino) : std::nullopt;
}

}  // namespace

std::unique_ptr<FileLock> FileLock::try_take(const std::filesystem::path& path) {
  const auto failure = [&](std::string_view cause) { return Error("cannot write {}: {}", path_text(path), cause); };
  if (!std::ofstream(path, std::ios::app)) throw failure(std::generic_category().message(errno));
  const std::optional<ino_t> inode = inode_of(path);
  if (!inode) return nullptr;
  try {
    boost::interprocess::file_lock lock(path.string().c_str());
    // The last holder may have removed the file since it was opened here, and a third process may have made a new one.
    // A lock on the removed file keeps nobody out.
    if (!lock.try_lock() || inode_of(path) != inode) return nullptr;
    return std::unique_ptr<FileLock>(new FileLock(path, std::move(lock)));
  } catch (const boost::interprocess::interprocess_exception& error) {
    if (error.get_error_code() == boost::interprocess::not_found_error) return nullptr;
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
