#pragma once

#include <filesystem>
#include <system_error>

namespace tokin {

// The hidden file in which an output grows. It is locked for as long as it lasts, which tells it from one that a killed
// process left.
class PartFile {
 public:
  // Makes it beside the target; if the target exists, only its owner can read it. The first in each folder also removes
  // the abandoned ones there. A failure to make it shows when the caller opens path().
  explicit PartFile(const std::filesystem::path& target);
  PartFile(const PartFile&) = delete;
  PartFile& operator=(const PartFile&) = delete;
  ~PartFile();

  const std::filesystem::path& path() const { return path_; }
  // Gives it the target's name, and its permissions if it exists.
  std::error_code replace(const std::filesystem::path& target);
  // As replace(), but fails with errc::file_exists if the name is taken. Of several processes, only one succeeds.
  std::error_code rename_if_new(const std::filesystem::path& target);

 private:
  std::filesystem::path path_;
  // The descriptor that holds the lock, or -1.
  int lock_ = -1;
};

}  // namespace tokin
