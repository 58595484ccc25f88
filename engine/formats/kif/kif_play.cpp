#include "engine/formats/kif/kif_play.h"

#include <algorithm>
#include <vector>

#include "engine/formats/sfen.h"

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

}  // namespace

void KifPlay::start(const Position& position, Square previous, std::optional<int> number) {
  game.start(Game(position));
  previous_square_ = previous;
  if (number) last_number_ = *number - 1;
}

void KifPlay::read(const KifSourceLine& line) {
  if (line.kind == KifLine::kComment) return read_comment(line);
  if (line.kind == KifLine::kBookmark) return game.add_bookmark(line.written.substr(line.written.find('&') + 1));
  read_entries(line);
}

void KifPlay::read_comment(const KifSourceLine& line) {
  const std::string_view sign = line.text.starts_with('*') ? "*" : "＊";
  game.add_comment(line.written.substr(line.written.find(sign) + sign.size()));
  game.record.has_introduction = !game.record.comments.empty();
  std::string_view rest = line.value;
  const bool is_ending = take_kif_ending(rest, game.position()) && rest.empty();
  if (is_ending || contains_any(line.value, {"にて終局", "により終局"})) closing_comment_ = line.value;
}

// KIF has one move to a line, and KI2 several.
void KifPlay::read_entries(const KifSourceLine& line) {
  for (std::string_view rest = line.text; !rest.empty() && rest[0] != '*' && rest[0] != '#'; rest = trimmed(rest)) {
    const std::string_view before = rest;
    const bool is_read = line.kind == KifLine::kMoves && rest.size() == line.text.size();
    const KifEntry entry = is_read ? line.first : take_kif_entry(rest);
    if (is_read) rest = line.value;
    if (line.kind == KifLine::kUnknown && !entry.number) return leave_out(line.text);
    if (entry.number) count(*entry.number);
    if (entry.move) {
      play(*entry.move, trimmed(before.substr(0, before.size() - rest.size())));
    } else if (japanese::take(rest, "まで")) {
      return read_verdict(rest, before);
    } else if (const auto ending = take_kif_ending(rest, game.position())) {
      game.end(ending->outcome);
    } else {
      return entry.number ? read_unknown_ending(trimmed(rest), before) : leave_out(before);
    }
    const std::optional<int> milliseconds = take_kif_time(rest);
    if (RecordedMove* move = game.last_move(); move != nullptr && entry.move) move->milliseconds = milliseconds;
    if (!entry.move) game.record.ending_milliseconds = milliseconds;
    while (!rest.empty() && japanese::take_any(rest, {"+", "!", "?", "！", "？", ",", "、", "。"})) continue;
  }
}

void KifPlay::count(int number) {
  if (last_number_ && number - 1 != *last_number_) throw Error("move {} follows move {}", number, *last_number_);
  last_number_ = number;
}

void KifPlay::play(const japanese::WrittenMove& written, std::string_view text) {
  std::vector<Move> moves = japanese::moves_that_fit(written, game.position(), previous_square_);
  if (game.has_foul()) moves.clear();
  // KI2 writes 打 only where it is needed. In KIF a move without an origin is a drop.
  if (moves.size() > 1 && moves.back().is_drop()) {
    if (gives_origins_) {
      game.warn(fmt::format("{} has no origin, and is read as a drop", in_quotes(text)));
      moves = {moves.back()};
    } else {
      moves.pop_back();
    }
  }
  if (moves.size() > 1) {
    throw Error("{} could be any of {} in {}", in_quotes(text), to_usi(moves), to_sfen(game.position()));
  }
  if (written.to != kNoSquare) previous_square_ = written.to;
  game.play(moves.empty() ? Move{} : moves[0], text, written.type, previous_square_);
  closing_comment_ = {};
}

void KifPlay::leave_out(std::string_view text) {
  if (game.has_started() && !game.has_ended() && japanese::mentions_move(text)) {
    throw Error("cannot read the moves in {}", in_quotes(text));
  }
  game.warn(fmt::format("{} is not understood, and is left out", in_quotes(text)));
}

void KifPlay::read_unknown_ending(std::string_view words, std::string_view line) {
  std::string_view rest = words;
  japanese::take_mark(rest);
  // What is left of a move begins with a digit, but so does the foul 二歩.
  if (rest.empty() || (!rest.starts_with("二歩") && japanese::take_count(rest)) || japanese::take(rest, "同") ||
      japanese::mentions_move(rest)) {
    throw Error("{} is not a move", in_quotes(line));
  }
  read_sentence(trimmed(words.substr(0, words.find('('))));
}

// "まで77手で先手の勝ち" is all that KI2 says about the end.
void KifPlay::read_verdict(std::string_view text, std::string_view line) {
  const int moves = japanese::take_number(text).value_or(0);
  japanese::take(text, "手");
  japanese::take_any(text, {"で", "にて", "をもって"});
  japanese::take(text, "、");
  if (!text.empty()) read_sentence(trimmed(text));
  has_verdict_ = game.record.outcome.has_value();
  // Programs count the ending as a move, and cshogi counts one more for 持将棋. A foul and its reply are not played.
  if (!game.has_foul() && moves > game.position().move_number() + (contains_any(text, {"持将棋"}) ? 1 : 0)) {
    game.warn(fmt::format("{} counts more moves than there are", in_quotes(line)));
  }
}

void KifPlay::look_for_result() {
  // 81Dojo ends some games with no more than "*時間切れにて終局".
  if (!game.record.outcome && !closing_comment_.empty()) read_sentence(closing_comment_);
  if (const auto outcome = outcome_in_kif_headers(game.record, game.position())) {
    weigh_verdict(*outcome, "the result in the headers");
  }
}

void KifPlay::read_sentence(std::string_view text) {
  const std::optional<KifEnding> verdict = read_kif_verdict(text, game.record, game.position());
  if (verdict && verdict->outcome) return weigh_verdict(*verdict->outcome, in_quotes(text));
  if (!verdict && !game.record.outcome) return game.end_in_unknown_way(text);
  game.end(std::nullopt);
}

void KifPlay::weigh_verdict(Outcome verdict, std::string_view source) {
  std::optional<Outcome>& outcome = game.record.outcome;
  if (!outcome) return game.end(verdict);
  // Programs differ on whose foul 反則勝ち and 反則負け mean, and either side can lose its connection. So a first
  // verdict outranks those words.
  const bool is_about_foul = outcome->ending == Ending::kIllegalMove || verdict.ending == Ending::kIllegalMove;
  const bool is_forfeit = outcome->ending == Ending::kAbnormal;
  const bool counts = (is_about_foul || is_forfeit) && verdict.result != Result::kDraw && !has_verdict_;
  if (game.has_foul() && outcome->ending == Ending::kIllegalMove) return;
  if (verdict.result != outcome->result && !game.has_foul() && !(counts && is_forfeit)) {
    game.warn(fmt::format("{} contradicts the ending before it, and {}", source, counts ? "counts" : "is ignored"));
  }
  if (!counts) return;
  const bool says_why = verdict.ending != Ending::kUnknown && outcome->ending != Ending::kIllegalMove;
  outcome = {verdict.result, says_why ? verdict.ending : outcome->ending};
}

}  // namespace tokin
