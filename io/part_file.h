#pragma once

#include <filesystem>
#include <system_error>

namespace tokin {

// The hidden file in which an output grows. It is locked for as long as it lasts, which tells it from one that a killed
// process left.
class PartFile {
 public:
  // Makes it beside the target, no more open to others than that is, and removes the abandoned ones there. If it cannot
  // be made, opening it fails too.
  explicit PartFile(const std::filesystem::path& target);
  PartFile(const PartFile&) = delete;
  PartFile& operator=(const PartFile&) = delete;
  ~PartFile();

  const std::filesystem::path& path() const { return path_; }
  // Gives it the target's name, and its permissions if it exists.
  std::error_code replace(const std::filesystem::path& target);

 private:
  std::filesystem::path path_;
  // The descriptor that holds the lock, or -1.
  int lock_ = -1;
};

}  // namespace tokin
