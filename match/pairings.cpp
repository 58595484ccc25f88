#include "match/pairings.h"

#include <spdlog/spdlog.h>

#include "io/error.h"
#include "io/files.h"

namespace tokin::match {

Pairings::Pairings(const Settings& settings) {
  const std::size_t pairs = (settings.games + 1) / 2;
  openings_ = book::shuffled_openings(settings.openings, pairs, settings.seed, settings.opening_plies);

  if (pairs > openings_.size()) {
    spdlog::warn("{} gives {} opening(s), so they repeat after game {}", path_text(settings.openings), openings_.size(),
                 2 * openings_.size());
  }
  openings_.resize(std::min(pairs, openings_.size()));
  for (const Game& opening : openings_) {
    if (opening.position().move_number() > settings.rules.max_moves) {
      throw Error("{}: an opening ends at move {}, which leaves nothing to play within --max-moves {}",
                  path_text(settings.openings), opening.position().move_number() - 1, settings.rules.max_moves);
    }
  }
}

}  // namespace tokin::match
