#include "engine/formats/output_file.h"

#include <cerrno>
#include <random>

#include "engine/error.h"

namespace tokin {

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
  std::error_code error;
  std::filesystem::rename(temporary_, path_, error);
  if (error) throw Error("cannot write {}: {}", name_, error.message());
}

void OutputFile::check() const {
  if (!file_) throw Error("cannot write {}: {}", name_, std::generic_category().message(errno));
}

}  // namespace tokin
