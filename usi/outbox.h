#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <ostream>
#include <string>
#include <thread>

namespace tokin::usi {

// Writes lines on a thread of its own, so that a GUI which has stopped reading holds nothing else up. If that thread
// cannot start, the sender writes. For any thread.
class Outbox {
 public:
  Outbox(std::ostream& output, std::function<void()> on_unread_output);
  // Waits for the last line. It calls `on_unread_output` after each second in which none could be written.
  ~Outbox();

  void send(std::string line);
  // Whether so many lines are waiting that progress reports should be dropped.
  bool is_backed_up() const;

 private:
  void write_until_closed();

  std::ostream& output_;
  std::function<void()> on_unread_output_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  // A line stays here until it is written.
  std::deque<std::string> lines_;
  bool is_closed_ = false;
  std::thread writer_;
};

}  // namespace tokin::usi
