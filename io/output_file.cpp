#include "io/output_file.h"

#include <fcntl.h>

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <cerrno>
#include <random>

#include "io/error.h"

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

OutputFile::OutputFile(const std::filesystem::path& path) : name_(path_text(path)) {
  std::error_code error;
  if (std::filesystem::exists(path, error) && !std::filesystem::is_regular_file(path, error)) {
    throw Error("cannot write {}: it is not an ordinary file", name_);
  }
  path_ = std::filesystem::weakly_canonical(path, error);  // A link stays a link.
  if (error) throw Error("cannot write {}: {}", name_, error.message());
  // Hidden, so that it is not read as part of its folder.
  temporary_ = path_.parent_path() / fmt::format(".tokin-{:08x}.part", std::random_device()());
  if (is_compressed(name_)) compressor_.emplace(name_, file_);
  file_.open(temporary_, std::ios::binary);
  check();
}

OutputFile::~OutputFile() {
  compressor_.reset();
  file_.close();
  std::error_code ignored;
  std::filesystem::remove(temporary_, ignored);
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
  if (compressor_) compressor_->finish();
  file_.close();
  check();
  // Otherwise a power cut could leave the new name without its bytes.
  std::error_code error = flush_to_disk(temporary_);
  if (!error) std::filesystem::rename(temporary_, path_, error);
  if (error) throw Error("cannot write {}: {}", name_, error.message());
}

void OutputFile::check() const {
  if (!file_) throw Error("cannot write {}: {}", name_, std::generic_category().message(errno));
}

}  // namespace tokin
