#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "review/review.h"

namespace tokin::review {

// `accuracy` by colour, and `moves`.
nlohmann::ordered_json to_json(const GameReview& game);

// One self-contained page. It opens in `language` if that is ja or en, and otherwise in the browser's language.
std::string review_page(const GameReview& game, std::string_view language);

}  // namespace tokin::review
