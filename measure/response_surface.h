#pragma once

#include <span>
#include <vector>

// Playing strength as a quadratic function of some settings, fitted to games between players with random settings.
// All the settings vary at once, so each game helps to estimate all of them.
namespace tokin::measure {

// Each coordinate runs from -1 to 1.
using Point = std::vector<double>;

struct Trial {
  Point first;
  Point second;
  // The first player's, from 0 to 1.
  double points;
};

class ResponseSurface {
 public:
  struct Gain {
    double elo;
    // Half the width of the 95% interval.
    double margin;
  };

  // Needs at least one trial.
  explicit ResponseSurface(std::span<const Trial> trials);

  Point best() const;
  Gain gain(const Point& point, const Point& baseline) const;

 private:
  std::size_t dimensions_;
  std::vector<double> weights_;
  std::vector<double> covariance_;
};

}  // namespace tokin::measure
