#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "cli/agreement_report.h"
#include "cli/backends.h"
#include "cli/commands.h"
#include "cli/record_input.h"
#include "io/stopwatch.h"
#include "measure/comparison.h"

namespace tokin::cli {
namespace {

struct AgreeSettings {
  nn::Settings network;
  std::vector<std::string> models;
  std::vector<std::string> precisions;
  std::vector<std::string> cpu_precisions;
  mcts::Settings search;
  int playouts = 0;
  int threads = 0;
  int limit = 0;
};

// Each predictor runs on the evaluator at its index.
struct LoadedModels {
  std::vector<std::unique_ptr<nn::Evaluator>> evaluators;
  std::vector<std::unique_ptr<measure::Predictor>> predictors;
};

void add_agree_flags(CommandLine& line, AgreeSettings& settings) {
  line.add("playouts", settings.playouts, 0, 100'000'000, "Measure the move and value after a search; 0 for none.");
  line.add("limit", settings.limit, 0, 2'000'000'000, "Stop after this many positions; 0 for all.");
  line.add("threads", settings.threads, 0, 256, "Threads that fill batches. 0 chooses by the hardware.");
  line.add_options()("model", po::value(&settings.models)->value_name("FILE"),
                     "The ONNX network. Repeat it to compare several.")(
      "precision", po::value(&settings.precisions)->value_name("NAME"),
      fmt::format("One of {}. Repeat it to compare several.", fmt::join(nn::kPrecisions, "|")).c_str())(
      "cpu-precision", po::value(&settings.cpu_precisions)->value_name("NAME"),
      fmt::format("One of {}; auto is fp32 here. Repeat it to compare several.", fmt::join(nn::kCpuPrecisions, "|"))
          .c_str());
  line.add_settings(settings.network, {"DNN_Model", "DNN_Precision", "DNN_CPU_Precision"});
  line.add_settings(settings.search, {"Virtual_Loss", "Batch_Growth"});
}

// Every model in every precision.
LoadedModels load_models(AgreeSettings settings, std::vector<AgreementResult>& results) {
  if (settings.models.empty()) settings.models = {settings.network.model};
  if (settings.precisions.empty()) settings.precisions = {settings.network.precision};
  if (settings.cpu_precisions.empty()) settings.cpu_precisions = {settings.network.cpu_precision};
  LoadedModels models;
  for (const std::string& model : settings.models) {
    settings.network.model = model;
    const nn::Model network = nn::read_model(settings.network);
    for (const std::string& precision : settings.precisions) {
      settings.network.precision = CommandLine::choose("precision", precision, nn::kPrecisions);
      for (const std::string& cpu_precision : settings.cpu_precisions) {
        settings.network.cpu_precision = CommandLine::choose("cpu-precision", cpu_precision, nn::kCpuPrecisions);
        auto evaluator = make_evaluator(network, settings.network.for_inspection());
        auto predictor = measure::make_predictor(*evaluator, settings.threads, settings.playouts, settings.search);
        results.push_back({path_text(model_file(settings.network)), evaluator->description(), evaluator->batch_size()});
        models.evaluators.push_back(std::move(evaluator));
        models.predictors.push_back(std::move(predictor));
      }
    }
  }
  return models;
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
  const LoadedModels models = load_models(settings, results);
  const Stopwatch stopwatch;
  const std::vector<measure::Comparison> comparisons = measure::compare(
      models.predictors, [&](GameRecord& record) { return input.next(record); }, settings.limit);
  for (std::size_t index = 0; index < results.size(); ++index) results[index].measured = comparisons[index];
  input.close();

  const AgreementRun run{results, settings.playouts, input.skipped(), stopwatch.seconds()};
  line.print(to_json(run), to_text(run));
}

}  // namespace tokin::cli
