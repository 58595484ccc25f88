#include "selfplay/tuner.h"

#include <boost/algorithm/string/predicate.hpp>
#include <cmath>
#include <random>

#include "engine/error.h"
#include "engine/formats/text.h"
#include "engine/rules/declaration.h"

namespace tokin::selfplay {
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

constexpr double kUnfinished = -1;

struct TrialWork {
  const Tuning& tuning;
  std::vector<Trial> trials = std::vector<Trial>(tuning.games, {.points = kUnfinished});
  std::atomic<int> next = 0;
  std::atomic<int> finished = 0;
};

class TrialJob final : public Job {
 public:
  explicit TrialJob(TrialWork& work) : work_(work) {}

  bool advance(mcts::Search& search) override {
    if (game_) {
      if (const std::optional<Result> result = play(search)) {
        work_.trials[number_].points = points_for(first_color_, *result);
        ++work_.finished;
        game_.reset();
      }
    }
    if (!game_ && !start_game()) return false;
    const Trial& trial = work_.trials[number_];
    const Point& player = game_->position().mover() == first_color_ ? trial.first : trial.second;
    const mcts::Task task{.playouts = work_.tuning.playouts, .may_reuse_tree = false};
    search.start(*game_, work_.tuning.settings_at(player), task).reset();
    return true;
  }

 private:
  bool start_game() {
    const Tuning& tuning = work_.tuning;
    number_ = work_.next++;
    if (number_ >= tuning.games) return false;
    std::seed_seq seeds{tuning.seed, number_ / 2};
    std::mt19937_64 random(seeds);
    Trial& trial = work_.trials[number_];
    for (std::size_t axis = 0; axis < tuning.ranges.size(); ++axis) {
      trial.first.push_back(std::uniform_real_distribution(-1.0, 1.0)(random));
      trial.second.push_back(std::uniform_real_distribution(-1.0, 1.0)(random));
    }
    game_ = tuning.openings[random() % tuning.openings.size()];
    first_color_ = number_ % 2 == 0 ? kBlack : kWhite;
    return true;
  }

  std::optional<Result> play(const mcts::Search& search) {
    // Playing out hopeless games would cost a third of the time.
    constexpr float kHopeless = 0.08F;
    constexpr int kMoveLimit = 256;
    const Color mover = game_->position().mover();
    const mcts::Choice best = search.choices().front();
    if (can_declare_win(game_->position()) || best.verdict.proves(mcts::Verdict::kWin)) return win_for(mover);
    if (best.value < kHopeless) return win_for(opponent(mover));
    game_->play(best.move);
    const std::optional<Outcome> outcome = game_->outcome(kMoveLimit);
    return outcome ? std::optional(outcome->result) : std::nullopt;
  }

  TrialWork& work_;
  int number_ = 0;
  Color first_color_ = kBlack;
  std::optional<Game> game_;
};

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

std::vector<Trial> play_trials(SearchPool& pool, const Tuning& tuning, const std::function<bool(int)>& keep_going) {
  TrialWork work{tuning};
  pool.run([&] { return std::make_unique<TrialJob>(work); }, tuning.games,
           [&] {
             if (!keep_going(work.finished)) pool.cancel();
           });
  std::erase_if(work.trials, [](const Trial& trial) { return trial.points == kUnfinished; });
  if (work.trials.empty()) throw Error("no game was finished");
  return std::move(work.trials);
}

}  // namespace tokin::selfplay
