#pragma once

#include <filesystem>
#include <memory>

namespace boost::interprocess {
class file_lock;
}

namespace tokin {

// Keeps other processes out for as long as it lasts. The system frees it if the process is killed; otherwise its file
// is removed too.
class FileLock {
 public:
  // Null if another process holds it. Throws Error if the file cannot be made.
  static std::unique_ptr<FileLock> try_take(const std::filesystem::path& path);
  // Whether another process holds it. Never ask about a lock of this process: under POSIX that would release it.
  static bool is_held(const std::filesystem::path& path);
  ~FileLock();

 private:
  FileLock(std::filesystem::path path, boost::interprocess::file_lock lock);

  std::filesystem::path path_;
  std::unique_ptr<boost::interprocess::file_lock> lock_;
};

}  // namespace tokin
