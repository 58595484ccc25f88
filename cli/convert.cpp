#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/record_input.h"
#include "engine/formats/kif/kif_writer.h"
#include "io/error.h"

namespace tokin::cli {
namespace {

constexpr auto kOutputFormatChoices =
    std::to_array<std::string_view>({"auto", "csa", "kif", "kifu", "ki2", "ki2u", "usi", "hcpe", "hcpe3", "psv"});

RecordFormat output_format(const std::string& out, const std::string& name) {
  if (const auto format = record_format_named(name == "txt" ? "usi" : name)) return *format;
  throw Error(
      "{} does not end in .csa, .kif, .kifu, .ki2, .usi, .sfen, .hcpe, .hcpe3 or .psv; --out-format can state the "
      "format",
      out);
}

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

}  // namespace

void run_convert(Arguments arguments) {
  std::string out;
  std::string format_choice = "auto";
  bool unfinished_as_draw = false;
  CommandLine line("convert INPUT... --out FILE",
                   "Converts game records. An input is a CSA, KIF, KI2, USI, hcpe, hcpe3 or psv file, a folder, or a\n"
                   "7z, zip or tar archive. Any file, the output too, may end in .xz, .zst or .gz.");
  line.add_options()("out", po::value(&out)->required()->value_name("FILE"), "The file to write.");
  line.add("out-format", format_choice, kOutputFormatChoices, "Its format; auto goes by the extension.");
  line.add("unfinished-as-draw", unfinished_as_draw,
           "Write games without a result to hcpe, hcpe3 and psv as draws, instead of leaving them out.");
  RecordInput input(line);
  if (!line.parse(arguments)) return;

  if (format_choice == "auto") format_choice = extension_of(without_compression(out));
  const RecordFormat format = output_format(out, format_choice);
  input.open("Converting", out);
  const auto file = open_output(out);
  ConvertCounts counts;
  std::string bytes;
  for (GameRecord record; input.next(record);) {
    if (is_training_format(format) && !record.outcome && !unfinished_as_draw) {
      ++counts.unfinished;
      continue;
    }
    bytes = format == RecordFormat::kCsa && counts.games > 0 ? kCsaSeparator : "";
    try {
      append_record(bytes, record, format);
    } catch (const Error& error) {
      input.skip(error.what());
      continue;
    }
    file->write(format_choice == "kif" || format_choice == "ki2" ? in_kif_encoding(bytes) : bytes);
    counts.add(record, format);
  }
  if (counts.unfinished > 0) {
    spdlog::warn("{} games without a result are left out; --unfinished-as-draw keeps them", counts.unfinished);
  }
  if (counts.games == 0 || (is_training_format(format) && counts.positions == 0)) {
    throw Error("there is nothing to write to {}", out);
  }
  file->commit();
  if (is_japanese_format(format) && counts.games > 1) {
    spdlog::warn("{} holds {} games, and most programs read only one from such a file", out, counts.games);
  }
  if (is_training_format(format) && counts.unscored > 0) {
    spdlog::warn("{} positions without a score are written with 0; --scored-only leaves them out", counts.unscored);
  }
  line.print({{"games", counts.games},
              {"positions", counts.positions},
              {"skipped", input.skipped()},
              {"warnings", input.warnings()},
              {"filtered", input.filtered()},
              {"unfinished", counts.unfinished},
              {"positions_without_score", counts.unscored},
              {"seconds", input.seconds()}},
             fmt::format("Wrote {} games with {} positions to {}; {} skipped, {} filtered out\n", counts.games,
                         counts.positions, out, input.skipped(), input.filtered()));
}

}  // namespace tokin::cli
