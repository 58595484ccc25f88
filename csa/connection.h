#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "io/error.h"

namespace tokin::csa {

// The line to the server has failed, which a new one may cure.
struct ConnectionLost : Error {
  using Error::Error;
};

// Lines over TCP, for one thread.
class Connection {
 public:
  static constexpr std::size_t kMaxLineBytes = 64 << 10;

  // Hears each line, and whether it was sent.
  using Observer = std::function<void(std::string_view line, bool is_sent)>;

  // An empty line goes out after each `keep_alive` in which nothing else has.
  Connection(const std::string& host, int port, std::chrono::seconds keep_alive, Observer observer);
  ~Connection();

  void send(const std::string& line);
  // The next line that is not blank, trimmed. Empty after about `patience`, or at once after wake().
  std::optional<std::string> receive(std::chrono::milliseconds patience);
  // For any thread.
  void wake();

 private:
  struct Socket;

  std::unique_ptr<Socket> socket_;
  std::chrono::seconds keep_alive_;
  std::chrono::steady_clock::time_point last_sent_ = std::chrono::steady_clock::now();
  Observer observer_;
};

}  // namespace tokin::csa
