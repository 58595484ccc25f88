#pragma once

#include "app/http.h"

namespace tokin::app {

// Who may use the server. Any web site can make the user's browser send requests to it, and any user of the computer
// can connect, but only the page that was opened at url() has the key.
class Access {
 public:
  static constexpr std::string_view kUrlStart = "http://127.0.0.1:";

  // Draws a new key.
  explicit Access(int port);

  std::string url() const;
  // Empty if the request may go on.
  std::optional<HttpResponse> refusal(const HttpRequest& request) const;

 private:
  bool is_own_host(std::string_view host) const;

  int port_;
  std::string key_;
};

// The page holds nothing of the user's, so it needs no key.
inline bool asks_for_page(const HttpRequest& request) { return request.method == "GET" && request.path == "/"; }

}  // namespace tokin::app
