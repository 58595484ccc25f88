#include "io/output_file.h"

#include <fcntl.h>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <cerrno>

#include "io/error.h"
#include "io/file_lock.h"

namespace tokin {

std::error_code flush_to_disk(const std::filesystem::path& path) {
#ifdef _WIN32
  const int file = _wopen(path.c_str(), _O_WRONLY);
  const bool has_failed = file < 0 || _commit(file) != 0;
#else
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  // EINVAL comes from a file system that has no such thing.
  const bool has_failed = file < 0 || (fsync(file) != 0 && errno != EINVAL);
#endif
  const std::error_code error(has_failed ? errno : 0, std::generic_category());
  if (file >= 0) close(file);
  return error;
}

void require_writable_folder(const std::filesystem::path& folder) {
  const PartFile trial(folder / "trial");
  if (!std::ofstream(trial.path())) {
    throw Error("cannot write to the folder {}: {}", path_text(folder), std::generic_category().message(errno));
  }
}

OutputFile::OutputFile(const std::filesystem::path& path)
    : name_(path_text(path)), path_(replaceable(path)), part_(path_) {
  if (is_compressed(name_)) compressor_.emplace(name_, file_);
  file_.open(part_.path(), std::ios::binary);
  check();
}

// Returns the path with its links followed, so that a link stays a link.
std::filesystem::path OutputFile::replaceable(const std::filesystem::path& path) const {
  using std::filesystem::perms;
  const auto refusal = [this](std::string_view cause) { return Error("cannot write {}: {}", name_, cause); };
  std::error_code error;
  if (const auto status = std::filesystem::status(path, error); std::filesystem::exists(status)) {
    if (!std::filesystem::is_regular_file(status)) throw refusal("it is not an ordinary file");
    // The permissions are read directly, since renaming ignores them and an administrator can open any file.
    constexpr perms kWrite = perms::owner_write | perms::group_write | perms::others_write;
    if ((status.permissions() & kWrite) == perms::none) throw refusal("it is read-only");
    if (!std::ofstream(path, std::ios::app)) throw refusal(std::generic_category().message(errno));
  }
  std::filesystem::path target = std::filesystem::weakly_canonical(path, error);
  if (error) throw refusal(error.message());
  for (std::filesystem::path lock : {path, target}) {
    if (FileLock::is_held(lock += ".lock")) throw refusal("a running job is writing it");
  }
  return target;
}

void OutputFile::write(std::string_view bytes) {
  if (compressor_) {
    compressor_->write(bytes);
  } else {
    file_ << bytes;
  }
  check();
}

void OutputFile::commit() {
  finish();
  // Asked again, as a job may have locked the file since this one was opened.
  check(part_.replace(replaceable(path_)));
}

bool OutputFile::commit_if_new() {
  finish();
  const std::error_code error = part_.rename_if_new(path_);
  if (error == std::errc::file_exists) return false;
  check(error);
  return true;
}

void OutputFile::finish() {
  if (!file_.is_open()) return check();
  if (compressor_) compressor_->finish();
  file_.close();
  check();
  // Otherwise a power cut could leave the new name without its bytes.
  check(flush_to_disk(part_.path()));
}

void OutputFile::check(std::error_code error) const {
  if (error) throw Error("cannot write {}: {}", name_, error.message());
}

void OutputFile::check() const {
  if (!file_) throw Error("cannot write {}: {}", name_, std::generic_category().message(errno));
}

}  // namespace tokin
