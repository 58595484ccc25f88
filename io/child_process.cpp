#include "io/child_process.h"

// Boost 1.74 uses these without including them.
#include <algorithm>
#include <utility>
#ifdef _WIN32
#include <boost/winapi/handle_info.hpp>
#endif

#include <boost/asio/io_context.hpp>
#include <boost/asio/write.hpp>
#include <boost/version.hpp>
#include <csignal>
#include <mutex>

// Never its environment.hpp, whose look-ups read past the end of a short variable.
#if BOOST_VERSION >= 108600
#include <boost/process/v1/args.hpp>
#include <boost/process/v1/async_pipe.hpp>
#include <boost/process/v1/child.hpp>
#include <boost/process/v1/exe.hpp>
#include <boost/process/v1/extend.hpp>
#include <boost/process/v1/group.hpp>
#include <boost/process/v1/io.hpp>
#include <boost/process/v1/start_dir.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process/args.hpp>
#include <boost/process/async_pipe.hpp>
#include <boost/process/child.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/group.hpp>
#include <boost/process/io.hpp>
#include <boost/process/start_dir.hpp>
namespace bp = boost::process;
#endif

#include "io/text.h"

namespace tokin {

#ifdef _WIN32
struct DeafToCtrlC : bp::extend::handler {
  void on_setup(auto& launch) const { launch.creation_flags |= CREATE_NEW_PROCESS_GROUP; }
};
#endif

class ChildProcess::Pipes {
 public:
  explicit Pipes(std::stop_token stop) : stop_(std::move(stop)) {}

  ~Pipes() {
    std::error_code gone;
    if (group_.valid()) group_.terminate(gone);
    for (bp::child* process : {&child_, &guard_}) {
      if (!process->valid() || !process->running(gone)) continue;
#ifndef _WIN32
      ::kill(process->id(), SIGKILL);  // It may have left the group.
#endif
      process->wait(gone);
    }
  }

