#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "csa/listener.h"

namespace tokin::csa {

using Time = std::chrono::steady_clock;

inline std::int64_t milliseconds_since(Time::time_point start) {
  return std::chrono::ceil<std::chrono::milliseconds>(Time::now() - start).count();
}

// Lines over TCP, for one thread. Its functions throw Error when the connection has failed.
class Connection {
 public:
  static constexpr std::size_t kMaxLineBytes = 64 << 10;

  // An empty line is sent whenever nothing else has been for `keep_alive`. The server answers it with another.
  // Gives up connecting when the listener says to stop.
  Connection(const std::string& host, int port, std::chrono::seconds keep_alive, const Listener& listener);
  ~Connection();

  void send(const std::string& line);
  // The next line that is not blank, trimmed. Empty after about `patience`, or at once after wake().
  std::optional<std::string> receive(std::chrono::milliseconds patience);
  // May be called from any thread.
  void wake();

  // Warns of a line that has no meaning where it came, unless there have been many.
  void pass_over(std::string_view line);

  // How long the server has sent nothing, not even an empty line.
  Time::duration silence() const { return Time::now() - last_heard_; }
  // To be called between receives while a line is overdue. Sends an empty line, and throws if no answer follows.
  void check_server_is_alive();

 private:
  struct Socket;

  std::unique_ptr<Socket> socket_;
  std::chrono::seconds keep_alive_;
  const Listener& listener_;
  Time::time_point last_sent_ = Time::now();
  Time::time_point last_heard_ = Time::now();
  Time::time_point next_probe_ = Time::now();
  // Set while the empty line of check_server_is_alive() is unanswered.
  std::optional<Time::time_point> probed_at_;
  int stray_lines_ = 0;
};

}  // namespace tokin::csa
