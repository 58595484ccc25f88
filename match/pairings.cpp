#include "match/pairings.h"

#include <spdlog/spdlog.h>

#include <random>

#include "engine/error.h"
#include "engine/formats/files.h"

namespace tokin::match {
namespace {

// std::shuffle gives another order with each standard library.
void shuffle_openings(std::vector<Game>& openings, int seed) {
  std::mt19937_64 random(seed);
  for (std::size_t left = openings.size(); left > 1; --left) std::swap(openings[left - 1], openings[random() % left]);
}

}  // namespace

Pairings::Pairings(const Settings& settings) {
  const std::size_t pairs = (settings.games + 1) / 2;
  openings_ = book::load_openings(settings.openings, pairs, settings.seed, settings.opening_plies);
  // A book's lines come in random order already, and shuffling them would make each depend on their number.
  if (!book::format_of_file(settings.openings)) shuffle_openings(openings_, settings.seed);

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