  void start(const Command& command) {
    // A child that inherited another's pipes would hold them open, so none starts while a pipe is inheritable.
    static std::mutex starting;
    const std::lock_guard lock(starting);
#ifdef _WIN32
    // The group is a job, which ends its processes when our handle closes: that is, however we die.
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    SetInformationJobObject(group_.native_handle(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
    const DeafToCtrlC isolation;
#else
    std::signal(SIGPIPE, SIG_IGN);
    const auto isolation = bp::extend::on_exec_setup([](auto&) { std::signal(SIGPIPE, SIG_DFL); });
    // The guard leads the process group, and kills it when its pipe closes: that is, however we die.
    guard_ = bp::child(bp::exe = "/bin/sh", bp::args = {"-c", "read line; kill -s KILL -- -$$"},
                       (bp::std_in < open(lifeline_)), (bp::std_out & bp::std_err) > bp::null, group_);
#endif
    child_ = bp::child(bp::exe = command.program.string(), bp::args = command.arguments,
                       bp::start_dir = command.folder.string(), (bp::std_in < open(input_)),
                       (bp::std_out > open(output_)), (bp::std_err > open(errors_)), group_, isolation);
    drain_errors();
  }

  void write_line(std::string_view line, Deadline deadline) {
    outgoing_ = std::string(line) + '\n';
    writing_ = true;
    boost::asio::async_write(*input_, boost::asio::buffer(outgoing_), [this](const auto& error, std::size_t) {
      writing_ = false;
      input_closed_ = static_cast<bool>(error);
    });
    if (!wait_while(writing_, deadline)) throw PeerFailure("stopped reading its input");
    if (input_closed_) fail("closed its input");
  }

  std::optional<std::string> read_line(Deadline deadline) {
    for (;;) {
      if (stop_.stop_requested()) throw Cancelled();
      if (const std::size_t end = incoming_.find('\n', consumed_); end != std::string::npos) {
        const std::size_t start = std::exchange(consumed_, end + 1);
        return incoming_.substr(start, end - start);
      }
      incoming_.erase(0, std::exchange(consumed_, 0));
      if (incoming_.size() > kLongestLine) throw PeerFailure("flooded its output with a line of over 1 MB");
      if (output_closed_) fail("closed its output");
      if (!reading_) read_output();
      if (!wait_while(reading_, deadline)) return std::nullopt;
    }
  }

  void drain() {
    constexpr std::size_t kMostUnreadBytes = 8 << 20;
    if (!reading_ && !output_closed_ && incoming_.size() < kMostUnreadBytes) read_output();
    // A few reads empty both pipes, and a flood cannot keep us here.
    for (int reads = 0; reads < 4 && io_.poll_one() != 0; ++reads) continue;
  }

  void wait_for_exit(Deadline deadline) {
    boost::system::error_code ignored;
    input_->close(ignored);
    while (is_running() && std::chrono::steady_clock::now() < deadline) {
      io_.run_for(std::chrono::milliseconds(2));
    }
  }

 private:
  static constexpr std::chrono::milliseconds kPollInterval{50};
  static constexpr std::size_t kErrorTailLength = 1000;

  bp::async_pipe& open(std::optional<bp::async_pipe>& pipe) {
    bp::async_pipe& opened = pipe.emplace(io_);
#ifndef _WIN32
    for (const int end : {opened.native_source(), opened.native_sink()}) ::fcntl(end, F_SETFD, FD_CLOEXEC);
#endif
    return opened;
  }

  bool is_running() {
    std::error_code gone;
    return child_.running(gone);
  }

  void read_output() {
    reading_ = true;
    output_->async_read_some(boost::asio::buffer(output_chunk_), [this](const auto& error, std::size_t size) {
      reading_ = false;
      output_closed_ = static_cast<bool>(error);
      incoming_.append(output_chunk_.data(), size);
    });
  }

  // A chatty program must not block, and its last words often explain a crash.
  void drain_errors() {
    errors_->async_read_some(boost::asio::buffer(error_chunk_), [this](const auto& error, std::size_t size) {
      error_tail_.append(error_chunk_.data(), size);
      error_tail_.erase(0, error_tail_.size() - std::min(error_tail_.size(), kErrorTailLength));
      if (!error) drain_errors();
    });
  }

  // False if the deadline passed.
  bool wait_while(const bool& pending, Deadline deadline) {
    while (pending) {
      if (stop_.stop_requested()) throw Cancelled();
      const auto now = std::chrono::steady_clock::now();
      if (now >= deadline) return false;
      // Its pipes stay open after its death if it started a program of its own.
      if (io_.run_one_until(std::min<Deadline>(deadline, now + kPollInterval)) == 0 && !is_running()) {
        io_.poll();
        if (pending) fail("exited");
      }
    }
    return true;
  }

  [[noreturn]] void fail(std::string cause) {
    wait_for_exit(std::chrono::steady_clock::now() + std::chrono::milliseconds(500));
    io_.run_for(std::chrono::milliseconds(2));
    if (!is_running()) {
      cause = fmt::format("exited with status {}", child_.exit_code());
#ifndef _WIN32
      if (WIFSIGNALED(child_.native_exit_code())) cause = fmt::format("was killed by signal {}", child_.exit_code());
#endif
    }
    std::string_view last_words = trimmed(error_tail_);
    last_words.remove_prefix(last_words.rfind('\n') + 1);
    throw PeerFailure("{}{}", cause, last_words.empty() ? "" : fmt::format(" ({})", without_control_codes(last_words)));
  }

  std::stop_token stop_;
  std::string outgoing_;
  std::string incoming_;
  std::size_t consumed_ = 0;
  std::string error_tail_;
  std::array<char, 1 << 16> output_chunk_{};
  std::array<char, 1 << 16> error_chunk_{};
  bool writing_ = false;
  bool reading_ = false;
  bool input_closed_ = false;
  bool output_closed_ = false;

  boost::asio::io_context io_;
  // Without work in hand, a wait would return at once.
  boost::asio::executor_work_guard<boost::asio::io_context::executor_type> work_{io_.get_executor()};
  std::optional<bp::async_pipe> lifeline_;
  std::optional<bp::async_pipe> input_;
  std::optional<bp::async_pipe> output_;
  std::optional<bp::async_pipe> errors_;
  bp::group group_;
  bp::child guard_;
  bp::child child_;
};

ChildProcess::ChildProcess(const Command& command, std::stop_token stop)
    : pipes_(std::make_unique<Pipes>(std::move(stop))) {
  try {
    pipes_->start(command);
  } catch (const bp::process_error& error) {
    throw PeerFailure("cannot be started from {}: {}", command.program.string(), error.code().message());
  }
}

ChildProcess::~ChildProcess() = default;

void ChildProcess::write_line(std::string_view line, Deadline deadline) { pipes_->write_line(line, deadline); }
std::optional<std::string> ChildProcess::read_line(Deadline deadline) { return pipes_->read_line(deadline); }
void ChildProcess::drain() { pipes_->drain(); }
void ChildProcess::wait_for_exit(Deadline deadline) { pipes_->wait_for_exit(deadline); }

}  // namespace tokin
