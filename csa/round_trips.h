#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <functional>

namespace tokin::csa {

// The latest times from sending a line to hearing the server's reply, in milliseconds. The server's clock runs that
// much longer for each move than ours.
class RoundTrips {
 public:
  void add(std::int64_t milliseconds) {
    times_.push_back(std::min(milliseconds, kLongest));
    if (times_.size() > kRemembered) times_.pop_front();
  }

  // The time to leave unused in a move. It follows the second longest round trip, since a single late reply says
  // nothing about the next, and adds half for variation.
  int margin() const {
    if (times_.empty()) return 0;
    std::deque<std::int64_t> longest_first = times_;
    std::ranges::sort(longest_first, std::greater());
    return static_cast<int>(longest_first[times_.size() == 1 ? 0 : 1] * 3 / 2);
  }

 private:
  static constexpr std::size_t kRemembered = 8;
  static constexpr std::int64_t kLongest = 60'000;

  std::deque<std::int64_t> times_;
};

}  // namespace tokin::csa
