#pragma once

#include <functional>
#include <memory>

#include "app/http.h"

namespace tokin::app {

// Serves HTTP on 127.0.0.1, and on no other address.
class HttpServer {
 public:
  static constexpr std::size_t kMostHeaderBytes = 32 << 10;
  static constexpr std::size_t kMostBodyBytes = 2 << 20;

  // Neither may throw.
  struct Handlers {
    // Sees a request before its body is read. A response refuses it.
    std::function<std::optional<HttpResponse>(const HttpRequest&)> screen;
    // Runs on several threads at once, and may take its time.
    std::function<HttpResponse(const HttpRequest&)> answer;
  };

  // Connections wait from now until run(). Port 0 takes a free one. Throws Error if the port cannot be had.
  explicit HttpServer(int port);
  ~HttpServer();

  int port() const;
  // Returns once should_stop() has been true and the answers under way are made.
  void run(const Handlers& handlers, const std::function<bool()>& should_stop);

 private:
  struct Sockets;
  std::unique_ptr<Sockets> sockets_;
};

}  // namespace tokin::app
