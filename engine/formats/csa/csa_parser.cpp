#include <algorithm>
#include <array>
#include <optional>

#include "engine/formats/csa/csa.h"
#include "engine/formats/csa/csa_board.h"
#include "engine/formats/csa/csa_site_verdict.h"
#include "engine/formats/csa/csa_words.h"
#include "engine/formats/game_builder.h"
#include "engine/rules/movegen.h"
#include "io/encoding.h"

namespace tokin {
namespace {

constexpr std::size_t kCsaMoveLength = 7;

// floodgate ends a record with the last position, as comments.
bool is_commented_board(std::string_view comment) {
  if (comment.size() == 1) return is_csa_sign(comment[0]);
  return consume(comment, "P") && comment.find_first_of("123456789+-") == 0;
}

class CsaParser {
 public:
  GameRecord parse(std::string_view text, std::uint64_t first_line) {
    for (std::uint64_t number = first_line; !text.empty(); ++number) {
      if (const std::string_view line = consume_line(text); !line.empty()) {
        game_.at_line(number, [&] { read_line(line); });
      }
    }
    if (!game_.has_started()) throw Error("line {}: the game has no position and no moves", first_line);
    return game_.finish(summary_ ? summary_ : site_verdict_.outcome(game_));
  }

 private:
  // Commas separate statements, except in free text. Shogi Wars puts tabs between moves, and gives no even position.
  void read_line(std::string_view line) {
    const bool has_moves = is_csa_sign(line[0]);
    if (has_moves && !board_.is_given() && contains_any(line, {",L"})) board_.read("PI");
    while (!line.empty()) {
      if (consume(line, "'")) return read_comment(line);
      if (line[0] == 'N' || line[0] == '$') return read_header(line);
      if (!game_.has_started() && read_dojo_header(line)) return;
      const std::string_view statement = line.substr(0, line.find_first_of(has_moves ? ",\t" : ","));
      line = trimmed(line.substr(std::min(line.size(), statement.size() + 1)));
      if (!statement.empty()) read_statement(trimmed(statement));
    }
  }

  void read_header(std::string_view line) {
    if (consume(line, "$EVENT:")) {
      game_.record.event = trimmed(line);
    } else if (line[0] == 'N') {
      if (line.size() < 2 || !is_csa_sign(line[1])) throw Error("{} is not CSA", in_quotes(line));
      game_.record.names[color_of_sign(line[1])] = trimmed(line.substr(2));
    } else if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
      // A key in Japanese came from KIF, and needs no $ there.
      const bool is_japanese = static_cast<unsigned char>(line[1]) >= 0x80;
      const std::string_view key = line.substr(1, colon - 1);
      const auto* known = std::ranges::find(kCsaKeys, key, &CsaKey::first);
      const std::string_view kept = is_japanese ? key : line.substr(0, colon);
      game_.add_header(known == kCsaKeys.end() ? kept : known->second, trimmed(line.substr(colon + 1)));
    }
  }

  // 81Dojo's own lines. "I+1300,392,x1|" begins with a rating, and To_Move repeats what the moves show.
  bool read_dojo_header(std::string_view line) {
    if (consume(line, "kifu_id:")) {
      game_.add_header("$kifu_id", line);
    } else if (line.size() > 1 && line[0] == 'I' && is_csa_sign(line[1])) {
      game_.record.ratings[color_of_sign(line[1])] = parse_rating(line.substr(0, line.find(',')).substr(2));
    } else {
      return line.starts_with("To_Move:");
    }
    return true;
  }

  void read_statement(std::string_view text) {
    if (text.empty() || text == "/" || text[0] == 'V') return;
    if (text[0] == 'T') return read_time(text);
    if (text[0] == 'L' && game_.has_started()) return read_time_left(text);
    if (text[0] == 'P' && !game_.has_started()) return board_.read(text);
    if (text[0] == '%' || CsaSiteVerdict::is_word(text)) {
      if (!game_.has_started()) game_.start(board_.setup(kBlack));
      return text[0] == '%' ? read_special_move(text) : site_verdict_.read(text, game_);
    }
    if (!is_csa_sign(text[0])) throw Error("{} is not CSA", in_quotes(text));
    if (!game_.has_started()) {
      game_.start(board_.setup(color_of_sign(text[0])));
      if (text.size() == 1) return;
    }
    const std::optional<Move> move = parse_csa_move(game_.position(), text);
    if (!move) throw Error("{} is not a CSA move", in_quotes(text));
    game_.play(*move, text, csa_piece_type(text.substr(5)), csa_square(text.substr(3)));
  }

