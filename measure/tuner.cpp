#include "measure/tuner.h"

#include <cmath>
#include <random>

#include "io/error.h"
#include "io/settings.h"
#include "io/text.h"

namespace tokin::measure {
namespace {

Setting numeric_setting(mcts::Settings& settings, std::string_view name) {
  const std::optional<Setting> setting = find_setting(settings_of(settings), name);
  if (!setting || setting->kind() != Setting::Kind::kNumber)
    throw Error("{} is not a numeric setting of the search", in_quotes(name));
  return *setting;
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
  const Setting setting = numeric_setting(settings, range.name);
  if (range.low < setting.min() || range.high > setting.max())
    throw Error("{} must stay from {} to {}", range.name, setting.min(), setting.max());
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
    numeric_setting(changed, ranges[axis].name).set(std::to_string(ranges[axis].value_at(point[axis])));
  }
  return changed;
}

Point Tuning::baseline() const {
  Point point;
  mcts::Settings copy = settings;
  for (const TuningRange& range : ranges) {
    point.push_back(range.coordinate_of(std::stoi(numeric_setting(copy, range.name).value())));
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

TuningResult fit_trials(const Tuning& tuning, std::span<const Trial> trials) {
  const ResponseSurface surface(trials);
  const Point best = surface.best();
  TuningResult result{.gain = surface.gain(best, tuning.baseline())};
  for (std::size_t axis = 0; axis < best.size(); ++axis) {
    const TuningRange& range = tuning.ranges[axis];
    TunedSetting& setting = result.settings.emplace_back(TunedSetting{range.name, range.value_at(best[axis])});
    Point point = best;
    for (const double coordinate : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
      point[axis] = coordinate;
      setting.alternatives.emplace_back(range.value_at(coordinate), surface.gain(point, best));
    }
  }
  return result;
}

}  // namespace tokin::measure
