#include "io/part_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#ifdef _WIN32
#include <io.h>
#else
#include <sys/file.h>
#include <unistd.h>
#endif

#include <cerrno>
#include <mutex>
#include <random>
#include <set>
#include <utility>

#include "io/files.h"

namespace tokin {
namespace {

namespace fs = std::filesystem;

// Hidden, so that it is not read as part of its folder.
std::string part_name(unsigned number) { return fmt::format(".tokin-{:08x}.part", number); }

bool is_part_name(const std::string& name) {
  return name.size() == part_name(0).size() && name.starts_with(".tokin-") && name.ends_with(".part");
}

#ifdef _WIN32
// Windows removes no file that is open.
int create_locked(const fs::path& path, bool /*is_private*/) {
  return _wopen(path.c_str(), _O_WRONLY | _O_CREAT | _O_EXCL | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
}

void remove_unless_locked(const fs::path& path) { _wunlink(path.c_str()); }

// On Windows a file inherits its folder's permissions.
void copy_access(const fs::path& /*source*/, int /*file*/) {}
#else
// Uses flock(), not FileLock's fcntl(): this lock must keep out the process's own threads too, and must stay when the
// stream that writes the file is closed.
int create_locked(const fs::path& path, bool is_private) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666);
  if (file >= 0) flock(file, LOCK_EX);
  return file;
}

void remove_unless_locked(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
  if (file < 0) return;
  if (flock(file, LOCK_SH | LOCK_NB) == 0) unlink(path.c_str());
  close(file);
}

void copy_access(const fs::path& source, int file) {
  struct stat status {};
  if (stat(source.c_str(), &status) != 0) return;
  // Only an administrator can keep the owner. If even the group changes, the new one gets no more than others have.
  const bool keeps_group = fchown(file, status.st_uid, status.st_gid) == 0 || fchown(file, -1, status.st_gid) == 0;
  fchmod(file, status.st_mode & (keeps_group ? 0777 : 0707 | (status.st_mode & 07) << 3));
}
#endif

// Once for each folder: a listing for every file would make the time for many files quadratic.
void remove_abandoned_parts(const fs::path& folder) {
  static std::mutex mutex;
  static std::set<fs::path> cleared_folders;
  if (const std::scoped_lock lock(mutex); !cleared_folders.insert(folder).second) return;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (is_part_name(path_text(entry->path().filename()))) remove_unless_locked(entry->path());
  }
}

}  // namespace

PartFile::PartFile(const fs::path& target) {
  remove_abandoned_parts(target.has_parent_path() ? target.parent_path() : ".");
  std::error_code ignored;
  // Another process can take it for abandoned in the moment before it is locked.
  do {
    if (lock_ >= 0) close(lock_);
    path_ = target.parent_path() / part_name(std::random_device()());
    lock_ = create_locked(path_, fs::exists(target, ignored));
  } while (lock_ >= 0 && !fs::exists(path_, ignored));
}

PartFile::~PartFile() {
  if (lock_ >= 0) close(lock_);
  std::error_code ignored;
  fs::remove(path_, ignored);
}

std::error_code PartFile::replace(const fs::path& target) {
  copy_access(target, lock_);
#ifdef _WIN32
  close(std::exchange(lock_, -1));  // Windows renames no file that is open.
#endif
  std::error_code error;
  fs::rename(path_, target, error);
  return error;
}

std::error_code PartFile::rename_if_new(const fs::path& target) {
  // An empty file reserves the name. A hard link would need none, but FAT has no links.
  const int reservation = create_locked(target, /*is_private=*/false);
  if (reservation < 0) return {errno, std::generic_category()};
  close(reservation);
  const std::error_code error = replace(target);
  std::error_code ignored;
  if (error) fs::remove(target, ignored);
  return error;
}

}  // namespace tokin
