#include "csa/connection.h"

#include <algorithm>
#include <utility>
// The Asio of Boost 1.74 uses <utility> without including it.
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include "io/error.h"
#include "io/text.h"

namespace tokin::csa {

namespace asio = boost::asio;

struct Connection::Socket {
  asio::io_context context;
  asio::ip::tcp::socket stream{context};
  std::string received;
  bool is_reading = false;
  // Set when the read has ended.
  std::optional<boost::system::error_code> result;

  void connect(const std::string& host, int port, const std::function<bool()>& should_stop) {
    const Time::time_point deadline = Time::now() + std::chrono::seconds(30);
    boost::system::error_code failure = asio::error::timed_out;
    asio::async_connect(stream, asio::ip::tcp::resolver(context).resolve(host, std::to_string(port)),
                        [&](const boost::system::error_code& error, const auto& /*endpoint*/) { failure = error; });
    while (!context.stopped() && Time::now() < deadline && !should_stop())
      context.run_for(std::chrono::milliseconds(100));
    if (failure) throw boost::system::system_error(failure);
    stream.set_option(asio::ip::tcp::no_delay(true));
    stream.set_option(asio::socket_base::keep_alive(true));
  }
};

Connection::Connection(const std::string& host, int port, std::chrono::seconds keep_alive, const Listener& listener)
    : socket_(std::make_unique<Socket>()), keep_alive_(keep_alive), listener_(listener) {
  try {
    socket_->connect(host, port, listener.should_stop);
  } catch (const boost::system::system_error& error) {
    throw Error("cannot connect to {} on port {}: {}", printable(host), port, error.code().message());
  }
}

Connection::~Connection() = default;

void Connection::send(const std::string& line) {
  boost::system::error_code error;
  asio::write(socket_->stream, asio::buffer(line + '\n'), error);
  if (error) throw Error("the connection is lost: {}", error.message());
  last_sent_ = Time::now();
  // Servers may punish empty lines that come less than 30 s apart.
  if (line.empty()) next_probe_ = last_sent_ + std::min(keep_alive_, std::chrono::seconds(30));
  listener_.on_line(line, true);
}

std::optional<std::string> Connection::receive(std::chrono::milliseconds patience) {
  if (Time::now() - last_sent_ >= keep_alive_) send("");
  Socket& socket = *socket_;
  if (!std::exchange(socket.is_reading, true)) {
    asio::async_read_until(socket.stream, asio::dynamic_buffer(socket.received, kMaxLineBytes), '\n',
                           [&socket](const boost::system::error_code& error, std::size_t) { socket.result = error; });
  }
  socket.context.restart();
  socket.context.run_one_for(patience);
  const auto result = std::exchange(socket.result, std::nullopt);
  if (!result) return std::nullopt;
  socket.is_reading = false;
  if (*result == asio::error::not_found) throw Error("the server sent a line of more than {} bytes", kMaxLineBytes);
  if (*result == asio::error::eof) throw Error("the server has closed the connection");
  if (*result) throw Error("the connection is lost: {}", result->message());
  last_heard_ = Time::now();
  probed_at_.reset();

  std::string_view rest = socket.received;
  std::string line(consume_line(rest));
  socket.received.erase(0, socket.received.size() - rest.size());
  if (line.empty()) return std::nullopt;
  listener_.on_line(line, false);
  return line;
}

void Connection::wake() {
  asio::post(socket_->context, [] {});
}

void Connection::pass_over(std::string_view line) {
  constexpr int kMostWarnings = 10;
  if (stray_lines_ == kMostWarnings) return;
  ++stray_lines_;
  // Whole, as cutting it could split a password and leave a part that the listener does not hide.
  listener_.on_message({Level::kWarning, fmt::format("passed over a stray line from the server: {}", line)});
}

void Connection::check_server_is_alive() {
  if (!probed_at_ && Time::now() >= next_probe_) {
    send("");
    probed_at_ = last_sent_;
  }
  if (probed_at_ && Time::now() - *probed_at_ > std::min(2 * keep_alive_, std::chrono::seconds(15))) {
    throw Error("the server has fallen silent");
  }
}

}  // namespace tokin::csa
