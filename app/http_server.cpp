#include "app/http_server.h"

#include <utility>
// The Asio of Boost 1.74 uses <utility> without including it.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "io/error.h"

namespace tokin::app {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using Tcp = asio::ip::tcp;

// More than the six connections that a browser opens, so that no quick request waits for a search.
constexpr int kAnsweringThreads = 8;
constexpr std::chrono::seconds kPatience{30};
// The page loads nothing from elsewhere, and no other page may frame it.
constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'";

HttpRequest request_of(const http::request<http::string_body>& message) {
  const std::string target(message.target());
  HttpRequest request{.method = std::string(message.method_string()),
                      .path = target.substr(0, target.find('?')),
                      .key = std::string(message["X-Tokin-Key"])};
  if (message.count(http::field::host) == 1) request.host = std::string(message[http::field::host]);
  if (message.count(http::field::origin) > 0) request.origin = std::string(message[http::field::origin]);
  return request;
}

// One connection. It lives as long as an operation on it is under way, and has one at a time.
class Session : public std::enable_shared_from_this<Session> {
 public:
  Session(Tcp::socket socket, const HttpServer::Handlers& handlers, asio::thread_pool& threads)
      : stream_(std::move(socket)), handlers_(handlers), threads_(threads) {}

  void read_header() {
    parser_ = std::make_unique<http::request_parser<http::string_body>>();
    parser_->header_limit(HttpServer::kMostHeaderBytes);
    parser_->body_limit(HttpServer::kMostBodyBytes);
    stream_.expires_after(kPatience);
    http::async_read_header(stream_, buffer_, *parser_, then(&Session::read_body));
  }

 private:
  // One type for all completions, since Beast's templates compile slowly.
  using Completion = std::function<void(beast::error_code, std::size_t)>;

  Completion then(void (Session::*next)()) {
    return [self = shared_from_this(), next](beast::error_code error, std::size_t /*bytes*/) {
      error ? self->fail(error) : (*self.*next)();
    };
  }

  void read_body() {
    request_ = request_of(parser_->get());
    if (std::optional<HttpResponse> refusal = handlers_.screen(request_)) return refuse(std::move(*refusal));
    // Boost 1.74 overlooks the limit if some of the body has come with the header.
    if (parser_->content_length().value_or(0) > HttpServer::kMostBodyBytes) return fail(http::error::body_limit);
    http::async_read(stream_, buffer_, *parser_, then(&Session::answer));
  }

  void answer() {
    request_.body = std::move(parser_->get().body());
    asio::post(threads_, [self = shared_from_this()] {
      asio::post(self->stream_.get_executor(), [self, response = self->handlers_.answer(self->request_)]() mutable {
        self->write(std::move(response), self->parser_->keep_alive());
      });
    });
  }

  void fail(beast::error_code error) {
    const bool is_malformed =
        error.category() == make_error_code(http::error::bad_method).category() && error != http::error::end_of_stream;
    if (error == http::error::body_limit) {
      refuse({413, fmt::format("the request is larger than {} MiB", HttpServer::kMostBodyBytes >> 20)});
    } else if (error == http::error::header_limit || error == http::error::buffer_overflow) {
      refuse({431, "the request's header is too large"});
    } else if (is_malformed) {
      refuse({400, "the request is not valid HTTP"});
    }
  }

  void refuse(HttpResponse response) { write(std::move(response), /*keeps_alive=*/false); }

  void write(HttpResponse response, bool keeps_alive) {
    response_ = {};
    response_.result(response.status);
    response_.set(http::field::content_type, std::string(response.content_type));
    response_.set(http::field::cache_control, "no-store");
    response_.set("Content-Security-Policy", kContentPolicy);
    response_.set("Referrer-Policy", "same-origin");
    response_.set("X-Content-Type-Options", "nosniff");
    response_.keep_alive(keeps_alive);
    response_.body() = std::move(response.body);
    response_.prepare_payload();
    stream_.expires_after(kPatience);
    http::async_write(stream_, response_, then(keeps_alive ? &Session::read_header : &Session::close));
  }

  // Closing with unread bytes would reset the connection, and the client might never see why it was refused.
  void close() {
    beast::error_code ignored;
    stream_.socket().shutdown(Tcp::socket::shutdown_send, ignored);
    stream_.expires_after(std::chrono::seconds(1));
    buffer_.clear();
    discard_input();
  }

  void discard_input() { stream_.async_read_some(buffer_.prepare(buffer_.max_size()), then(&Session::discard_input)); }

  beast::tcp_stream stream_;
  const HttpServer::Handlers& handlers_;
  asio::thread_pool& threads_;
  beast::flat_buffer buffer_{2 * HttpServer::kMostHeaderBytes};
  std::unique_ptr<http::request_parser<http::string_body>> parser_;
  HttpRequest request_;
  http::response<http::string_body> response_;
};

}  // namespace

struct HttpServer::Sockets {
  asio::io_context context;
  Tcp::acceptor acceptor{context};
  bool is_accepting = false;

  // After a failure, such as a lack of file descriptors, run() starts it again a moment later.
  void accept(const Handlers& handlers, asio::thread_pool& threads) {
    is_accepting = true;
    acceptor.async_accept([&](beast::error_code error, Tcp::socket socket) {
      is_accepting = false;
      if (error) return;
      socket.set_option(Tcp::no_delay(true), error);
      std::make_shared<Session>(std::move(socket), handlers, threads)->read_header();
      accept(handlers, threads);
    });
  }
};

HttpServer::HttpServer(int port) : sockets_(std::make_unique<Sockets>()) {
  Tcp::acceptor& acceptor = sockets_->acceptor;
  try {
    acceptor.open(Tcp::v4());
#ifndef _WIN32
    // A restart gets its port back at once, and the browser does not inherit it. On Windows this option would let
    // another program share the port.
    acceptor.set_option(Tcp::acceptor::reuse_address(true));
    fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
#endif
    acceptor.bind({asio::ip::address_v4::loopback(), static_cast<std::uint16_t>(port)});
    acceptor.listen();
  } catch (const boost::system::system_error& error) {
    throw Error(Remedy{"--port 0 takes a free one."}, "cannot listen on port {}: {}", port, error.code().message());
  }
}

HttpServer::~HttpServer() = default;

int HttpServer::port() const { return sockets_->acceptor.local_endpoint().port(); }

void HttpServer::run(const Handlers& handlers, const std::function<bool()>& should_stop) {
  asio::thread_pool threads(kAnsweringThreads);
  const auto keeps_running = asio::make_work_guard(sockets_->context);
  while (!should_stop()) {
    if (!sockets_->is_accepting) sockets_->accept(handlers, threads);
    sockets_->context.run_for(std::chrono::milliseconds(100));
  }
}

}  // namespace tokin::app
