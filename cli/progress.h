#pragma once

#include <fmt/core.h>

#include <chrono>
#include <string>
#include <string_view>
#include <utility>

namespace tokin::cli {

// A progress bar on standard error, with the time left. Where that is no terminal it is one plain line every half
// minute. The bar is erased at the end. For one thread.
class Progress {
 public:
  explicit Progress(std::string label);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { clear(); }

  // `fraction` runs from 0 to 1. Cheap enough to call for every position: the text is formatted only when it is shown.
  template <class... Args>
  void update(double fraction, fmt::format_string<Args...> detail, Args&&... args) {
    if (Clock::now() >= next_show_) show(fraction, fmt::format(detail, std::forward<Args>(args)...));
  }

  // Erases the bar until the next update, to make room for other output.
  void clear();

  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::duration interval() const;
  void show(double fraction, std::string_view detail);

  std::string label_;
  bool is_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_show_;
  std::size_t shown_width_ = 0;
};

}  // namespace tokin::cli
