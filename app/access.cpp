#include "app/access.h"

#include <fmt/format.h>

#include <random>

#include "io/text.h"

namespace tokin::app {
namespace {

// Takes as long wherever they differ, so that the time does not give the key away.
bool is_same_key(std::string_view given, std::string_view key) {
  if (given.size() != key.size()) return false;
  int difference = 0;
  for (std::size_t index = 0; index < key.size(); ++index) difference |= given[index] ^ key[index];
  return difference == 0;
}

}  // namespace

Access::Access(int port) : port_(port) {
  std::random_device random;
  for (int word = 0; word < 4; ++word) key_ += fmt::format("{:08x}", random());
}

std::string Access::url() const { return fmt::format("{}{}/?key={}", kUrlStart, port_, key_); }

// Another name, even if it resolves to this address, belongs to a site that the browser would let read the answers.
bool Access::is_own_host(std::string_view host) const {
  if (!consume(host, "127.0.0.1") && !consume(host, "localhost")) return false;
  return host == fmt::format(":{}", port_) || (host.empty() && port_ == 80);
}

std::optional<HttpResponse> Access::refusal(const HttpRequest& request) const {
  if (!is_own_host(request.host)) return HttpResponse{403, "the request is for another host"};
  if (request.origin && *request.origin != "http://" + request.host) {
    return HttpResponse{403, "the request comes from another site"};
  }
  if (asks_for_page(request) || is_same_key(request.key, key_)) return std::nullopt;
  return HttpResponse{403, "the request lacks the key; open the address that tokin play has printed"};
}

}  // namespace tokin::app
