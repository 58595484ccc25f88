#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>
#include <system_error>

#include "io/archive.h"

namespace tokin {

// Returns once what was written to a closed file is on the disk.
std::error_code flush_to_disk(const std::filesystem::path& path);

// A file that appears whole or not at all: it has a temporary name until commit(). It is compressed if its name ends
// in .xz, .zst or .gz.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  // Replaces any file of that name.
  void commit();

 private:
  void check() const;

  std::string name_;
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  std::ofstream file_;
  std::optional<Compressor> compressor_;
};

}  // namespace tokin
