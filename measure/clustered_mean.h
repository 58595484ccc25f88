#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace tokin::measure {

// A mean over positions whose interval allows for the positions of one game being alike.
class ClusteredMean {
 public:
  // The positions of a game come one after another.
  void add(std::uint64_t game, double value) {
    if (game != game_) close_game();
    game_ = game;
    game_count_ += 1;
    game_sum_ += value;
    ++count_;
    sum_ += value;
  }

  std::int64_t count() const { return count_; }
  std::optional<double> mean() const {
    return count_ == 0 ? std::nullopt : std::optional(sum_ / static_cast<double>(count_));
  }
  // Half the width of the 95% interval. It takes two games.
  std::optional<double> margin() const {
    ClusteredMean all = *this;
    all.close_game();
    if (all.games_ < 2) return std::nullopt;
    const double average = sum_ / static_cast<double>(count_);
    const double squares = all.sum_sum_ - 2 * average * all.sum_count_ + average * average * all.count_count_;
    return 1.96 * std::sqrt(std::max(0.0, squares) * all.games_ / (all.games_ - 1)) / static_cast<double>(count_);
  }

 private:
  void close_game() {
    if (game_count_ == 0) return;
    games_ += 1;
    sum_sum_ += game_sum_ * game_sum_;
    sum_count_ += game_sum_ * game_count_;
    count_count_ += game_count_ * game_count_;
    game_count_ = game_sum_ = 0;
  }

  std::int64_t count_ = 0;
  double sum_ = 0;
  std::uint64_t game_ = 0;
  double game_count_ = 0;
  double game_sum_ = 0;
  // Over the closed games: their number, and the products of their sums and counts.
  double games_ = 0;
  double sum_sum_ = 0;
  double sum_count_ = 0;
  double count_count_ = 0;
};

}  // namespace tokin::measure
