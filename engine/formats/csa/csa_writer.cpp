#include <fmt/format.h>

#include <algorithm>

#include "engine/formats/csa/csa.h"
#include "engine/formats/csa/csa_words.h"
#include "engine/rules/movegen.h"
#include "io/text.h"

namespace tokin {
namespace {

// Without colons, as they separate the fields of a header, a rating and the summary.
std::string csa_field(std::string_view name) {
  std::string text = on_one_line(name);
  std::ranges::replace(text, ':', '_');
  return text;
}

std::string csa_position(const Position& position) {
  if (position.setup() == Position().setup()) return "PI\n+\n";
  std::string text;
  for (int rank = 0; rank < 9; ++rank) {
    text += fmt::format("P{}", rank + 1);
    for (int file = 8; file >= 0; --file) {
      const Piece piece = position.piece_on(make_square(file, rank));
      text += piece == kNoPiece ? " * " : fmt::format("{}{}", kCsaSigns[color_of(piece)], kCsaPieces[type_of(piece)]);
    }
    text += '\n';
  }
  for (const Color color : {kBlack, kWhite}) {
    if (position.hand(color).empty()) continue;
    text += fmt::format("P{}", kCsaSigns[color]);
    for (const PieceType type : kHandOrder) {
      for (int count = position.hand(color).count(type); count > 0; --count) {
        text += fmt::format("00{}", kCsaPieces[type]);
      }
    }
    text += '\n';
  }
  return text + kCsaSigns[position.mover()] + '\n';
}

std::string csa_time(int milliseconds) {
  if (milliseconds % 1000 == 0) return fmt::format("T{}\n", milliseconds / 1000);
  return fmt::format("T{}.{:03}\n", milliseconds / 1000, milliseconds % 1000);
}

// A line that gives the right winner even to a reader that ignores the summary. That rules out %TSUMI and
// %OUTE_SENNICHITE, which cshogi takes for draws.
std::string_view csa_special_move(Outcome outcome, Color mover) {
  if (outcome.result == Result::kDraw) {
    if (outcome.ending == Ending::kRepetition) return "%SENNICHITE";
    return outcome.ending == Ending::kMoveLimit ? "%MAX_MOVES" : "%HIKIWAKE";
  }
  if (outcome.result == win_for(mover)) {
    if (outcome.ending == Ending::kDeclaration) return "%KACHI";
  } else if (outcome.ending != Ending::kPerpetualCheck) {
    if (outcome.ending == Ending::kTimeUp) return "%TIME_UP";
    return outcome.ending == Ending::kIllegalMove ? "%ILLEGAL_MOVE" : "%TORYO";
  }
  return outcome.result == Result::kWhiteWins ? "%+ILLEGAL_ACTION" : "%-ILLEGAL_ACTION";
}

// A comment that begins like one of floodgate's lines gets a space in front, so that it is not read as one.
std::string csa_comment(std::string_view comment, bool is_for_people) {
  const auto begins = [&](std::string_view start) { return comment.starts_with(start); };
  const bool is_reserved =
      begins("*") || (!is_for_people && (begins("summary:") || begins("CSA encoding=") || begins("encoding=") ||
                                         std::ranges::any_of(kCsaRatingKeys, begins)));
  return fmt::format("'{}{}{}\n", is_for_people ? "*" : "", is_reserved ? " " : "", on_one_line(comment));
}

std::string csa_comments(std::string_view lines) {
  std::string text;
  for (const std::string_view line : split_lines(lines)) text += csa_comment(line, true);
  return text;
}

// A header that the standard lacks keeps its name from KIF. ShogiHome shows such headers, and cshogi passes them on.
std::string csa_header(const Header& header) {
  std::string_view key = header.key;
  const auto* known = std::ranges::find(kCsaKeys, key, &CsaKey::second);
  consume(key, "$");
  return fmt::format("${}:{}\n", known == kCsaKeys.end() ? csa_field(key) : known->first, on_one_line(header.value));
}

std::string csa_ending(const GameRecord& record) {
  const int milliseconds = record.ending_milliseconds.value_or(0);
  const std::string notes = (milliseconds > 0 ? csa_time(milliseconds) : "") + csa_comments(record.ending_comment);
  if (!record.outcome) return "%CHUDAN\n" + notes;
  const Outcome outcome = *record.outcome;
  const std::string_view special = csa_special_move(outcome, record.mover_at(record.moves.size()));
  std::string_view reason = std::ranges::find(kSummaryReasons, outcome.ending, &SummaryReason::ending)->text;
  if (outcome.ending == Ending::kIllegalMove && special != "%ILLEGAL_MOVE") reason = "illegal action";
  const auto fate = [&](Color color) {
    const char* word = outcome.result == Result::kDraw ? "draw" : outcome.result == win_for(color) ? "win" : "lose";
    return fmt::format("{} {}", csa_field(record.names[color]), word);
  };
  return fmt::format("{}\n{}'summary:{}:{}:{}\n", special, notes, reason, fate(kBlack), fate(kWhite));
}

}  // namespace

std::string to_csa(const Position& position, Move move) {
  const auto digits = [](Square square) { return (file_of(square) + 1) * 10 + rank_of(square) + 1; };
  return fmt::format("{}{:02}{}{}", kCsaSigns[position.mover()], move.is_drop() ? 0 : digits(move.from()),
                     digits(move.to()), kCsaPieces[type_of(position.after(move).piece_on(move.to()))]);
}

std::string to_csa_score(Position position, const RecordedMove& move) {
  const std::int64_t score = move.score.value_or(0);
  std::string text = std::to_string(position.mover() == kWhite ? score : -score);
  for (const Move expected : move.continuation) {
    if (!is_legal(position, expected)) break;
    text += ' ' + to_csa(position, expected);
    position.play(expected);
  }
  return text;
}

std::string to_csa(const GameRecord& record) {
  std::string text = "'CSA encoding=UTF-8\nV3.0\n";
  for (const Color color : {kBlack, kWhite}) {
    text += fmt::format("N{}{}\n", kCsaSigns[color], on_one_line(record.names[color]));
  }
  if (!record.event.empty()) text += fmt::format("$EVENT:{}\n", on_one_line(record.event));
  for (const Header& header : record.headers) text += csa_header(header);
  for (const std::string& comment : record.comments) text += csa_comment(comment, record.has_introduction);
  text += csa_position(record.start);
  for (const Color color : {kBlack, kWhite}) {
    if (const auto rating = record.ratings[color]) {
      text += fmt::format("'{}{}:{:.1f}\n", kCsaRatingKeys[color], csa_field(record.names[color]), *rating);
    }
  }
  Position position = record.start;
  for (const RecordedMove& move : record.moves) {
    text += to_csa(position, move.move) + '\n';
    position.play(move.move);
    if (move.milliseconds) text += csa_time(std::max(0, *move.milliseconds));
    if (move.score) text += fmt::format("'** {}\n", to_csa_score(position, move));
    text += csa_comments(move.comment);
  }
  return text + csa_ending(record);
}

}  // namespace tokin
