#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "review/review.h"

namespace tokin::review {

// Rises when stored page_data() should be computed again.
constexpr int kPageDataVersion = 2;

// `winner`, a colour or null, and `ending`.
nlohmann::ordered_json outcome_json(const std::optional<Outcome>& outcome);

// Each move as {usi, ja, en}. `previous` is the move that led to the position, or Move{}.
nlohmann::ordered_json line_json(Position position, std::span<const Move> line, Move previous);

// For scripts: `names` and `accuracy` by colour, `decisive_ply` and `moves`.
nlohmann::ordered_json to_json(const GameReview& game, bool is_japanese);

// All that web/review.js shows, of a complete review or of one under way.
nlohmann::ordered_json page_data(const GameReview& game);

// One self-contained page. It opens in `language` if that is ja or en, and otherwise in the browser's language.
std::string review_page(const GameReview& game, std::string_view language);

}  // namespace tokin::review
