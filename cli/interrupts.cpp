#include "cli/interrupts.h"

#include <atomic>
#include <csignal>

namespace tokin::cli {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> interrupt_seen;

void note_interrupt(int signal) {
  interrupt_seen = true;
  std::signal(signal, SIG_DFL);
}

}  // namespace

void catch_interrupts() {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, note_interrupt);
#ifdef SIGXFSZ
  std::signal(SIGXFSZ, SIG_IGN);
#endif
}

bool was_interrupted() { return interrupt_seen; }

}  // namespace tokin::cli
