#include "cli/progress.h"

#include <spdlog/details/os.h>

#include <algorithm>
#include <cstdio>

namespace tokin::cli {
namespace {

constexpr int kBarWidth = 16;
// A line that wraps cannot be written over.
constexpr std::size_t kMaxProgressWidth = 79;

std::string time_left(double elapsed, double fraction) {
  if (fraction < 1e-6) return "";
  const auto seconds = static_cast<long long>(elapsed * (1 - fraction) / fraction);
  return fmt::format(" {}:{:02}:{:02} left", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), is_terminal_(spdlog::details::os::in_terminal(stderr)) {}

void ProgressBar::show(double fraction, std::string_view detail) {
  next_show_ = seconds() + seconds_between_shows();
  fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;
  const std::string figures = fmt::format("{:3.0f}%{}  {}", 100 * fraction, time_left(seconds(), fraction), detail);
  std::string line;
  if (is_terminal_) {
    const std::string done(static_cast<std::size_t>(fraction * kBarWidth), '#');
    line = fmt::format("{} [{:<{}}] {}", label_, done, kBarWidth, figures).substr(0, kMaxProgressWidth);
    shown_width_ = std::max(shown_width_, line.size());
    line = fmt::format("\r{:<{}}", line, shown_width_);
  } else {
    line = fmt::format("{} {}\n", label_, figures);
  }
  std::fputs(line.c_str(), stderr);
}

void ProgressBar::clear() {
  if (shown_width_ > 0) std::fputs(fmt::format("\r{:{}}\r", "", shown_width_).c_str(), stderr);
  shown_width_ = 0;
}

}  // namespace tokin::cli
