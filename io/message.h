#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "io/error.h"

namespace tokin {

enum class Level : std::uint8_t { kInfo, kWarning, kError };

// Something to tell the user. The text is only ever shown: code goes by the level.
struct Message {
  Level level = Level::kInfo;
  std::string text;
  // What the user can do about it, in whole sentences. May be empty.
  std::string remedy{};
};

using Notify = std::function<void(const Message&)>;

// A failure as a message, with its remedy if it has one.
inline Message message_of(const std::exception& failure, Level level = Level::kError) {
  const auto* const error = dynamic_cast<const Error*>(&failure);
  return {level, failure.what(), error == nullptr ? "" : error->remedy()};
}

}  // namespace tokin
