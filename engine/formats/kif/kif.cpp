#include "engine/formats/kif/kif.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "engine/formats/kif/kif_play.h"
#include "engine/formats/kif/kif_setup.h"
#include "engine/formats/kif/kif_variations.h"
#include "io/encoding.h"

namespace tokin {
namespace {

// Whether the game gives its moves' origins, as KIF does and KI2 does not.
bool gives_origins(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = consume_line(text);
    if (!contains_any(line, {"(", "（"})) continue;
    const KifEntry entry = take_kif_entry(line);
    if (entry.move && entry.move->from != kNoSquare) return true;
  }
  return false;
}

// As trimmed(), and without wide spaces at either end.
std::string_view without_padding(std::string_view text) {
  constexpr std::string_view kWideSpace = "　";
  text = trimmed(text);
  while (consume(text, kWideSpace)) text = trimmed(text);
  while (text.ends_with(kWideSpace)) text = trimmed(text.substr(0, text.size() - kWideSpace.size()));
  return text;
}

// What stands before and after the first colon, of either width.
Header header_of(std::string_view line) {
  constexpr std::string_view kWideColon = "：";
  const std::size_t colon = std::min(line.find(':'), line.find(kWideColon));
  if (colon == std::string_view::npos) return {};
  const std::string_view value = line.substr(colon + (line[colon] == ':' ? 1 : kWideColon.size()));
  return {std::string(without_padding(line.substr(0, colon))), std::string(without_padding(value))};
}

// Reads the headers, and hands the other lines to the main line of play or to the variations.
class KifParser {
 public:
  explicit KifParser(std::string_view bytes)
      : written_(to_utf8(bytes)),
        text_(with_ascii_spaces_and_colons(written_)),
        gives_origins_(gives_origins(text_)),
        main_(gives_origins_) {}

  GameRecord parse(std::uint64_t first_line) {
    std::string_view written = written_;
    std::string_view text = text_;
    for (std::uint64_t number = first_line; !text.empty(); ++number) {
      const std::string_view line = consume_line(text);
      read({classify_kif_line(line), line, consume_line(written), number});
    }
    GameBuilder& game = main_.game;
    if (!game.has_started() && !has_heading_ && !setup_.is_given()) {
      throw Error("line {}: this is not KIF or KI2: it has no board, handicap or moves", first_line);
    }
    game.at_line(game.line(), [&] {
      if (!game.has_started()) start({});
      main_.look_for_result();
    });
    GameRecord record = game.finish();
    if (variations_) variations_->finish(record);
    return record;
  }

 private:
  void read(const KifSourceLine& line) {
    if (line.kind == KifLine::kIgnored) return;
    GameBuilder& game = main_.game;
    const bool is_header = line.kind >= KifLine::kOtherHeader && line.kind <= KifLine::kHeading;
    if (line.kind == KifLine::kVariation && !variations_) {
      // Some versions of ShogiHome wrote a stray 変化 among the headers.
      if (!game.has_started()) return;
      variations_.emplace(game.record, first_number_, setup_.previous_square(), gives_origins_);
    }
    if (variations_ && !is_header) return variations_->read(line);
    game.at_line(line.number, [&] { is_header ? read_header(line) : read_play(line); });
  }

  void read_header(const KifSourceLine& line) {
    GameBuilder& game = main_.game;
    const Header header = header_of(line.written);
    if (line.kind == KifLine::kHeading) {
      has_heading_ = true;
    } else if (line.kind == KifLine::kSignature || line.kind == KifLine::kOtherHeader) {
      if (!line.value.empty()) game.add_header(header.key, header.value);
      if (header.key == "場所" && contains_any(header.value, {"lishogi", "Lishogi"})) setup_.use_lishogi_names();
    } else if (game.has_started()) {
      throw Error("{} comes after the moves", in_quotes(line.text));
    } else if (line.kind == KifLine::kName) {
      std::string& name = game.record.names[line.side.value_or(kBlack)];
      if (!name.empty() && name != header.value) {
        game.warn(fmt::format("the player {} is left out, as another follows before any move", in_quotes(name)));
      }
      name = header.value;
    } else if (line.kind == KifLine::kEvent) {
      game.record.event = header.value;
    } else {
      setup_.read(line);
    }
  }

  void read_play(const KifSourceLine& line) {
    if (line.kind > KifLine::kHeading && !main_.game.has_started()) {
      std::string_view text = line.text;
      const KifEntry first = take_kif_entry(text);
      if (line.kind == KifLine::kUnknown && !(has_heading_ && first.number)) return main_.leave_out(line.text);
      start(first);
    }
    main_.read(line);
  }

  void start(const KifEntry& first) {
    const Position position(setup_.setup(first));
    main_.start(position, setup_.previous_square());
    first_number_ = first.number.value_or(position.move_number());
    if (first_number_ > position.move_number()) {
      main_.game.warn(fmt::format("the moves begin at number {}", first_number_));
    }
  }

  std::string written_;
  // The same lines with ASCII spaces and colons.
  std::string text_;
  bool gives_origins_;
  KifPlay main_;
  KifSetup setup_;
  std::optional<KifVariations> variations_;
  int first_number_ = 1;
  bool has_heading_ = false;
};

}  // namespace

GameRecord parse_kif(std::string_view bytes, std::uint64_t first_line) { return KifParser(bytes).parse(first_line); }

}  // namespace tokin
