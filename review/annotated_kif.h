#pragma once

#include <string>

#include "review/review.h"

namespace tokin::review {

// The game in KIF, as UTF-8, with all that the user's record holds. After the user's comments come the scores and
// lines, as ShogiHome writes them for an analysis, and each marked move has the better line as a variation.
std::string annotated_kif(const GameReview& game, bool is_english);

// Removes what an earlier annotated_kif() added, but for variations that the user has since added to.
void remove_annotations(GameRecord& record);

}  // namespace tokin::review
