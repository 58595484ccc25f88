#include "engine/formats/kif/kif.h"

#include <utility>

#include "engine/formats/game_builder.h"
#include "engine/formats/kif/kif_endings.h"
#include "engine/formats/kif/kif_setup.h"
#include "engine/formats/sfen.h"
#include "io/encoding.h"

namespace tokin {
namespace {

// "( 1:05/00:12:30)" is 65 seconds. Empty if the brackets hold no time.
std::optional<int> take_kif_time(std::string_view& text) {
  std::string_view rest = text;
  if (!japanese::take_any(rest, {"(", "（"})) return std::nullopt;
  const std::size_t end = std::min({rest.size(), rest.find(')'), rest.find("）")});
  std::string_view fields = rest.substr(0, std::min(end, rest.find('/')));
  if (japanese::mentions_move(rest.substr(0, end))) return std::nullopt;
  text = rest.substr(end);
  japanese::take_any(text, {")", "）"});
  if (fields.find(':') == std::string_view::npos) return std::nullopt;
  std::int64_t milliseconds = 0;
  while (!fields.empty()) {
    const std::string_view field = fields.substr(0, fields.find(':'));
    const auto part = parse_thousandths(trimmed(field));
    if (!part || *part < 0) return std::nullopt;
    milliseconds = std::min<std::int64_t>(milliseconds * 60 + *part, INT32_MAX);
    fields.remove_prefix(std::min(fields.size(), field.size() + 1));
  }
  return static_cast<int>(milliseconds);
}

// Whether the game gives its moves' origins, as KIF does and KI2 does not.
bool gives_origins(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = consume_line(text);
    const KifEntry entry = take_kif_entry(line);
    if (entry.move && entry.move->from != kNoSquare) return true;
  }
  return false;
}

// Without the wide spaces at its ends too.
std::string_view without_padding(std::string_view text) {
  constexpr std::string_view kWideSpace = "　";
  text = trimmed(text);
  while (consume(text, kWideSpace)) text = trimmed(text);
  while (text.ends_with(kWideSpace)) text = trimmed(text.substr(0, text.size() - kWideSpace.size()));
  return text;
}

// What stands before and after the first sign, in either width.
std::pair<std::string_view, std::string_view> split_at(std::string_view line, char narrow, std::string_view wide) {
  const std::size_t at = std::min(line.find(narrow), line.find(wide));
  if (at == std::string_view::npos) return {line, {}};
  return {line.substr(0, at), line.substr(at + (line[at] == narrow ? 1 : wide.size()))};
}

class KifParser {
 public:
  GameRecord parse(std::string_view original, std::uint64_t first_line) {
    unread_ = original;
    first_unread_ = first_line;
    const std::string text = with_ascii_spaces_and_colons(std::string(original));
    gives_origins_ = gives_origins(text);
    game_.read_lines(text, first_line, [this](std::string_view line) { read_line(line); });
    if (!game_.has_started()) {
      if (!has_heading_ && !setup_.is_given()) {
        throw Error("line {}: this is not KIF or KI2: it has no board, handicap or moves", first_line);
      }
      game_.at_latest_line([this] { start({}); });
    }
    if (!game_.record.outcome && !closing_comment_.empty()) read_closing_comment();
    return game_.finish();
  }

 private:
  // Users' words keep their wide spaces and colons. It can be asked for once.
  std::string_view line_as_written() {
    std::string_view line;
    for (; first_unread_ <= game_.line(); ++first_unread_) line = consume_line(unread_);
    return line;
  }

  Header header_as_written() {
    const auto [key, value] = split_at(line_as_written(), ':', "：");
    return {std::string(without_padding(key)), std::string(without_padding(value))};
  }

  void read_line(std::string_view text) {
    const KifLine line = classify_kif_line(text);
    if (line.kind == KifLine::kIgnored) return;
    if (line.kind == KifLine::kSignature || line.kind == KifLine::kOtherHeader) {
      if (line.value.empty() || is_in_variation_) return;
      const auto [key, value] = header_as_written();
      game_.add_header(key, value);
    } else if (line.kind == KifLine::kVariation) {
      if (!std::exchange(is_in_variation_, true)) game_.warn("the variations are left out");
    } else if (line.kind == KifLine::kComment) {
      if (!is_in_variation_) read_comment(line.value);
    } else if (line.kind < KifLine::kHeading) {
      read_header(line, text);
    } else if (line.kind == KifLine::kHeading) {
      has_heading_ = true;
    } else if (!is_in_variation_) {
      read_entries(text, line.kind);
    }
  }

  void read_header(const KifLine& line, std::string_view text) {
    if (game_.has_started()) throw Error("{} comes after the moves", in_quotes(text));
    if (line.kind == KifLine::kName) {
      std::string& name = game_.record.names[line.side.value_or(kBlack)];
      const std::string written = header_as_written().value;
      if (!name.empty() && name != written) {
        game_.warn(fmt::format("the player {} is left out, as another follows before any move", in_quotes(name)));
      }
      name = written;
    }
    if (line.kind == KifLine::kEvent) game_.record.event = header_as_written().value;
    setup_.read(line);
  }

  void read_comment(std::string_view text) {
    game_.add_comment(trimmed(split_at(line_as_written(), '*', "＊").second));
    std::string_view rest = text;
    const bool is_ending = take_kif_ending(rest, game_.position()) && rest.empty();
    if (is_ending || contains_any(text, {"にて終局", "により終局"})) closing_comment_ = text;
  }

  void start(const KifEntry& first) {
    game_.start(setup_.setup(first));
    if (first.number > game_.position().move_number()) {
      game_.warn(fmt::format("the moves begin at number {}", first.number.value_or(0)));
    }
  }

