#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tokin::app {

struct HttpRequest {
  std::string method;
  // Without the query.
  std::string path;
  std::string host;
  std::optional<std::string> origin;
  // The header X-Tokin-Key.
  std::string key;
  std::string body;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string_view content_type = "text/plain; charset=utf-8";
};

}  // namespace tokin::app
