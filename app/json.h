#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace tokin::app {

using Json = nlohmann::ordered_json;

// On one line. A byte that is not UTF-8, as in a folder's name, does not make it fail.
inline std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace tokin::app
