#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace spdlog {
class logger;
}

namespace tokin::player {

// Log_File: each line that a protocol hears or says, with the time. For any thread.
class LogFile {
 public:
  // Appends to that file from now on; to none if the name is empty. Throws Error, once for each name.
  void open(const std::string& name);

  void heard(std::string_view line) { write('>', line); }
  void said(std::string_view line) { write('<', line); }

 private:
  void write(char direction, std::string_view line);

  std::mutex mutex_;
  std::string name_;
  std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace tokin::player
