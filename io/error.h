#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace tokin {

// A failure to show to the user. Each layer that knows more (the line, the file) catches it and says so in front.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

}  // namespace tokin
