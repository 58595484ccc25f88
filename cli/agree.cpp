#include <fmt/format.h>

#include <future>
#include <nlohmann/json.hpp>

#include "cli/agreement_report.h"
#include "cli/backends.h"
#include "cli/commands.h"
#include "cli/record_input.h"
#include "cli/stopwatch.h"
#include "io/error.h"
#include "nn/onnx_import.h"
#include "selfplay/predictor.h"

namespace tokin::cli {
namespace {

using selfplay::Sample;

struct AgreeSettings {
  nn::Settings network;
  std::vector<std::string> models;
  std::vector<std::string> precisions;
  mcts::Settings search;
  int playouts = 0;
  int threads = 0;
  int limit = 0;
};

struct Contender {
  std::unique_ptr<nn::Evaluator> evaluator;
  std::unique_ptr<selfplay::Predictor> predictor;
};

void add_agree_flags(CommandLine& line, AgreeSettings& settings) {
  line.add("playouts", settings.playouts, 0, 100'000'000, "Measure the move and value after a search; 0 for none.");
  line.add("limit", settings.limit, 0, 2'000'000'000, "Stop after this many positions; 0 for all.");
  line.add("threads", settings.threads, 0, 256, "Threads that fill batches. 0 chooses by the hardware.");
  line.add_options()("model", po::value(&settings.models)->value_name("FILE"),
                     "The ONNX network. Repeat it to compare several.")(
      "precision", po::value(&settings.precisions)->value_name("NAME"),
      fmt::format("One of {}. Repeat it to compare several.", fmt::join(nn::kPrecisions, "|")).c_str());
  line.add_settings(settings.network, {"DNN_Model", "DNN_Precision"});
  line.add_settings(settings.search, {"Virtual_Loss", "Batch_Growth"});
}

// Every model in every precision.
std::vector<Contender> load_contenders(AgreeSettings settings, std::vector<AgreementResult>& results) {
  if (settings.models.empty()) settings.models = {settings.network.model};
  if (settings.precisions.empty()) settings.precisions = {settings.network.precision};
  std::vector<Contender> contenders;
  for (const std::string& model : settings.models) {
    settings.network.model = model;
    const nn::Network network = nn::import_onnx(model_file(settings.network));
    for (const std::string& precision : settings.precisions) {
      settings.network.precision = CommandLine::choose("precision", precision, nn::kPrecisions);
      auto evaluator = make_evaluator(network, settings.network);
      auto predictor = selfplay::make_predictor(*evaluator, settings.threads, settings.playouts, settings.search);
      results.push_back({path_text(model_file(settings.network)), evaluator->description(), evaluator->batch_size()});
      contenders.push_back({std::move(evaluator), std::move(predictor)});
    }
  }
  return contenders;
}

// Hands out the input's positions in blocks.
class SampleBlocks {
 public:
  SampleBlocks(RecordInput& input, std::size_t block_size, int limit)
      : input_(input), block_size_(block_size), left_(limit > 0 ? limit : std::numeric_limits<std::size_t>::max()) {}

  // Empty at the end.
  std::vector<Sample> next() {
    std::vector<Sample> samples;
    samples.reserve(block_size_ + block_size_ / 8);
    while (samples.size() < std::min(block_size_, left_) && has_more_ && (has_more_ = input_.next(record_))) {
      selfplay::append_samples(record_, games_++, samples);
    }
    if (samples.size() > left_) samples.erase(samples.begin() + static_cast<std::ptrdiff_t>(left_), samples.end());
    left_ -= samples.size();
    return samples;
  }

 private:
  RecordInput& input_;
  std::size_t block_size_;
  std::size_t left_;
  GameRecord record_;
  std::uint64_t games_ = 0;
  bool has_more_ = true;
};

using Predictions = std::vector<std::vector<selfplay::Prediction>>;

Predictions predict_all(std::span<const Contender> contenders, std::span<const Sample> samples,
                        std::span<AgreementResult> results) {
  Predictions predictions;
  for (std::size_t index = 0; index < contenders.size(); ++index) {
    const Stopwatch stopwatch;
    predictions.push_back(contenders[index].predictor->predict(samples));
    results[index].seconds += stopwatch.seconds();
  }
  return predictions;
}

void mark_all(std::span<const Sample> samples, const Predictions& predictions, std::span<AgreementResult> results) {
  for (std::size_t sample = 0; sample < samples.size(); ++sample) {
    const selfplay::Marks first = selfplay::mark(samples[sample], predictions[0][sample]);
    results[0].agreement.add(samples[sample], first);
    for (std::size_t index = 1; index < results.size(); ++index) {
      const selfplay::Marks marks = selfplay::mark(samples[sample], predictions[index][sample]);
      results[index].agreement.add(samples[sample], marks);
      results[index].difference.add(samples[sample], selfplay::difference(marks, first));
    }
  }
}

}  // namespace

void run_agree(Arguments arguments) {
  CommandLine line("agree FILE_OR_FOLDER...",
                   "Measures how often a network finds the move and the result of game records or training data, and\n"
                   "how far its value is from their scores. Further models or precisions are compared with the first.");
  RecordInput input(line);
  AgreeSettings settings;
  add_agree_flags(line, settings);
  if (!line.parse(arguments)) return;

  input.open("Agreement");
  std::vector<AgreementResult> results;
  const std::vector<Contender> contenders = load_contenders(settings, results);
  // Large enough to keep the back end busy, small enough to keep the progress bar moving.
  const nn::Evaluator& evaluator = *contenders[0].evaluator;
  const int block = evaluator.attributes().rough_rate / (settings.playouts > 0 ? 56 : 14);
  SampleBlocks blocks(input, std::max(block, 8 * evaluator.batch_size()), settings.limit);

  // While one block is predicted, the one before is marked and the one after is read.
  const Stopwatch stopwatch;
  std::vector<Sample> unmarked;
  Predictions predictions;
  for (std::vector<Sample> samples = blocks.next(); !samples.empty();) {
    auto predicting = std::async(std::launch::async, [&] { return predict_all(contenders, samples, results); });
    mark_all(unmarked, predictions, results);
    std::vector<Sample> following = blocks.next();
    predictions = predicting.get();
    unmarked = std::exchange(samples, std::move(following));
  }
  if (unmarked.empty()) throw Error("the input has games, but no position to measure");
  mark_all(unmarked, predictions, results);
  input.close();

  const AgreementRun run{results, settings.playouts, input.skipped(), stopwatch.seconds()};
  line.print(to_json(run), to_text(run));
}

}  // namespace tokin::cli
