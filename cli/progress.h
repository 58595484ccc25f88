#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

#include "io/stopwatch.h"

namespace tokin::cli {

// A progress bar on standard error, with the time left. Where that is no terminal it is one plain line every half
// minute. The bar is erased at the end. For one thread.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  // `fraction` runs from 0 to 1. Cheap enough to call for every position: the text is formatted only when it is shown.
  template <class... Args>
  void update(double fraction, fmt::format_string<Args...> detail, Args&&... args) {
    if (seconds() >= next_show_) show(fraction, fmt::format(detail, std::forward<Args>(args)...));
  }

  // Erases the bar until the next update, to make room for other output.
  void clear();

  double seconds() const { return stopwatch_.seconds(); }

 private:
  double seconds_between_shows() const { return is_terminal_ ? 0.2 : 30; }
  void show(double fraction, std::string_view detail);

  std::string label_;
  bool is_terminal_;
  Stopwatch stopwatch_;
  double next_show_ = seconds_between_shows();
  std::size_t shown_width_ = 0;
};

}  // namespace tokin::cli
