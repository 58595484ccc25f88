#pragma once

#include "review/review.h"

namespace tokin::review {

// Gives each marked move, and the decisive one, its reason. That is a fact which the solver has proved or which the
// review's own lines show. Where there is none, the reason says so.
void add_reasons(GameReview& game);

}  // namespace tokin::review
