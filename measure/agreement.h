#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/formats/record.h"
#include "measure/clustered_mean.h"

// How well predictions agree with game records, by the measures of dlshogi's C++ benchmark and by the policy's loss.
namespace tokin::measure {

// A position of a record, and what the record says of it from the mover's view.
struct Sample {
  Position position;
  Move move;
  // The score as a winning chance.
  std::optional<float> value;
  // 1, 0.5 or 0.
  std::optional<float> points;
  std::uint64_t game;
};

// Numbers the games that records come from. An hcpe or psv entry is a record of its own, but if it starts where the
// one before it ended, the two are of one game.
class GameCounter {
 public:
  void append_samples(const GameRecord& record, std::vector<Sample>& samples);

 private:
  std::uint64_t game_ = 0;
  // The key of the position after the previous record's last move.
  std::optional<std::uint64_t> end_;
};

struct Prediction {
  // The policy's first choice among all labels, legal or not, and among the legal moves.
  int label;
  Move move;
  float value;
  // What the policy gives the sample's move. A search has none.
  std::optional<float> probability;
};

// A mean over positions of a number from 0 to `largest`.
struct Measure {
  std::string_view key;
  std::string_view heading;
  int digits = 4;
  double largest = 1;
};

// An interval needs a bound, and one absurd move must not outweigh a whole game.
constexpr double kLargestPolicyLoss = 20;
constexpr std::array<Measure, 5> kMeasures = {{{"move_agreement", "move"},
                                               {"legal_move_agreement", "legal move"},
                                               {"result_agreement", "result"},
                                               {"value_mse", "value MSE", 5},
                                               {"policy_loss", "policy loss", 4, kLargestPolicyLoss}}};
constexpr std::array<std::string_view, 3> kPhases = {"opening", "middle_game", "endgame"};

// An index into kPhases. It goes by the pieces that are in hand or promoted, since hcpe has no move numbers.
int phase_of(const Position& position);

// By measure; empty where the record lacks what it needs.
using Measurements = std::array<std::optional<double>, kMeasures.size()>;
Measurements measure_prediction(const Sample& sample, const Prediction& prediction);
Measurements difference(const Measurements& first, const Measurements& second);

struct Agreement {
  using Means = std::array<ClusteredMean, kMeasures.size()>;

  Means overall;
  std::array<Means, kPhases.size()> by_phase;

  void add(const Sample& sample, const Measurements& measurements);
};

}  // namespace tokin::measure
