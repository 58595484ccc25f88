#pragma once

#include <algorithm>
#include <cmath>

namespace tokin::measure {

// A normal variable lies within this many standard deviations of its mean 95% of the time.
constexpr double kDeviationsFor95 = 1.959964;

struct Interval {
  double low;
  double high;
};

// Wilson's interval for a share of successes in independent trials. Unlike the share plus or minus its error, it stays
// between 0 and 1, and holds up near both.
inline Interval wilson_interval(double share, double trials, double deviations = kDeviationsFor95) {
  const double spread = deviations * deviations / trials;
  const double centre = (share + spread / 2) / (1 + spread);
  const double radius = std::sqrt(spread * share * (1 - share) + spread * spread / 4) / (1 + spread);
  // The clamps only undo rounding.
  return {std::clamp(centre - radius, 0.0, share), std::clamp(centre + radius, share, 1.0)};
}

}  // namespace tokin::measure