  // Shogi Wars gives the seconds that are left after a move, and not those at the start.
  void read_time_left(std::string_view text) {
    const auto seconds = parse_integer<std::uint16_t>(text.substr(1));
    if (!seconds) throw Error("{} is not a time", in_quotes(text));
    std::optional<int>& before = seconds_left_[opponent(game_.position().mover())];
    RecordedMove* move = annotated_move();
    if (move != nullptr && before) move->milliseconds = std::max(0, *before - *seconds) * 1000;
    before = *seconds;
  }

  void read_time(std::string_view text) {
    const auto milliseconds = parse_thousandths(text.substr(1));
    if (!milliseconds) throw Error("{} is not a time", in_quotes(text));
    const auto time = static_cast<int>(std::clamp<std::int64_t>(*milliseconds, 0, INT32_MAX));
    if (RecordedMove* move = annotated_move()) move->milliseconds = time;
    if (game_.has_ended()) game_.record.ending_milliseconds = time;
  }

  void read_special_move(std::string_view text) {
    if (game_.has_ended()) return;
    const std::optional<Outcome> outcome = outcome_of(text);
    const bool is_broken_off = text == "%CHUDAN" || text == "%ERROR" || text == "%FUZUMI" || text == "%MATTA";
    if (!outcome && !is_broken_off) game_.end_in_unknown_way(text);
    game_.end(outcome);
  }

  std::optional<Outcome> outcome_of(std::string_view text) const {
    if (text == "%TORYO") return game_.mover_loses(Ending::kResignation);
    if (text == "%TSUMI") return game_.mover_loses(Ending::kCheckmate);
    if (text == "%TIME_UP" || text == "%TIMEOUT") return game_.mover_loses(Ending::kTimeUp);
    if (text == "%DISCONNECT") return game_.mover_loses(Ending::kAbnormal);
    if (text == "%ILLEGAL_MOVE") return game_.mover_loses(Ending::kIllegalMove);
    if (text == "%KACHI") return game_.mover_wins(Ending::kDeclaration);
    if (text == "%+ILLEGAL_ACTION") return Outcome{Result::kWhiteWins, Ending::kIllegalMove};
    if (text == "%-ILLEGAL_ACTION") return Outcome{Result::kBlackWins, Ending::kIllegalMove};
    if (text == "%SENNICHITE") return Outcome{Result::kDraw, Ending::kRepetition};
    if (text == "%MAX_MOVES" || text == "%JISHOGI") return Outcome{Result::kDraw, Ending::kMoveLimit};
    if (text == "%HIKIWAKE") return Outcome{Result::kDraw, Ending::kUnknown};
    if (text == "%OUTE_SENNICHITE") {
      return game_.position().in_check() ? game_.mover_wins(Ending::kPerpetualCheck)
                                         : game_.mover_loses(Ending::kPerpetualCheck);
    }
    return std::nullopt;
  }

  // The move that a time or a score belongs to.
  RecordedMove* annotated_move() { return game_.has_ended() ? nullptr : game_.last_move(); }

  void read_comment(std::string_view text) {
    if (consume(text, "**")) return read_score(text);
    if (consume(text, "summary:")) return read_summary(text);
    for (const Color color : {kBlack, kWhite}) {
      if (!consume(text, kCsaRatingKeys[color])) continue;
      if (const auto rating = parse_rating(text.substr(text.rfind(':') + 1))) game_.record.ratings[color] = rating;
      return;
    }
    if (text.starts_with("CSA encoding=") || text.starts_with("encoding=")) return;
    if (game_.has_ended() && is_commented_board(text)) return;
    if (game_.has_ended() && text.starts_with("$END_TIME:")) return read_header(text);
    const bool is_for_people = consume(text, "*");
    if (is_for_people && game_.record.moves.empty() && !game_.has_ended()) game_.record.has_introduction = true;
    game_.add_comment(trimmed(text));
  }

