#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/record_input.h"
#include "engine/formats/game_split.h"
#include "engine/formats/record_writer.h"
#include "io/error.h"

namespace tokin::cli {
namespace {

constexpr auto kOutputFormatChoices =
    std::to_array<std::string_view>({"auto", "csa", "kif", "kifu", "ki2", "ki2u", "usi", "hcpe", "hcpe3", "psv"});

struct ConvertSettings {
  std::string format = "auto";
  bool unfinished_as_draw = false;
  bool shuffle = false;
  int shuffle_megabytes = 256;
  int seed = 1;

  template <class Visit>
  void declare(Visit&& visit) {
    visit("Out_Format", format, kOutputFormatChoices, "Its format; auto goes by the extension.");
    visit("Unfinished_As_Draw", unfinished_as_draw,
          "Write games without a result to hcpe, hcpe3 and psv as draws, instead of leaving them out.");
    visit("Shuffle", shuffle, "Write the games in random order; to hcpe and psv, the positions.");
    visit("Shuffle_Megabytes", shuffle_megabytes, 1, 1 << 20, "Memory for shuffling each output. More goes to disk.");
    visit("Seed", seed, 0, 2'000'000'000, "Another seed gives another order and another split.");
  }
};

struct ConvertCounts {
  std::uint64_t games = 0;
  std::uint64_t positions = 0;
  std::uint64_t unscored = 0;
  std::uint64_t unfinished = 0;

  void add(const GameRecord& record, RecordFormat format) {
    ++games;
    for (const RecordedMove& move : record.moves) {
      if (is_training_format(format) && !move.is_sample) continue;
      ++positions;
      if (!move.score) ++unscored;
    }
  }
};

// What the output's format cannot hold, gathered for one warning.
struct LeftOut {
  std::vector<std::string_view> parts;
  std::string first_place;
  std::uint64_t games = 0;

  void add(const GameRecord& record, RecordFormat format, const RecordReader& reader) {
    const std::vector<std::string_view> of_game = parts_left_out(record, format);
    if (of_game.empty()) return;
    if (games++ == 0) first_place = of_game[0] == "variations" ? reader.place_of_variations(record) : reader.place();
    for (const std::string_view part : of_game) {
      if (std::ranges::find(parts, part) == parts.end()) parts.push_back(part);
    }
  }

  void warn(std::string_view out) const {
    if (games == 0) return;
    spdlog::warn("{}: the {} are left out{}, as {} cannot hold them", first_place, fmt::join(parts, " and "),
                 games > 1 ? fmt::format(" of {} games from here on", games) : "", out);
  }
};

// One file that is written.
struct ConvertOutput {
  ConvertOutput(const std::string& path, const ConvertSettings& settings)
      : name(path), format(output_format(path, settings.format)), file(open_output(path)), writer(*file, format) {
    if (settings.shuffle) writer.shuffle(settings.seed, std::size_t{1 << 20} * settings.shuffle_megabytes);
  }

  void add(const GameRecord& record, RecordInput& input, bool takes_unfinished) {
    if (is_training_format(format.format) && !record.outcome && !takes_unfinished) {
      ++counts.unfinished;
    } else if (const std::optional<std::string> refusal = writer.write(record)) {
      input.skip(*refusal);
    } else {
      counts.add(record, format.format);
      left_out.add(record, format.format, input.reader());
    }
  }

  void require_games() const {
    if (counts.unfinished > 0) {
      spdlog::warn("{} games without a result are left out; --unfinished-as-draw keeps them", counts.unfinished);
    }
    if (counts.games == 0 || (is_training_format(format.format) && counts.positions == 0)) {
      throw Error("there is nothing to write to {}", name);
    }
  }

  void finish() {
    writer.finish();
    file->finish();
  }

  void commit() {
    file->commit();
    left_out.warn(name);
    if (is_japanese_format(format.format) && counts.games > 1) {
      spdlog::warn("{} holds {} games, and most programs read only one from such a file", name, counts.games);
    }
    if (is_training_format(format.format) && counts.unscored > 0) {
      spdlog::warn("{} positions without a score are written with 0; --scored-only leaves them out", counts.unscored);
    }
  }

  std::string summary() const {
    return fmt::format("{} games with {} positions to {}", counts.games, counts.positions, name);
  }

  std::string name;
  OutputFormat format;
  std::unique_ptr<OutputFile> file;
  RecordWriter writer;
  ConvertCounts counts;
  LeftOut left_out;
};

}  // namespace

void run_convert(Arguments arguments) {
  std::string out;
  std::string test_out;
  double test_share = 0.05;
  ConvertSettings settings;
  CommandLine line("convert INPUT... --out FILE",
                   "Converts game records. An input is a CSA, KIF, KI2, USI, hcpe, hcpe3 or psv file, a folder, or a\n"
                   "7z, zip or tar archive. Any file, the output too, may end in .xz, .zst or .gz.");
  line.add_options()("out", po::value(&out)->required()->value_name("FILE"), "The file to write.");
  line.add_settings(settings);
  line.add_options()("test-out", po::value(&test_out)->value_name("FILE"),
                     "Split some whole games off into this file.")(
      "test-share", po::value(&test_share)->default_value(test_share, "0.05")->value_name("X"), "Their share.");
  RecordInput input(line);
  if (!line.parse(arguments)) return;
  if (line.given("test-share") && test_out.empty()) throw Error("--test-share needs --test-out");
  if (!(test_share > 0 && test_share < 1)) throw Error("--test-share must be between 0 and 1, not {}", test_share);

  input.open("Converting", out);
  input.keep_variations();
  input.keep_partial_input();
  ConvertOutput output(out, settings);
  std::optional<ConvertOutput> test;
  if (!test_out.empty()) {
    const auto resolved = [](const std::string& path) {
      return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    };
    if (resolved(test_out) == resolved(out)) throw Error("--test-out and --out are both {}", out);
    input.check_output(test_out);
    test.emplace(test_out, settings);
  }
  GameSplit split(test_share, settings.seed);
  for (GameRecord record; input.next(record);) {
    (test && split.is_split_off(record) ? *test : output).add(record, input, settings.unfinished_as_draw);
  }
  output.require_games();
  if (test) test->require_games();
  // Both first, or a new training set could be left beside an old test set that shares its games.
  output.finish();
  if (test) test->finish();
  output.commit();
  if (test) test->commit();

  const ConvertCounts& counts = output.counts;
  Json result = {{"games", counts.games},
                 {"positions", counts.positions},
                 {"skipped", input.skipped()},
                 {"warnings", input.warnings()},
                 {"filtered", input.filtered()},
                 {"unfinished", counts.unfinished + (test ? test->counts.unfinished : 0)},
                 {"positions_without_score", counts.unscored + (test ? test->counts.unscored : 0)},
                 {"left_out", output.left_out.parts},
                 {"is_whole", !input.unread()},
                 {"seconds", input.seconds()}};
  if (test) result.update({{"test_games", test->counts.games}, {"test_positions", test->counts.positions}});
  line.print(result, fmt::format("Wrote {}{}; {} skipped, {} filtered out\n", output.summary(),
                                 test ? " and " + test->summary() : "", input.skipped(), input.filtered()));
  if (input.unread()) throw Error("{}; {} holds only the games that were read", input.unread()->what(), out);
}

}  // namespace tokin::cli
