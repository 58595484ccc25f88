#include "cli/interrupts.h"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <array>
#include <atomic>
#include <csignal>

namespace tokin::cli {
namespace {

#ifdef _WIN32
constexpr std::array kEndingSignals = {SIGINT, SIGTERM};
#else
constexpr std::array kEndingSignals = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
#endif

struct UnfinishedFile {
  std::string path;
  const UnfinishedFile* earlier;
};

// A signal handler can reach nothing but globals. The list is never freed, as a signal can come at any time.
std::atomic<int> signal_seen;
std::atomic<bool> sigterm_seen;
std::atomic<const UnfinishedFile*> unfinished_file;

void note_interrupt(int signal) {
  signal_seen = signal;
  if (signal == SIGTERM) sigterm_seen = true;
  // Programs such as timeout send SIGTERM twice.
  std::signal(signal, signal == SIGTERM ? note_interrupt : SIG_DFL);
}

// Until the file's name is known, the signal is only noted.
void remove_output_and_end(int signal) {
  signal_seen = signal;
  if (const UnfinishedFile* file = unfinished_file) {
    for (; file != nullptr; file = file->earlier) unlink(file->path.c_str());
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

void survive_file_size_limit() {
#ifdef SIGXFSZ
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, note_interrupt);
  survive_file_size_limit();
}

bool was_interrupted() { return signal_seen != 0; }

bool was_terminated() { return sigterm_seen; }

std::unique_ptr<OutputFile> open_output(const std::filesystem::path& path) {
  for (const int signal : kEndingSignals) {
    if (std::signal(signal, remove_output_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);  // As under nohup.
  }
  survive_file_size_limit();
  auto file = std::make_unique<OutputFile>(path);
  unfinished_file = new UnfinishedFile{path_text(file->temporary_path()), unfinished_file};
  if (was_interrupted()) remove_output_and_end(signal_seen);
  return file;
}

}  // namespace tokin::cli
