#include <algorithm>
#include <bitset>

#include "engine/formats/csa/csa.h"
#include "engine/formats/csa/csa_words.h"
#include "engine/formats/game_builder.h"
#include "engine/rules/movegen.h"
#include "io/encoding.h"

namespace tokin {
namespace {

constexpr std::size_t kCsaMoveLength = 7;

using KeyPair = std::pair<std::string_view, std::string_view>;
constexpr auto kKifKeys = std::to_array<KeyPair>({{"SITE", "場所"},
                                                  {"START_TIME", "開始日時"},
                                                  {"END_TIME", "終了日時"},
                                                  {"TIME_LIMIT", "持ち時間"},
                                                  {"OPENING", "戦型"},
                                                  {"NOTE", "備考"}});

bool is_csa_sign(char letter) { return letter == '+' || letter == '-'; }
Color color_of_sign(char sign) { return sign == '+' ? kBlack : kWhite; }

PieceType csa_piece_type(std::string_view name) {
  const auto* found = std::ranges::find(kCsaPieces, name);
  return found == kCsaPieces.end() ? kNoPieceType : static_cast<PieceType>(found - kCsaPieces.begin());
}

Square csa_square(std::string_view digits) {
  const int file = digits[0] - '1';
  const int rank = digits[1] - '1';
  return on_board(file, rank) ? make_square(file, rank) : kNoSquare;
}

// The P lines.
class CsaBoard {
 public:
  void read(std::string_view line) {
    is_given_ = true;
    const char kind = line.size() > 1 ? line[1] : ' ';
    if (kind >= '1' && kind <= '9') return read_rank(line, kind - '1');
    if ((kind != 'I' && !is_csa_sign(kind)) || line.size() % 4 != 2) refuse(line);
    if (kind == 'I') setup_.board = Position().setup().board;
    for (std::size_t at = 2; at < line.size(); at += 4) {
      const std::string_view item = line.substr(at, 4);
      if (!(kind == 'I' ? remove(item) : add(color_of_sign(kind), item))) refuse(line);
    }
  }

  Setup setup(Color mover) {
    if (!is_given_) throw Error("the first position is missing: there is no PI or P1 line before this");
    if (ranks_.any() && !ranks_.all()) throw Error("the board has only {} of its 9 ranks", ranks_.count());
    setup_.mover = mover;
    return setup_;
  }

 private:
  [[noreturn]] static void refuse(std::string_view line) { throw Error("cannot read the pieces {}", in_quotes(line)); }

  // Editors trim and squeeze the spaces round an empty square's star, so columns cannot be counted.
  void read_rank(std::string_view line, int rank) {
    std::string_view cells = trimmed(line.substr(2));
    for (int file = 8; file >= 0; --file, cells = trimmed(cells)) {
      Piece& piece = setup_.board[make_square(file, rank)];
      piece = kNoPiece;
      if (consume(cells, "*")) continue;
      const PieceType type = cells.size() >= 3 ? csa_piece_type(cells.substr(1, 2)) : kNoPieceType;
      if (type == kNoPieceType || !is_csa_sign(cells[0])) refuse(line);
      piece = make_piece(color_of_sign(cells[0]), type);
      cells.remove_prefix(3);
    }
    if (!cells.empty()) refuse(line);
    ranks_.set(rank);
  }

  bool remove(std::string_view item) {
    const Square square = csa_square(item);
    if (square == kNoSquare || kCsaPieces[type_of(setup_.board[square])] != item.substr(2)) return false;
    setup_.board[square] = kNoPiece;
    return true;
  }

  bool add(Color color, std::string_view item) {
    const PieceType type = csa_piece_type(item.substr(2));
    const Square square = csa_square(item);
    if (item == "00AL") {
      hand_over_the_rest(setup_, color);
    } else if (type != kNoPieceType && type <= kGold && item.starts_with("00")) {
      ++setup_.hands[color][type];
    } else if (type != kNoPieceType && square != kNoSquare && setup_.board[square] == kNoPiece) {
      setup_.board[square] = make_piece(color, type);
    } else {
      return false;
    }
    return true;
  }

