#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "io/command.h"
#include "io/error.h"

namespace tokin {

using Deadline = std::chrono::steady_clock::time_point;

// The other program's fault. The message reads on from its name: "exited with status 3".
class PeerFailure : public Error {
 public:
  using Error::Error;
};

// A wait was given up because its stop token asked for that.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

// Another program, spoken to in lines. It and whatever it starts end with this object or, failing that, with our
// process. One thread at a time may use it.
class ChildProcess {
 public:
  static constexpr std::size_t kLongestLine = 1 << 20;

  ChildProcess(const Command& command, std::stop_token stop);
  ~ChildProcess();

  // These throw PeerFailure or Cancelled, after which only the destructor is of use.
  void write_line(std::string_view line, Deadline deadline);
  // None if the deadline passes first.
  std::optional<std::string> read_line(Deadline deadline);

  // Takes in what the program has written, for read_line() to give later, so that full pipes do not hold it up. It
  // neither waits nor throws.
  void drain();

  // Closes the program's input and gives it until the deadline to end by itself.
  void wait_for_exit(Deadline deadline);

 private:
  class Pipes;
  std::unique_ptr<Pipes> pipes_;
};

}  // namespace tokin
