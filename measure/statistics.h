#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/rules/types.h"

// Everything here is from the first engine's view. Games are counted from 0: games 2n and 2n + 1 are a pair, played
// from one opening, and the first engine is Black in game 2n.
namespace tokin::measure {

constexpr Color color_of_first(int game) { return game % 2 == 0 ? kBlack : kWhite; }

struct Results {
  int wins = 0;
  int draws = 0;
  int losses = 0;

  int games() const { return wins + draws + losses; }
  double points() const { return wins + draws / 2.0; }
  void add(float game_points) { ++(game_points == 1 ? wins : game_points == 0 ? losses : draws); }
};

// How many pairs brought 0, 0.5, 1, 1.5 and 2 points.
using PairCounts = std::array<int, 5>;

struct Strength {
  // To keep it finite, a score of 0% or 100% is first moved a quarter of a point towards 50%.
  double elo = 0;
  // The 95% interval. An end is infinite if every game had the same winner.
  double low = 0;
  double high = 0;
  // The probability that the first engine is the stronger.
  double superiority = 0.5;
};

// The sequential probability ratio test of "the difference is elo1" against "it is elo0".
struct Sprt {
  double elo0 = 0;
  double elo1 = 5;
  // The chance of each kind of wrong decision.
  double error_rate = 0.05;

  // The test accepts elo1 at a log-likelihood ratio of +bound(), and elo0 at -bound().
  double bound() const;
  double log_likelihood_ratio(const PairCounts& pairs) const;
};

struct SprtState {
  enum class Decision : std::uint8_t { kNone, kElo0, kElo1 };

  PairCounts pairs{};
  double ratio = 0;
  Decision decision = Decision::kNone;
};

// Games may be added in any order.
class Scoreboard {
 public:
  explicit Scoreboard(std::optional<Sprt> sprt = {}) : sprt_(sprt) {}

  void add(int game, float points);

  const Results& total() const { return total_; }
  const Results& as(Color color) const { return by_color_[color]; }
  const PairCounts& pairs() const { return pairs_; }
  Strength strength() const;

  const std::optional<Sprt>& sprt() const { return sprt_; }
  // The test takes pairs strictly in order, since short games end first and are not typical. A decision is final.
  const SprtState& sprt_state() const { return sprt_state_; }

 private:
  std::optional<int> half_points_of_pair(int pair) const;
  void advance_sprt();

  std::vector<std::optional<float>> points_;
  Results total_;
  std::array<Results, 2> by_color_;
  PairCounts pairs_{};
  // Games whose pair is not complete yet, counted by their score in half points.
  std::array<int, 3> singles_{};
  std::optional<Sprt> sprt_;
  SprtState sprt_state_;
  int tested_pairs_ = 0;
};

}  // namespace tokin::measure
