#pragma once

#include <string>

#include "review/review.h"

namespace tokin::review {

// The game in KIF, as UTF-8. After the user's own comments come the scores and lines, as ShogiHome writes them for an
// analysis, and each marked move has the better line as a variation.
std::string annotated_kif(const GameReview& game, bool is_english);

// Those that an earlier annotated_kif() added.
void remove_annotations(GameRecord& record);

}  // namespace tokin::review
