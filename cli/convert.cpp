#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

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
  input.keep_variations();
  const auto file = open_output(out);
  // The games that could be read are written before this error is given.
  std::optional<PartlyUnread> unread;
  const auto read_next = [&](GameRecord& record) {
    try {
      return input.next(record);
    } catch (const PartlyUnread& error) {
      unread = error;
      return false;
    }
  };
  ConvertCounts counts;
  LeftOut left_out;
  std::string bytes;
  for (GameRecord record; read_next(record);) {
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
    left_out.add(record, format, input.reader());
  }
  if (counts.unfinished > 0) {
    spdlog::warn("{} games without a result are left out; --unfinished-as-draw keeps them", counts.unfinished);
  }
  if (counts.games == 0 || (is_training_format(format) && counts.positions == 0)) {
    throw Error("there is nothing to write to {}", out);
  }
  file->commit();
  left_out.warn(out);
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
              {"left_out", left_out.parts},
              {"is_whole", !unread},
              {"seconds", input.seconds()}},
             fmt::format("Wrote {} games with {} positions to {}; {} skipped, {} filtered out\n", counts.games,
                         counts.positions, out, input.skipped(), input.filtered()));
  if (unread) throw Error("{}; {} holds only the games that were read", unread->what(), out);
}

}  // namespace tokin::cli
