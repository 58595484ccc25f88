#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>

#include "book/openings.h"
#include "cli/backends.h"
#include "cli/commands.h"
#include "cli/shipped_files.h"
#include "engine/formats/sfen.h"
#include "engine/rules/movegen.h"
#include "io/cores.h"
#include "io/error.h"
#include "io/files.h"
#include "io/text.h"
#include "nn/quantization.h"
#include "nn/softmax.h"

namespace tokin::cli {
namespace {

class Checkup {
 public:
  void pass(std::string_view subject, std::string_view finding) { add(subject, "ok", finding, ""); }
  // Tokin plays all the same.
  void warn(std::string_view subject, std::string_view finding, std::string_view remedy) {
    add(subject, "warning", finding, remedy);
  }
  void fail(std::string_view subject, std::string_view finding, std::string_view remedy) {
    add(subject, "fault", finding, remedy);
    faults_.emplace_back(subject);
  }

  // Throws after printing if there is a fault.
  void report(const CommandLine& line) const {
    line.print({{"ok", faults_.empty()}, {"checks", checks_}}, text_);
    if (!faults_.empty()) throw Error("faults found in: {}", fmt::join(faults_, ", "));
  }

 private:
  void add(std::string_view subject, std::string_view status, std::string_view finding, std::string_view remedy) {
    Json& check = checks_[std::string(subject)] = {{"status", status}, {"finding", finding}};
    text_ += fmt::format("{:<9}{:<11}{}\n", status, subject, finding);
    if (remedy.empty()) return;
    check["remedy"] = remedy;
    text_ += fmt::format("{:<20}{}\n", "", remedy);
  }

