#include "app/api.h"

#include <algorithm>

#include "io/text.h"

namespace tokin::app {
namespace {

// Every request is a few plain values, so anything larger is refused before it is built.
Json parse_request(const std::string& body) {
  constexpr int kMostParts = 100;
  int parts = 0;
  Json request = Json::parse(body, [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > 1 || ++parts > kMostParts) throw Error("the request is not a small object of plain values");
    return true;
  });
  if (!request.is_object()) throw Error("the request is not an object");
  return request;
}

}  // namespace

HttpResponse Api::answer(const HttpRequest& request) try {
  using Route = std::pair<std::string_view, Json (Api::*)(const Json&)>;
  static constexpr auto kRoutes = std::to_array<Route>({{"overview", &Api::overview},
                                                        {"preferences", &Api::set_preferences},
                                                        {"remove", &Api::remove},
                                                        {"side", &Api::set_side},
                                                        {"review", &Api::review},
                                                        {"review_all", &Api::review_all},
                                                        {"start", &Api::start},
                                                        {"resume", &Api::resume},
                                                        {"act", &Api::act},
                                                        {"reply", &Api::reply},
                                                        {"position", &Api::position},
                                                        {"lines", &Api::lines},
                                                        {"puzzle", &Api::puzzle},
                                                        {"attempt", &Api::attempt},
                                                        {"give_up", &Api::give_up}});
  const auto success = [](const Json& json) { return HttpResponse{200, text_of(json), "application/json"}; };
  std::string_view name = request.path;
  if (request.method == "POST" && consume(name, "/api/")) {
    // Its body is a file as it is, which may be in Shift_JIS.
    if (name == "paste") return success(paste(request.body));
    const auto route = std::ranges::find(kRoutes, name, &Route::first);
    if (route != kRoutes.end()) return success((this->*route->second)(parse_request(request.body)));
  }
  return {404, "there is no such page"};
} catch (const std::exception& error) {
  const Message message = message_of(error);
  return {400, without_control_codes(message.text + (message.remedy.empty() ? "" : ". " + message.remedy))};
}

}  // namespace tokin::app
