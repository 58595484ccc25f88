#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/job_conditions.h"
#include "cli/pool_options.h"
#include "cli/record_input.h"
#include "io/error.h"
#include "match/teacher_labeller.h"
#include "selfplay/label_job.h"

namespace tokin::cli {
namespace {

constexpr auto kLabelFormatChoices = std::to_array<std::string_view>({"auto", "hcpe", "hcpe3", "psv"});

struct LabelSettings {
  std::string format = "auto";
  int playouts = 0;
  bool keep_moves = false;
  bool unfinished_as_draw = false;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Out_Format", format, kLabelFormatChoices, "Its format; auto goes by the extension.");
    visit("Playouts", playouts, 0, 100'000'000,
          "For each position; nodes, for a teacher. 0 takes the network's own labels.");
    visit("Keep_Moves", keep_moves, "In hcpe and psv, keep the move played in place of the new best move.");
    visit("Unfinished_As_Draw", unfinished_as_draw,
          "Label games without a result as draws, instead of leaving them out.");
  }
};

// The games of one shard that a training format can hold.
class GamesToLabel {
 public:
  GamesToLabel(RecordInput& input, bool takes_unfinished) : input_(input), takes_unfinished_(takes_unfinished) {}

  // Reads the whole input, to find the shard's part of it.
  void choose(selfplay::Shard shard) {
    std::int64_t games = 0;
    for (GameRecord record; next(record);) ++games;
    const std::int64_t start = shard.start_in(games);
    end_ = start + shard.part_of(games);
    const std::int64_t positions = positions_;
    input_.rewind();
    is_rewound_ = true;
    games_ = 0;
    for (GameRecord record; games_ < start && next(record);) continue;
    positions_ = 0;
    expected_positions_ = positions / shard.count;
  }

  bool next(GameRecord& record) {
    while (games_ < end_ && input_.next(record)) {
      if (!record.outcome && !takes_unfinished_) {
        if (!is_rewound_) ++unfinished_;
      } else if (record.start.king_square(kBlack) == kNoSquare || record.start.king_square(kWhite) == kNoSquare) {
        input_.skip("a king is missing, which a packed position needs");
      } else {
        ++games_;
        positions_ += record.moves.empty() ? 1 : std::ranges::count_if(record.moves, &RecordedMove::is_sample);
        return true;
      }
    }
    return false;
  }

  std::int64_t unfinished() const { return unfinished_; }
  std::int64_t positions_read() const { return positions_; }
  // Roughly.
  double positions_in_all() const {
    return expected_positions_ > 0 ? 1.0 * expected_positions_ : 1.0 * positions_ / input_.reader().fraction();
  }

 private:
  RecordInput& input_;
  bool takes_unfinished_;
  bool is_rewound_ = false;
  std::int64_t end_ = std::numeric_limits<std::int64_t>::max();
  std::int64_t games_ = 0;
  std::int64_t positions_ = 0;
  std::int64_t unfinished_ = 0;
  std::int64_t expected_positions_ = 0;
};

RecordFormat format_of_labels(const std::string& out, const std::string& choice) {
  const std::optional<RecordFormat> format =
      choice == "auto" ? record_format_of_file(out) : record_format_named(choice);
  if (format && is_training_format(*format)) return *format;
  throw Error("{} does not end in .hcpe, .hcpe3 or .psv; --out-format can state the format", out);
}

}  // namespace

