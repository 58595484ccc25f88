#include "measure/tuner.h"

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <random>

#include "io/error.h"
#include "io/text.h"

namespace tokin::measure {
namespace {

// Calls use(value, min, max) if `name` is that of a number. Returns whether it is.
template <class Use>
bool with_number(mcts::Settings& settings, std::string_view name, Use use) {
  bool exists = false;
  settings.declare([&](std::string_view declared, auto& value, const auto&... rest) {
    if constexpr (sizeof...(rest) == 3) {
      if (!boost::iequals(declared, name)) return;
      exists = true;
      const auto [min, max, help] = std::tie(rest...);
      use(value, min, max);
    }
  });
  return exists;
}

// The same for both games of a pair.
Trial trial_of(const Tuning& tuning, int pair) {
  std::seed_seq seeds{tuning.seed, pair};
  std::mt19937_64 random(seeds);
  Trial trial{};
  for (std::size_t axis = 0; axis < tuning.ranges.size(); ++axis) {
    trial.first.push_back(std::uniform_real_distribution(-1.0, 1.0)(random));
    trial.second.push_back(std::uniform_real_distribution(-1.0, 1.0)(random));
  }
  return trial;
}

}  // namespace

TuningRange TuningRange::parse(std::string_view text) {
  const std::size_t sign = text.find('=');
  const std::size_t dots = text.find("..", sign);
  const bool has_form = dots != std::string_view::npos;
  const auto low = has_form ? parse_integer<int>(text.substr(sign + 1, dots - sign - 1)) : std::nullopt;
  const auto high = has_form ? parse_integer<int>(text.substr(dots + 2)) : std::nullopt;
  if (!low || !high || *low >= *high) throw Error("{} is not NAME=LOW..HIGH", in_quotes(text));
  TuningRange range{std::string(text.substr(0, sign)), *low, *high};
  mcts::Settings settings;
  const bool exists = with_number(settings, range.name, [&](int /*value*/, int min, int max) {
    if (range.low < min || range.high > max) throw Error("{} must stay from {} to {}", range.name, min, max);
  });
  if (!exists) throw Error("{} is not a numeric setting of the search", in_quotes(range.name));
  return range;
}

int TuningRange::value_at(double coordinate) const {
  const double share = (coordinate + 1) / 2;
  return static_cast<int>(std::lround(low == 0 ? share * high : low * std::pow(1.0 * high / low, share)));
}

double TuningRange::coordinate_of(int value) const {
  return 2 * (low == 0 ? 1.0 * value / high : std::log(1.0 * std::max(1, value) / low) / std::log(1.0 * high / low)) -
         1;
}

mcts::Settings Tuning::settings_at(const Point& point) const {
  mcts::Settings changed = settings;
  for (std::size_t axis = 0; axis < ranges.size(); ++axis) {
    with_number(changed, ranges[axis].name, [&](int& value, int, int) { value = ranges[axis].value_at(point[axis]); });
  }
  return changed;
}

Point Tuning::baseline() const {
  Point point;
  mcts::Settings copy = settings;
  for (const TuningRange& range : ranges) {
    with_number(copy, range.name, [&](int value, int, int) { point.push_back(range.coordinate_of(value)); });
  }
  return point;
}

std::vector<Trial> play_trials(mcts::SearchPool& pool, const Tuning& tuning,
                               const std::function<bool(int)>& keep_going) {
  const auto pairing_of = [&](int pair) {
    const Trial trial = trial_of(tuning, pair);
    return DuelPairing{tuning.openings[pair % tuning.openings.size()],
                       {DuelPlayer{tuning.settings_at(trial.first), tuning.playouts},
                        DuelPlayer{tuning.settings_at(trial.second), tuning.playouts}}};
  };
  std::vector<Trial> trials;
  for (const DuelGame& game : play_duel(pool, tuning.rules, pairing_of, keep_going)) {
    trials.emplace_back(trial_of(tuning, game.number / 2)).points = game.points;
  }
  return trials;
}

}  // namespace tokin::measure
