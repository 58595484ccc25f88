#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace tokin {

// What the user can do about a failure, in whole sentences.
struct Remedy {
  std::string text;
};

// A failure to show to the user. Each layer that knows more (the line, the file) catches it and says so in front.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}

  template <class... Args>
  explicit Error(Remedy remedy, fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)), remedy_(std::move(remedy.text)) {}

  // Empty if there is none.
  const std::string& remedy() const { return remedy_; }

 private:
  std::string remedy_;
};

}  // namespace tokin