  Json checks_ = Json::object();
  std::string text_;
  std::vector<std::string> faults_;
};

// What follows the colon in a "key: value" file of Linux; empty elsewhere.
std::string system_fact(const char* file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(key)) return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  return "";
}

std::string describe_processor() {
  const std::string name = system_fact("/proc/cpuinfo", "model name");
  return fmt::format("{}, {} threads, {}", name.empty() ? "unknown" : name, usable_cores(), nn::cpu_instructions());
}

std::string describe_settings(nn::Settings settings) {
  std::vector<std::string> words;
  settings.declare([&](std::string_view name, const auto& value, const auto&...) {
    if (name != "DNN_Model" && name != "DNN_Runtime_File") words.push_back(fmt::format("{}={}", name, value));
  });
  return fmt::format("{}", fmt::join(words, " "));
}

std::optional<nn::Model> check_model(Checkup& checkup, const nn::Settings& settings) {
  const std::filesystem::path file = model_file(settings);
  try {
    nn::Model model = nn::read_model(settings);
    checkup.pass("model", fmt::format("{}: {}", path_text(file), model.network ? model.summary() : "for ONNX Runtime"));
    return model;
  } catch (const Error& error) {
    std::error_code ignored;
    checkup.fail("model", error.what(),
                 settings.model.empty() ? "Install Tokin again, or name a network with --model."
                 : std::filesystem::exists(file, ignored)
                     ? "Copy or export the network again, as ONNX in dlshogi's layout."
                     : "Correct the path, or leave it out for Tokin's own network.");
    return std::nullopt;
  }
}

// Returns positions to compare outputs on.
std::vector<Position> check_openings(Checkup& checkup) {
  constexpr std::size_t kPositions = 8;
  const std::filesystem::path file = openings_file();
  std::vector<Position> positions = {parse_game("startpos").position()};
  try {
    const std::vector<Game> openings = book::read_openings(file);
    checkup.pass("openings", fmt::format("{}: {} lines", path_text(file), openings.size()));
    for (const Game& game : openings) {
      if (positions.size() < kPositions) positions.push_back(game.position());
    }
  } catch (const Error& error) {
    checkup.warn("openings", error.what(), "Install Tokin again, or give matches a list with --openings.");
  }
  return positions;
}

std::unique_ptr<nn::Evaluator> check_evaluator(Checkup& checkup, const nn::Model& model, const nn::Settings& settings) {
  try {
    auto evaluator = nn::make_evaluator(model, settings, [&](const Message& message) {
      if (message.level != Level::kInfo) checkup.warn("gpu", message.text, message.remedy);
    });
    checkup.pass("evaluator", fmt::format("{}, batches of {}", evaluator->description(), evaluator->batch_size()));
    return evaluator;
  } catch (const nn::NoGpu& error) {
    checkup.fail("gpu", error.what(), error.remedy());
    return nullptr;
  } catch (const Error& error) {
    checkup.fail("evaluator", error.what(),
                 !error.remedy().empty() ? error.remedy()
                 : model.network
                     ? "Try the default settings, a smaller --batch-size, or --backend cpu to do without the GPU."
                     : "Install ONNX Runtime, try --provider cpu, or export the network again in dlshogi's layout.");
    return nullptr;
  }
}

// For each position, the winning chance and then the probability of each legal move.
std::vector<float> probabilities_of(nn::Evaluator& evaluator, std::span<const Position> positions) {
  std::vector<float> numbers;
  const auto batch = evaluator.make_batch();
  while (!positions.empty()) {
    const auto part = positions.first(std::min<std::size_t>(positions.size(), evaluator.batch_size()));
    positions = positions.subspan(part.size());
    batch->clear();
    for (const Position& position : part) batch->add(position, legal_moves(position));
    batch->submit();
    batch->wait();
    for (int index = 0; index < std::ssize(part); ++index) {
      const nn::Evaluation result = batch->result(index);
      numbers.push_back(result.value);
      std::ranges::copy(nn::softmax(result.logits), std::back_inserter(numbers));
    }
  }
  return numbers;
}

void check_outputs(Checkup& checkup, const nn::Network& network, nn::Evaluator& evaluator, const nn::Settings& settings,
                   std::span<const Position> positions) {
  constexpr std::string_view kRemedy =
      "Try --precision fp16-tc --sums fp32. If that fails too, update the driver, or use --backend cpu "
      "--cpu-precision fp32.";
  const std::string precision =
      evaluator.attributes().shares_cores ? nn::cpu_precision_for(network, settings) : settings.precision;
  const double limit = precision == "fp32" ? 1e-3 : precision == "int8" || precision.ends_with("8-tc") ? 0.15 : 0.02;
  try {
    const auto reference =
        nn::make_evaluator(network, {.backend = "cpu", .batch_size = 1, .cpu_precision = "fp32"}, {});
    const std::vector<float> expected = probabilities_of(*reference, positions);
    double difference = 0;
    // Several GPUs take batches in turn.
    for (int turn = 0; turn < evaluator.attributes().devices; ++turn) {
      const std::vector<float> actual = probabilities_of(evaluator, positions);
      for (std::size_t index = 0; index < actual.size(); ++index)
        difference = std::max<double>(difference, std::abs(actual[index] - expected[index]));
    }
    const std::string finding = fmt::format(
        "values and move probabilities of {} positions differ by up to {:.2g} from the CPU's in fp32, one at a time "
        "(limit {})",
        positions.size(), difference, limit);
    if (difference > limit) throw Error("{}", finding);
    checkup.pass("outputs", finding);
  } catch (const Error& error) {
    checkup.fail("outputs", error.what(), kRemedy);
  }
}

// Most networks run without it. Where this one does not, the check of the GPU says so.
void check_cudnn(Checkup& checkup) try { checkup.pass("cudnn", nn::cudnn_version()); } catch (const Error& error) {
  checkup.pass("cudnn",
               fmt::format("needed only for some networks and precisions: {}. {}", error.what(), error.remedy()));
}

}  // namespace

void run_doctor(Arguments arguments) {
  nn::Settings settings;
  CommandLine line("doctor",
                   "Checks the hardware, the network and the settings, and says what to do about each fault.\n"
                   "It fails only if Tokin could not play correctly with these settings.");
  line.add_settings(settings);
  if (!line.parse(arguments)) return;

  Checkup checkup;
  checkup.pass("program", fmt::format("Tokin {} in {}", TOKIN_VERSION, path_text(program_folder())));
  checkup.pass("processor", describe_processor());
  if (settings.backend != "cpu") {
    if (const std::string cuda = nn::driver_version(); !cuda.empty()) {
      checkup.pass("driver", "runs CUDA up to " + cuda);
      check_cudnn(checkup);
    }
  }
  checkup.pass("settings", describe_settings(settings));
  const std::vector<Position> positions = check_openings(checkup);
  if (const auto model = check_model(checkup, settings)) {
    if (const auto evaluator = check_evaluator(checkup, *model, settings); evaluator && model->network)
      check_outputs(checkup, *model->network, *evaluator, settings, positions);
  }
  checkup.report(line);
}

}  // namespace tokin::cli
