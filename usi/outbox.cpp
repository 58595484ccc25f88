#include "usi/outbox.h"

#include <chrono>
#include <system_error>

namespace tokin::usi {

Outbox::Outbox(std::ostream& output, std::function<void()> on_unread_output)
    : output_(output), on_unread_output_(std::move(on_unread_output)) {
  try {
    writer_ = std::thread([this] { write_until_closed(); });
  } catch (const std::system_error&) {
    is_closed_ = true;
  }
}

Outbox::~Outbox() {
  std::unique_lock lock(mutex_);
  is_closed_ = true;
  changed_.notify_all();
  while (const std::size_t waiting = lines_.size()) {
    if (!changed_.wait_for(lock, std::chrono::seconds(1), [&] { return lines_.size() < waiting; })) on_unread_output_();
  }
  lock.unlock();
  if (writer_.joinable()) writer_.join();
}

void Outbox::send(std::string line) {
  line += '\n';
  const std::scoped_lock lock(mutex_);
  if (is_closed_) {
    output_ << line << std::flush;
  } else {
    lines_.push_back(std::move(line));
    changed_.notify_all();
  }
}

bool Outbox::is_backed_up() const {
  constexpr std::size_t kMostLines = 2000;
  const std::scoped_lock lock(mutex_);
  return lines_.size() > kMostLines;
}

void Outbox::write_until_closed() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return is_closed_ || !lines_.empty(); });
    if (lines_.empty()) return;
    const std::string line = std::move(lines_.front());
    lock.unlock();
    output_ << line << std::flush;
    lock.lock();
    lines_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace tokin::usi
