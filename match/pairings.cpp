#include "match/pairings.h"

#include <spdlog/spdlog.h>

#include <random>

#include "engine/error.h"
#include "engine/formats/files.h"

namespace tokin::match {

Pairings::Pairings(const Settings& settings)
    : openings_(book::read_openings(settings.openings, settings.opening_plies)) {
  // std::shuffle gives another order with each standard library.
  std::mt19937_64 random(settings.seed);
  for (std::size_t left = openings_.size(); left > 1; --left)
    std::swap(openings_[left - 1], openings_[random() % left]);

  const std::size_t pairs = (settings.games + 1) / 2;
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
