#include "csa/connection.h"

#include <utility>
// Boost 1.74 needs that first.
#include <boost/asio/connect.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>

#include "io/text.h"

namespace tokin::csa {

namespace asio = boost::asio;

struct Connection::Socket {
  asio::io_context context;
  asio::ip::tcp::socket stream{context};
  std::string received;
  bool is_reading = false;
  // Of the read that has ended.
  std::optional<boost::system::error_code> result;

  void connect(const std::string& host, int port) {
    constexpr std::chrono::seconds kPatience(30);
    boost::system::error_code failure = asio::error::timed_out;
    asio::async_connect(stream, asio::ip::tcp::resolver(context).resolve(host, std::to_string(port)),
                        [&](const boost::system::error_code& error, const auto& /*endpoint*/) { failure = error; });
    context.run_for(kPatience);
    if (failure) throw boost::system::system_error(failure);
    stream.set_option(asio::ip::tcp::no_delay(true));
    stream.set_option(asio::socket_base::keep_alive(true));
  }
};

Connection::Connection(const std::string& host, int port, std::chrono::seconds keep_alive, Observer observer)
    : socket_(std::make_unique<Socket>()), keep_alive_(keep_alive), observer_(std::move(observer)) {
  try {
    socket_->connect(host, port);
  } catch (const boost::system::system_error& error) {
    throw ConnectionLost("cannot connect to {} on port {}: {}", printable(host), port, error.code().message());
  }
}

Connection::~Connection() = default;

void Connection::send(const std::string& line) {
  boost::system::error_code error;
  asio::write(socket_->stream, asio::buffer(line + '\n'), error);
  if (error) throw ConnectionLost("the connection is lost: {}", error.message());
  last_sent_ = std::chrono::steady_clock::now();
  observer_(line, true);
}

std::optional<std::string> Connection::receive(std::chrono::milliseconds patience) {
  if (std::chrono::steady_clock::now() - last_sent_ >= keep_alive_) send("");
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
  if (*result == asio::error::eof) throw ConnectionLost("the server has closed the connection");
  if (*result) throw ConnectionLost("the connection is lost: {}", result->message());

  std::string_view rest = socket.received;
  std::string line(consume_line(rest));
  socket.received.erase(0, socket.received.size() - rest.size());
  if (line.empty()) return std::nullopt;
  observer_(line, false);
  return line;
}

void Connection::wake() {
  asio::post(socket_->context, [] {});
}

}  // namespace tokin::csa