  Setup setup_;
  std::bitset<9> ranks_;
  bool is_given_ = false;
};

class CsaParser {
 public:
  GameRecord parse(std::string_view text, std::uint64_t first_line) {
    game_.read_lines(text, first_line, [this](std::string_view line) { read_line(line); });
    if (!game_.has_started()) throw Error("line {}: the game has no position and no moves", first_line);
    return game_.finish(summary_);
  }

 private:
  // Commas separate statements, except in free text.
  void read_line(std::string_view line) {
    while (!line.empty()) {
      if (consume(line, "'")) return read_comment(line);
      if (line[0] == 'N' || line[0] == '$') return read_header(line);
      const std::string_view statement = line.substr(0, line.find(','));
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
      const std::string_view key = line.substr(1, colon - 1);
      const auto* known = std::ranges::find(kKifKeys, key, &KeyPair::first);
      game_.add_header(known == kKifKeys.end() ? fmt::format("${}", key) : std::string(known->second),
                       trimmed(line.substr(colon + 1)));
    }
  }

  void read_statement(std::string_view text) {
    if (text.empty() || text == "/" || text[0] == 'V') return;
    if (text[0] == 'T') return read_time(text);
    if (text[0] == '%') return read_special_move(text);
    if (text[0] == 'P' && !game_.has_started()) return board_.read(text);
    if (!is_csa_sign(text[0])) throw Error("{} is not CSA", in_quotes(text));
    if (!game_.has_started()) {
      game_.start(board_.setup(color_of_sign(text[0])));
      if (text.size() == 1) return;
    }
    const std::optional<Move> move = parse_csa_move(game_.position(), text);
    if (!move) throw Error("{} is not a CSA move", in_quotes(text));
    game_.play(*move, text);
  }

  void read_time(std::string_view text) {
    const auto milliseconds = parse_thousandths(text.substr(1));
    if (!milliseconds) throw Error("{} is not a time", in_quotes(text));
    const auto time = static_cast<int>(std::clamp<std::int64_t>(*milliseconds, 0, INT32_MAX));
    if (RecordedMove* move = annotated_move()) move->milliseconds = time;
    if (game_.has_ended()) game_.record.ending_milliseconds = time;
  }

  void read_special_move(std::string_view text) {
    if (!game_.has_started()) game_.start(board_.setup(kBlack));
    if (game_.has_ended()) return;
    const std::optional<Outcome> outcome = outcome_of(text);
    const bool is_broken_off = text == "%CHUDAN" || text == "%ERROR" || text == "%FUZUMI" || text == "%MATTA";
    if (!outcome && !is_broken_off) game_.end_in_unknown_way(text);
    game_.end(outcome);
  }

  std::optional<Outcome> outcome_of(std::string_view text) const {
    if (text == "%TORYO") return game_.mover_loses(Ending::kResignation);
    if (text == "%TSUMI") return game_.mover_loses(Ending::kCheckmate);
    if (text == "%TIME_UP") return game_.mover_loses(Ending::kTimeUp);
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
      const auto rating = parse_thousandths(text.substr(text.rfind(':') + 1));
      if (rating) game_.record.ratings[color] = static_cast<double>(*rating) / 1000;
      return;
    }
    if (text.starts_with("CSA encoding=") || text.starts_with("encoding=")) return;
    if (const bool is_for_readers = !game_.record.moves.empty() && consume(text, "*");
        is_for_readers || !game_.has_ended()) {
      // After the ending, the others are a server's picture of the board.
      game_.add_comment(trimmed(text));
    }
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

bool CsaGameBoundary::begins_next_game(std::string_view line) {
  if (line.empty()) return false;
  if (is_csa_sign(line[0]) || line[0] == '%') {
    has_position_ = true;
    has_moves_ = has_moves_ || line.size() > 1;
  }
  if (line.starts_with("$EVENT:")) return has_moves_;
  return has_position_ && (line[0] == 'V' || line[0] == 'N' || line[0] == 'P' || line.starts_with("'CSA encoding=") ||
                           line.starts_with("'encoding="));
}

}  // namespace tokin