  // The server passes on whatever a player sent, so what cannot be read is left out.
  void read_score(std::string_view text) {
    RecordedMove* move = annotated_move();
    const std::vector<std::string_view> words = split_words(text);
    const auto score = words.empty() ? std::nullopt : parse_integer<int>(words[0]);
    if (move == nullptr || !score || *score == INT32_MIN) return;
    Position position = game_.position();
    move->score = position.mover() == kWhite ? *score : -*score;
    move->continuation.clear();
    for (const std::string_view word : Words(words).subspan(1)) {
      const Move expected = parse_csa_move(position, word).value_or(Move{});
      if (!is_legal(position, expected)) break;
      move->continuation.push_back(expected);
      position.play(expected);
    }
  }

  // "reason:name outcome:name outcome". Black comes first, except in the server's early years.
  void read_summary(std::string_view text) {
    const std::size_t colon = text.find(':');
    const auto* reason = std::ranges::find(kSummaryReasons, text.substr(0, colon), &SummaryReason::text);
    const Ending ending = reason == kSummaryReasons.end() ? Ending::kUnknown : reason->ending;
    const std::string_view players = trimmed(text.substr(colon + 1));
    const auto& names = game_.record.names;
    const auto is_last = [&](Color color, std::string_view fate) {
      return players.ends_with(fmt::format(":{} {}", names[color], fate));
    };
    const bool black_is_last = names[kBlack] != names[kWhite] && (is_last(kBlack, "win") || is_last(kBlack, "lose"));
    const Color last = black_is_last ? kBlack : kWhite;
    if (players.ends_with(" draw")) summary_ = {Result::kDraw, ending};
    if (players.ends_with(" win")) summary_ = {win_for(last), ending};
    if (players.ends_with(" lose")) summary_ = {win_for(opponent(last)), ending};
  }

  GameBuilder game_;
  CsaBoard board_;
  std::optional<Outcome> summary_;
  CsaSiteVerdict site_verdict_;
  std::array<std::optional<int>, 2> seconds_left_;
};

}  // namespace

std::optional<Move> parse_csa_move(const Position& position, std::string_view text) {
  if (text.size() != kCsaMoveLength || !is_csa_sign(text[0])) return std::nullopt;
  const bool is_drop = text.substr(1, 2) == "00";
  const Square from = csa_square(text.substr(1));
  const Square to = csa_square(text.substr(3));
  const PieceType type = csa_piece_type(text.substr(5));
  if (to == kNoSquare || type == kNoPieceType || (from == kNoSquare && !is_drop)) return std::nullopt;
  if (color_of_sign(text[0]) != position.mover()) return Move{};
  if (is_drop) return Move::drop(type, to);
  const PieceType before = type_of(position.piece_on(from));
  return before == type || before == unpromoted(type) ? Move::board(from, to, before != type) : Move{};
}

GameRecord parse_csa(std::string_view text, std::uint64_t first_line) {
  return CsaParser().parse(to_utf8(text), first_line);
}

LineOwner CsaGameBoundary::owner_of(std::string_view line) {
  using enum LineOwner;
  if (line.empty()) return kThisGame;
  if (consume(line, "'")) {
    if (line.starts_with("CSA encoding=") || line.starts_with("encoding="))
      return has_position_ ? kNextGame : kThisGame;
    const bool is_closing = line.starts_with('*') || line.starts_with("summary:") || line.starts_with("$END_TIME:");
    return has_ending_ && !is_closing && !is_commented_board(line) ? kUndecided : kThisGame;
  }
  if (line[0] == '$') {
    if (!has_moves_ || line.starts_with("$END_TIME:")) return kThisGame;
    return line.starts_with("$EVENT:") ? kNextGame : kUndecided;
  }
  if (line[0] == 'V' || line[0] == 'N' || line[0] == 'P') return has_position_ ? kNextGame : kThisGame;
  if (is_csa_sign(line[0]) || line[0] == '%') {
    // A game from Shogi Wars has nothing before its moves.
    if (has_site_verdict_ && line[0] != '%') return kNextGame;
    has_position_ = true;
    has_moves_ = has_moves_ || line.size() > 1;
  }
  if (line.size() > kCsaMoveLength && CsaSiteVerdict::is_word(line.substr(line.rfind('\t') + 1)))
    has_site_verdict_ = true;
  has_ending_ = has_ending_ || has_site_verdict_ || line[0] == '%';
  return kThisGame;
}

}  // namespace tokin
