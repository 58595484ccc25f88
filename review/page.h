#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

#include "review/review.h"

namespace tokin::review {

// `accuracy` by colour, and `moves`.
nlohmann::ordered_json to_json(const GameReview& game);

// One self-contained page. It opens in the `language`, ja or en, or under any other in the browser's.
std::string review_page(const GameReview& game, std::string_view language);

// Whether the file is such a page, and of that game.
bool is_page_of(const std::filesystem::path& file, const GameRecord& record);

}  // namespace tokin::review
