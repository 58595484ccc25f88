#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>
#include <system_error>

#include "io/archive.h"
#include "io/part_file.h"

namespace tokin {

// Returns once what was written to a closed file is on the disk.
std::error_code flush_to_disk(const std::filesystem::path& path);

// Throws Error if no file can be made in the folder. For a command that works long before it writes.
void require_writable_folder(const std::filesystem::path& folder);

// A file that appears whole or not at all: it has a temporary name until commit(). It is compressed if its name ends
// in .xz, .zst or .gz. A file that it replaces passes on its permissions. One that is read-only is refused, and so is
// one whose NAME.lock another process holds.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  const std::filesystem::path& temporary_path() const { return part_.path(); }

  void write(std::string_view bytes);
  // Completes the temporary file, so that only the renaming is left to fail. Committing does this if need be.
  void finish();
  // Replaces any file of that name.
  void commit();
  // Returns false, and drops what was written, if the name is taken: even by another process at the same moment.
  [[nodiscard]] bool commit_if_new();

 private:
  std::filesystem::path replaceable(const std::filesystem::path& path) const;
  void check() const;
  void check(std::error_code error) const;

  std::string name_;
  std::filesystem::path path_;
  PartFile part_;
  std::ofstream file_;
  std::optional<Compressor> compressor_;
};

}  // namespace tokin
