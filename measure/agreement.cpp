#include "measure/agreement.h"

#include <algorithm>
#include <cmath>

#include "engine/formats/score.h"
#include "nn/encoding.h"

namespace tokin::measure {

void GameCounter::append_samples(const GameRecord& record, std::vector<Sample>& samples) {
  if (end_ != record.start.key()) ++game_;
  record.replay([&](const Position& position, const RecordedMove& played) {
    if (&played == &record.moves.back()) end_ = position.after(played.move).key();
    if (!played.is_sample) return;
    Sample& sample = samples.emplace_back(Sample{.position = position, .move = played.move, .game = game_});
    if (played.score) sample.value = static_cast<float>(value_of_score(*played.score));
    if (record.outcome) sample.points = points_for(position.mover(), record.outcome->result);
  });
}

int phase_of(const Position& position) {
  constexpr int kFirstOfMiddleGame = 4;
  constexpr int kFirstOfEndgame = 10;
  int pieces = 0;
  for (const Color color : {kBlack, kWhite}) {
    for (int type = kPawn; type <= kGold; ++type) pieces += position.hand(color).count(static_cast<PieceType>(type));
  }
  position.occupied().for_each(
      [&](Square square) { pieces += is_promoted(type_of(position.piece_on(square))) ? 1 : 0; });
  return pieces < kFirstOfMiddleGame ? 0 : pieces < kFirstOfEndgame ? 1 : 2;
}

Measurements measure_prediction(const Sample& sample, const Prediction& prediction) {
  Measurements measurements = {prediction.label == nn::move_label(sample.position.mover(), sample.move),
                               prediction.move == sample.move};
  // A draw is always a miss.
  if (sample.points) measurements[2] = (*sample.points - 0.5F) * (prediction.value - 0.5F) > 0;
  if (sample.value) measurements[3] = std::pow(prediction.value - *sample.value, 2);
  if (prediction.probability)
    measurements[4] = std::min<double>(-std::log(*prediction.probability), kLargestPolicyLoss);
  return measurements;
}

Measurements difference(const Measurements& first, const Measurements& second) {
  Measurements measurements;
  for (std::size_t measure = 0; measure < measurements.size(); ++measure) {
    if (first[measure] && second[measure]) measurements[measure] = *first[measure] - *second[measure];
  }
  return measurements;
}

void Agreement::add(const Sample& sample, const Measurements& measurements) {
  Means& phase = by_phase[phase_of(sample.position)];
  for (std::size_t measure = 0; measure < measurements.size(); ++measure) {
    if (!measurements[measure]) continue;
    overall[measure].add(sample.game, *measurements[measure]);
    phase[measure].add(sample.game, *measurements[measure]);
  }
}

}  // namespace tokin::measure
