#include "review/reasons.h"

#include <fmt/ranges.h>

#include "engine/formats/kif/japanese_moves.h"
#include "review/exchange.h"
#include "review/mates.h"

namespace tokin::review {
namespace {

// By PieceType.
constexpr std::array<std::string_view, kGold + 1> kEnglishPieces = {"",       "pawn",   "lance", "knight",
                                                                    "silver", "bishop", "rook",  "gold"};

// Some pieces, in each language. Both are empty for none.
struct PieceList {
  std::string japanese;
  std::string english;
};

// The pieces that the exchange gains if `sign` is 1, and those that it loses if -1. The most valuable come first.
PieceList pieces_in(const Exchange& exchange, int sign) {
  std::vector<std::string> kanji;
  std::vector<std::string> words;
  for (auto type = kHandOrder.rbegin(); type != kHandOrder.rend(); ++type) {
    const int count = sign * exchange.gains[*type];
    if (count <= 0) continue;
    kanji.push_back(fmt::format("{}{}", japanese::piece_letter(*type), count > 1 ? fmt::format("{}枚", count) : ""));
    words.push_back(count > 1 ? fmt::format("{} {}s", count, kEnglishPieces[*type])
                              : fmt::format("a {}", kEnglishPieces[*type]));
  }
  std::string english = fmt::format("{}", fmt::join(words, ", "));
  if (words.size() > 1) english.replace(english.rfind(", "), 2, " and ");
  return {fmt::format("{}", fmt::join(kanji, "・")), english};
}

std::vector<Move> first_moves(const std::vector<Move>& line, std::size_t count) {
  return {line.begin(), line.begin() + static_cast<std::ptrdiff_t>(count)};
}

// A bad move, in the position before it. Both lines start there.
struct Blame {
  const Position& position;
  const MoveReview& review;
  std::vector<Move> played_line;
};

// The mate that the opponent would have if the side to move passed. Empty if none is found.
std::vector<Move> mate_threat(const Position& position) {
  if (position.in_check()) return {};
  Setup passed = position.setup();
  passed.mover = opponent(passed.mover);
  mate::Solution solution = find_mate(Game(Position(passed)), Effort::kQuick);
  return solution.conclusion == mate::Conclusion::kMate ? std::move(solution.line) : std::vector<Move>();
}

std::optional<Reason> mate_reason(const Blame& blame) {
  if (blame.review.mark == Mark::kMissedMate) {
    const std::size_t plies = blame.review.best_line.size();
    return Reason{"missed_mate", fmt::format("{}手詰を逃しました。", plies), fmt::format("Misses a mate in {}.", plies),
                  blame.review.best_line};
  }
  if (!blame.review.allows_mate) return std::nullopt;
  const std::size_t plies = blame.played_line.size() - 1;
  const std::vector<Move> threat = mate_threat(blame.position);
  if (threat.empty()) {
    return Reason{"allows_mate", fmt::format("自玉に{}手詰が生じます。", plies),
                  fmt::format("Allows a mate in {}.", plies), blame.played_line};
  }
  // If the mate now starts with another move, the move played may well have been meant as a defence.
  const bool is_same = threat.front() == blame.played_line[1];
  return Reason{
      "ignores_threat",
      fmt::format("詰めろ{}、自玉に{}手詰があります。", is_same ? "を受けておらず" : "が解けておらず", plies),
      fmt::format("{} the threat of mate, and allows a mate in {}.", is_same ? "Ignores" : "Fails to stop", plies),
      blame.played_line};
}

// What the mover loses in the line played. It is no reason if the better line gives up as much.
std::optional<Exchange> material_lost(const Blame& blame) {
  const Color mover = blame.position.mover();
  const std::optional<Exchange> loss = lasting_loss_in(blame.position, blame.played_line, mover);
  const Exchange anyway = lasting_loss_in(blame.position, blame.review.best_line, mover)
                              .value_or(exchange_in(blame.position, blame.review.best_line, mover));
  return loss && anyway.balance() >= loss->balance() + kLeastMaterial ? loss : std::nullopt;
}

// What the opponent loses in the better line, and keeps in the line played.
std::optional<Exchange> material_missed(const Blame& blame) {
  const Color other = opponent(blame.position.mover());
  const std::optional<Exchange> loss = lasting_loss_in(blame.position, blame.review.best_line, other);
  // A short line may stop before the same piece is taken.
  if (!loss || blame.played_line.size() < loss->plies) return std::nullopt;
  for (std::size_t plies = loss->plies; plies <= blame.played_line.size(); ++plies) {
    const Exchange played = exchange_in(blame.position, std::span(blame.played_line).first(plies), other);
    if (played.balance() < loss->balance() + kLeastMaterial) return std::nullopt;
  }
  return loss;
}

// Names the larger of the two.
std::optional<Reason> material_reason(const Blame& blame) {
  const std::optional<Exchange> lost = material_lost(blame);
  const std::optional<Exchange> missed = material_missed(blame);
  if (lost && (!missed || lost->balance() <= missed->balance())) {
    const PieceList given = pieces_in(*lost, -1);
    const PieceList taken = pieces_in(*lost, 1);
    const bool is_free = taken.english.empty();
    return Reason{"loses_material",
                  is_free ? fmt::format("{}を損します。", given.japanese)
                          : fmt::format("{}を渡して{}を取る駒損になります。", given.japanese, taken.japanese),
                  fmt::format("Loses {}{}{}.", given.english, is_free ? "" : " for ", taken.english),
                  first_moves(blame.played_line, lost->plies)};
  }
  if (!missed) return std::nullopt;
  const PieceList taken = pieces_in(*missed, -1);
  const PieceList given = pieces_in(*missed, 1);
  const bool is_free = given.english.empty();
  return Reason{"misses_material",
                fmt::format("{}{}{}を取る順を逃しました。", given.japanese, is_free ? "" : "を渡して", taken.japanese),
                fmt::format("Misses a line that takes {}{}{}.", taken.english, is_free ? "" : " for ", given.english),
                first_moves(blame.review.best_line, missed->plies)};
}

// A rook or bishop that the opponent of the side to move promotes in the line, and still has at its end.
struct Promotion {
  PieceType type;
  std::size_t index;
};

std::optional<Promotion> lasting_promotion_in(Position position, const std::vector<Move>& line) {
  std::optional<Promotion> promotion;
  Square square = kNoSquare;
  for (std::size_t index = 0; index < line.size(); position.play(line[index++])) {
    const Move move = line[index];
    if (promotion) {
      if (move.to() == square) promotion.reset();
      if (!move.is_drop() && move.from() == square) square = move.to();
    } else if (index % 2 == 1 && move.promotes()) {
      const PieceType type = type_of(position.piece_on(move.from()));
      if (type != kRook && type != kBishop) continue;
      promotion = Promotion{type, index};
      square = move.to();
    }
  }
  return promotion;
}

std::optional<Reason> promotion_reason(const Blame& blame) {
  // Later, it may have little to do with the move.
  constexpr std::size_t kLatestIndex = 3;
  const std::optional<Promotion> promotion = lasting_promotion_in(blame.position, blame.played_line);
  if (!promotion || promotion->index > kLatestIndex) return std::nullopt;
  // Both lines must go on long enough to show the difference.
  if (std::min(blame.played_line.size(), blame.review.best_line.size()) < promotion->index + 3) return std::nullopt;
  if (lasting_promotion_in(blame.position, blame.review.best_line)) return std::nullopt;
  return Reason{"allows_promotion", fmt::format("{}を作られます。", japanese::piece_letter(promoted(promotion->type))),
                fmt::format("Lets the opponent promote a {}.", kEnglishPieces[promotion->type]), blame.played_line};
}

// Whether the last of the first `plies` moves of the line threatens mate.
bool threatens_mate(Position position, const std::vector<Move>& line, std::size_t plies) {
  if (line.size() < plies) return false;
  for (const Move move : std::span(line).first(plies)) position.play(move);
  return !mate_threat(position).empty();
}

std::optional<Reason> threat_reason(const Blame& blame) {
  const std::vector<Move>& best_line = blame.review.best_line;
  if (threatens_mate(blame.position, blame.played_line, 2) && best_line.size() >= 2 &&
      !threatens_mate(blame.position, best_line, 2)) {
    return Reason{"allows_threat", "自玉に詰めろをかけられます。", "Lets the opponent threaten mate.",
                  first_moves(blame.played_line, 2)};
  }
  // A check may be part of an attack that is just as quick.
  if (threatens_mate(blame.position, best_line, 1) && !blame.position.after(blame.played_line[0]).in_check() &&
      !threatens_mate(blame.position, blame.played_line, 1)) {
    return Reason{"misses_threat", "詰めろをかける手を逃しました。", "Misses a move that threatens mate.",
                  first_moves(best_line, 1)};
  }
  return std::nullopt;
}

// `after` is the game with the move played.
std::optional<Reason> repetition_reason(const Game& after) {
  const std::optional<Outcome> outcome = after.outcome();
  const std::vector<Move> line = {after.moves().back()};
  if (outcome && outcome->ending == Ending::kRepetition) {
    return Reason{"repetition", "千日手になります。", "Ends the game in a repetition.", line};
  }
  if (outcome && outcome->ending == Ending::kPerpetualCheck && outcome->result == win_for(after.position().mover())) {
    return Reason{"repetition", "連続王手の千日手で反則負けになります。", "Loses by perpetual check.", line};
  }
  return std::nullopt;
}

Reason reason_for(const Blame& blame, const Game& after) {
  if (std::optional<Reason> reason = mate_reason(blame)) return *reason;
  if (std::optional<Reason> reason = repetition_reason(after)) return *reason;
  for (const auto find : {material_reason, threat_reason, promotion_reason}) {
    if (std::optional<Reason> reason = find(blame)) return *reason;
  }
  return {"judgement", "読み筋に単純な原因は見当たらず、探索の形勢判断によるものです。",
          "The lines show no simple cause; the search rates the position lower."};
}

}  // namespace

void add_reasons(GameReview& game) {
  const std::optional<std::size_t> decisive = game.decisive_move();
  Game played(game.record.start);
  for (std::size_t ply = 0; ply < game.moves.size(); ++ply) {
    const Position before = played.position();
    played.play(game.record.moves[ply].move);
    MoveReview& move = game.moves[ply];
    if (move.mark == Mark::kNone && ply != decisive) continue;
    std::vector<Move> line = game.best_line_at(ply + 1);
    line.insert(line.begin(), played.moves().back());
    move.reason = reason_for({before, move, std::move(line)}, played);
  }
}

}  // namespace tokin::review
