#pragma once

#include <spdlog/spdlog.h>

#include "io/message.h"

namespace tokin::cli {

// Writes it to standard error at its own level, with the remedy on a second line.
inline void log_message(const Message& message) {
  const auto level = message.level == Level::kError     ? spdlog::level::err
                     : message.level == Level::kWarning ? spdlog::level::warn
                                                        : spdlog::level::info;
  spdlog::log(level, "{}{}{}", message.text, message.remedy.empty() ? "" : "\n", message.remedy);
}

}  // namespace tokin::cli
