#include "player/log_file.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>

#include "io/error.h"
#include "io/text.h"

namespace tokin::player {

void LogFile::open(const std::string& name) try {
  const std::scoped_lock lock(mutex_);
  if (name == name_) return;
  name_ = name;
  logger_.reset();
  if (name.empty()) return;
  logger_ = std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::basic_file_sink_st>(name));
  logger_->set_pattern("%Y-%m-%d %H:%M:%S.%e %v");
  logger_->flush_on(spdlog::level::info);
  // A full disk must not stop the game, nor fill a standard error that nobody reads.
  logger_->set_error_handler([](const std::string& /*cause*/) {});
} catch (const spdlog::spdlog_ex& error) {
  throw Error("cannot open the log: {}", error.what());
}

void LogFile::write(char direction, std::string_view line) {
  const std::scoped_lock lock(mutex_);
  if (logger_) logger_->info("{} {}", direction, without_control_codes(line));
}

}  // namespace tokin::player
