#include "measure/comparison.h"

#include <cmath>
#include <future>
#include <limits>
#include <utility>

#include "io/error.h"
#include "io/stopwatch.h"

namespace tokin::measure {
namespace {

// Hands out the records' positions in blocks.
class SampleBlocks {
 public:
  SampleBlocks(const RecordSource& next_record, std::size_t block_size, int limit)
      : next_record_(next_record),
        block_size_(block_size),
        left_(limit > 0 ? limit : std::numeric_limits<std::size_t>::max()) {}

  // Empty at the end.
  std::vector<Sample> next() {
    std::vector<Sample> samples;
    samples.reserve(block_size_ + block_size_ / 8);
    while (samples.size() < std::min(block_size_, left_) && has_more_ && (has_more_ = next_record_(record_))) {
      games_.append_samples(record_, samples);
    }
    if (samples.size() > left_) samples.erase(samples.begin() + static_cast<std::ptrdiff_t>(left_), samples.end());
    left_ -= samples.size();
    return samples;
  }

 private:
  const RecordSource& next_record_;
  std::size_t block_size_;
  std::size_t left_;
  GameRecord record_;
  GameCounter games_;
  bool has_more_ = true;
};

// By predictor.
using Predictions = std::vector<std::vector<Prediction>>;

Predictions predict_all(std::span<const std::unique_ptr<Predictor>> predictors, std::span<const Sample> samples,
                        std::span<Comparison> results) {
  Predictions predictions;
  for (std::size_t index = 0; index < predictors.size(); ++index) {
    const Stopwatch stopwatch;
    predictions.push_back(predictors[index]->predict(samples));
    results[index].seconds += stopwatch.seconds();
  }
  return predictions;
}

void measure_all(std::span<const Sample> samples, const Predictions& predictions, std::span<Comparison> results) {
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    const Measurements first = measure_prediction(samples[sample], predictions[0][sample]);
    results[0].agreement.add(samples[sample], first);
    for (std::size_t index = 1; index < results.size(); ++index) {
      const Measurements own = measure_prediction(samples[sample], predictions[index][sample]);
      results[index].agreement.add(samples[sample], own);
      results[index].difference.add(samples[sample], difference(own, first));
      results[index].value_distance.add(samples[sample].game,
                                        std::abs(predictions[index][sample].value - predictions[0][sample].value));
    }
  }
}

}  // namespace

std::vector<Comparison> compare(std::span<const std::unique_ptr<Predictor>> predictors, const RecordSource& next_record,
                                int limit) {
  std::vector<Comparison> results(predictors.size());
  SampleBlocks blocks(next_record, predictors[0]->block_size(), limit);
  // While one block is predicted, the one before is measured and the one after is read.
  std::vector<Sample> unmeasured;
  Predictions predictions;
  for (std::vector<Sample> samples = blocks.next(); !samples.empty();) {
    auto predicting = std::async(std::launch::async, [&] { return predict_all(predictors, samples, results); });
    measure_all(unmeasured, predictions, results);
    std::vector<Sample> following = blocks.next();
    predictions = predicting.get();
    unmeasured = std::exchange(samples, std::move(following));
  }
  if (unmeasured.empty()) throw Error("the input has games, but no position to measure");
  measure_all(unmeasured, predictions, results);
  return results;
}

}  // namespace tokin::measure