void run_label(Arguments arguments) {
  CommandLine line(
      "label INPUT... --playouts N --out FILE",
      "Gives positions new scores and candidate moves, and keeps their results and their order. The inputs\n"
      "are those of 'tokin convert'. The same command continues an interrupted job.");
  std::string out;
  std::string shard_text = "0/1";
  LabelSettings settings;
  match::Teacher teacher;
  line.add_options()("out", po::value(&out)->required()->value_name("FILE"),
                     "NAME.hcpe, .hcpe3 or .psv, and then optionally .zst, .xz or .gz.");
  line.add_settings(settings);
  line.add("shard", shard_text, "I/N: label the Ith of N stretches of the games.");
  add_teacher_flags(line, teacher, "Ask this USI engine instead, in --threads copies.");
  RecordInput input(line);
  PoolOptions options(line, {.search_extension = false});
  if (!line.parse(arguments)) return;
  const bool has_teacher = !teacher.command.empty();
  if (has_teacher && settings.playouts == 0 && teacher.byoyomi == 0)
    throw Error("give the teacher a limit: --playouts for its nodes, or --teacher-byoyomi");
  teacher.nodes = settings.playouts;
  teacher.processes = options.threads();
  const auto shard = selfplay::Shard::parse(shard_text);
  const RecordFormat format = format_of_labels(out, settings.format);
  settings.format = kRecordFormatChoices[static_cast<int>(format) + 1];
  const bool is_network_alone = !has_teacher && settings.playouts == 0;

  input.open("Labelling", out);
  input.require_outside_folders(out);
  input.keep_partial_input();
  if (shard.count > 1 && !input.can_rewind()) throw Error("--shard reads the input twice, so that cannot be a pipe");
  mcts::Settings search = options.search();
  const bool has_search = !has_teacher && !is_network_alone;
  auto conditions = conditions_of("label", settings_of(settings, search));
  conditions.merge(conditions_of_source(teacher, options.network(), shard));
  nn::Settings network = options.network();
  selfplay::JobFile file = open_job(line, out, conditions, settings_of(search), network);

  std::unique_ptr<nn::Evaluator> evaluator;
  std::unique_ptr<selfplay::Labeller> labeller;
  if (has_teacher) labeller = match::make_teacher_labeller(teacher);
  if (has_search)
    labeller = selfplay::make_search_labeller(options.open(std::array{network}), settings.playouts, search);
  if (is_network_alone) {
    evaluator = load_evaluator(network.for_inspection());
    labeller = selfplay::make_network_labeller(*evaluator, options.threads(), format == RecordFormat::kHcpe3);
  }
  GamesToLabel games(input, settings.unfinished_as_draw);
  // Only beside the network alone does it cost much to count first, which makes the progress exact.
  if (shard.count > 1 || (!is_network_alone && input.can_rewind())) games.choose(shard);
  selfplay::LabelJob job([&](GameRecord& record) { return games.next(record); }, file, {format, settings.keep_moves});

  const std::int64_t earlier = games.positions_read();
  ProgressBar& progress = input.take_progress();
  const Stopwatch stopwatch;
  const auto rate = [&] { return static_cast<double>(labeller->labelled()) / stopwatch.seconds(); };
  catch_interrupts();
  const bool is_complete = job.run(*labeller, [&] {
    const std::int64_t labelled = labeller->labelled();
    progress.update(static_cast<double>(labelled) / (games.positions_in_all() - static_cast<double>(earlier)),
                    "{} positions, {:.0f}/s", earlier + labelled, rate());
    return !was_interrupted();
  });
  input.close();

  const selfplay::Tally tally = file.state().tally;
  if (games.unfinished() > 0) {
    spdlog::warn("{} games without a result are left out; --unfinished-as-draw keeps them", games.unfinished());
  }
  if (tally.moves > tally.positions) {
    spdlog::warn("{} positions are left out, as the teacher gave no score", tally.moves - tally.positions);
  }
  if (is_complete && tally.positions == 0) throw Error("there is no labelled position to write to {}", out);
  line.print({{"games", tally.games},
              {"positions", tally.positions},
              {"positions_without_label", tally.moves - tally.positions},
              {"skipped", input.skipped()},
              {"warnings", input.warnings()},
              {"filtered", input.filtered()},
              {"unfinished", games.unfinished()},
              {"is_whole", is_complete && !input.unread()},
              {"seconds", stopwatch.seconds()},
              {"positions_per_second", rate()}},
             fmt::format("{} has {} games with {} positions; this run labelled {:.0f} a second\n", out, tally.games,
                         tally.positions, rate()));
  if (!is_complete) throw Error("interrupted; the same command continues the job");
  if (input.unread()) throw Error("{}; {} holds only the games that were read", input.unread()->what(), out);
}

}  // namespace tokin::cli