  // KIF has one to a line, and KI2 several.
  void read_entries(std::string_view line, KifLine::Kind kind) {
    if (kind == KifLine::kUnknown && !game_.has_started() && !has_heading_) return leave_out(line);
    for (std::string_view rest = line; !rest.empty() && rest[0] != '*' && rest[0] != '#'; rest = trimmed(rest)) {
      const std::string_view before = rest;
      const KifEntry entry = take_kif_entry(rest);
      if (kind == KifLine::kUnknown && !entry.number) return leave_out(line);
      if (!game_.has_started()) start(entry);
      if (entry.number) count(*entry.number);
      if (entry.move) {
        play(*entry.move, trimmed(before.substr(0, before.size() - rest.size())));
      } else if (japanese::take(rest, "まで")) {
        return read_verdict(rest, before);
      } else if (const auto ending = take_kif_ending(rest, game_.position())) {
        game_.end(ending->outcome);
      } else {
        return entry.number ? read_unknown_ending(trimmed(rest), before) : leave_out(before);
      }
      const std::optional<int> milliseconds = take_kif_time(rest);
      if (RecordedMove* move = game_.last_move(); move != nullptr && entry.move) move->milliseconds = milliseconds;
      if (!entry.move) game_.record.ending_milliseconds = milliseconds;
      while (japanese::take_any(rest, {"+", "!", "?", "！", "？", ",", "、", "。"})) continue;
    }
  }

  void count(int number) {
    if (last_number_ && number - 1 != *last_number_) throw Error("move {} follows move {}", number, *last_number_);
    last_number_ = number;
  }

  void play(const japanese::WrittenMove& written, std::string_view text) {
    const RecordedMove* last = game_.last_move();
    std::vector<Move> moves = japanese::moves_that_fit(written, game_.position(),
                                                       last != nullptr ? last->move.to() : setup_.previous_square());
    // KI2 writes 打 only where it is needed. In KIF a move without an origin is a drop.
    if (moves.size() > 1 && moves.back().is_drop()) {
      if (gives_origins_) {
        game_.warn(fmt::format("{} has no origin, and is read as a drop", in_quotes(text)));
        moves = {moves.back()};
      } else {
        moves.pop_back();
      }
    }
    if (moves.size() > 1) {
      throw Error("{} could be any of {} in {}", in_quotes(text), to_usi(moves), to_sfen(game_.position()));
    }
    game_.play(moves.empty() ? Move{} : moves[0], text);
    closing_comment_ = {};
  }

  void leave_out(std::string_view text) {
    if (game_.has_started() && !game_.has_ended() && japanese::mentions_move(text)) {
      throw Error("cannot read the moves in {}", in_quotes(text));
    }
    game_.warn(fmt::format("{} is not understood, and is left out", in_quotes(text)));
  }

  void read_unknown_ending(std::string_view words, std::string_view line) {
    std::string_view rest = words;
    japanese::take_mark(rest);
    if (rest.empty() || japanese::take_count(rest) || japanese::take(rest, "同") || japanese::mentions_move(rest)) {
      throw Error("{} is not a move", in_quotes(line));
    }
    read_sentence(trimmed(words.substr(0, words.find('('))));
  }

  // "まで77手で先手の勝ち" is all that KI2 says about the end.
  void read_verdict(std::string_view text, std::string_view line) {
    const int moves = japanese::take_number(text).value_or(0);
    japanese::take(text, "手");
    japanese::take_any(text, {"で", "にて", "をもって"});
    japanese::take(text, "、");
    if (!text.empty()) read_sentence(trimmed(text));
    // Programs count a foul or the ending as a move, and cshogi counts one more for 持将棋.
    if (moves > game_.position().move_number() + (contains_any(text, {"持将棋"}) ? 1 : 0)) {
      game_.warn(fmt::format("{} counts more moves than there are", in_quotes(line)));
    }
  }

  // 81Dojo ends some games with no more than "*時間切れにて終局".
  void read_closing_comment() {
    if (game_.has_foul() && contains_any(closing_comment_, {"反則"})) {
      return game_.end(game_.mover_loses(Ending::kIllegalMove));
    }
    read_sentence(closing_comment_);
  }

  void read_sentence(std::string_view text) {
    const std::optional<KifEnding> verdict = read_kif_verdict(text, game_.position());
    std::optional<Outcome>& outcome = game_.record.outcome;
    if (!verdict) {
      if (!outcome) game_.end_in_unknown_way(text);
      return;
    }
    if (outcome && verdict->outcome) {
      // Programs differ on whose foul 反則勝ち and 反則負け mean, so a named winner counts for more than those.
      const bool is_foul = verdict->outcome->ending == Ending::kIllegalMove;
      if (verdict->outcome->result != outcome->result && !game_.has_foul()) {
        game_.warn(fmt::format("{} contradicts the ending before it, and {}", in_quotes(text),
                               is_foul ? "counts" : "is ignored"));
      }
      if (is_foul) outcome = verdict->outcome;
    }
    game_.end(verdict->outcome);
  }

  GameBuilder game_;
  KifSetup setup_;
  std::string_view unread_;
  std::uint64_t first_unread_ = 0;
  std::optional<int> last_number_;
  std::string_view closing_comment_;
  bool gives_origins_ = false;
  bool has_heading_ = false;
  bool is_in_variation_ = false;
};

}  // namespace

GameRecord parse_kif(std::string_view bytes, std::uint64_t first_line) {
  return KifParser().parse(to_utf8(bytes), first_line);
}

}  // namespace tokin
