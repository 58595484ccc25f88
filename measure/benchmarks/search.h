#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "player/player.h"

namespace tokin::measure {

struct SearchSpeed {
  double playouts_per_second = 0;
  double evaluations_per_second = 0;
  double cache_hits_per_second = 0;
  double collisions_per_second = 0;
  double batch_fill = 0;
  // The evaluations/s as a share of what the network does on full batches with no search.
  double gpu_use = 0;
  double bytes_per_node = 0;

  // Calls visit(name, member) for each.
  template <class Visit>
  static void each(Visit&& visit) {
    visit("playouts_per_second", &SearchSpeed::playouts_per_second);
    visit("evaluations_per_second", &SearchSpeed::evaluations_per_second);
    visit("cache_hits_per_second", &SearchSpeed::cache_hits_per_second);
    visit("collisions_per_second", &SearchSpeed::collisions_per_second);
    visit("batch_fill", &SearchSpeed::batch_fill);
    visit("gpu_use", &SearchSpeed::gpu_use);
    visit("bytes_per_node", &SearchSpeed::bytes_per_node);
  }
};

// How well a long search keeps up its evaluations/s.
struct Steadiness {
  // The whole search's, as a share of those of its first 5 s.
  double share_of_start;
  // The slowest half second's, as a share of the median half second's.
  double slowest_share_of_median;
};

// From the rates of a search's half seconds. Empty unless it lasted more than 5 s.
std::optional<Steadiness> steadiness_of(const std::vector<double>& rates);

struct TimedSearch {
  SearchSpeed speed;
  std::optional<Steadiness> steadiness;
  bool is_solved;
};

struct SearchReport {
  std::string evaluator;
  std::size_t threads = 0;
  int batch_size = 0;
  double network_positions_per_second = 0;
  // By position.
  std::vector<TimedSearch> searches;
  // Of each figure by itself.
  SearchSpeed median;
};

// Searches each of at least one game's position, from an empty tree and cache.
SearchReport measure_searches(std::span<const Game> games, int milliseconds, player::Options options,
                              const player::EvaluatorFactory& factory);

}  // namespace tokin::measure
