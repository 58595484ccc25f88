#include "review/exchange.h"

#include <algorithm>
#include <vector>

#include "engine/rules/movegen.h"

namespace tokin::review {
namespace {

// In pawns, by PieceType.
constexpr std::array<int, kKing + 1> kMaterial = {0, 1, 3, 4, 5, 8, 10, 6, 0};

int material_on(const Position& position, Square square) {
  return kMaterial[unpromoted(type_of(position.piece_on(square)))];
}

// What the move takes, less the moving piece if the opponent can take back. Never below 0.
int sure_gain_of(const Position& position, Move move) {
  const int taken = material_on(position, move.to());
  if (taken == 0) return 0;
  const Position after = position.after(move);
  const bool may_be_lost = std::ranges::any_of(legal_moves(after), [&](Move reply) { return reply.to() == move.to(); });
  return may_be_lost ? std::max(0, taken - material_on(after, move.to())) : taken;
}

bool can_win_material(const Position& position) {
  return std::ranges::any_of(legal_moves(position),
                             [&](Move move) { return sure_gain_of(position, move) >= kLeastMaterial; });
}

}  // namespace

int Exchange::balance() const {
  int sum = 0;
  for (const PieceType type : kHandOrder) sum += gains[type] * kMaterial[type];
  return sum;
}

Exchange exchange_in(Position position, std::span<const Move> line, Color side) {
  Exchange exchange = {.plies = line.size()};
  for (const Move move : line) {
    if (const Piece taken = position.piece_on(move.to()); taken != kNoPiece) {
      exchange.gains[unpromoted(type_of(taken))] += position.mover() == side ? 1 : -1;
    }
    position.play(move);
  }
  return exchange;
}

std::optional<Exchange> lasting_loss_in(const Position& start, std::span<const Move> line, Color side) {
  std::vector<Position> positions = {start};
  for (const Move move : line) positions.push_back(positions.back().after(move));
  // The balance that the line goes on to, after the point that is counted. Its last capture may yet be answered.
  int later_balance = exchange_in(start, line, side).balance();
  if (!line.empty() && positions.back().mover() != side) {
    const Position& last = positions[line.size() - 1];
    later_balance += sure_gain_of(last, line.back()) - material_on(last, line.back().to());
  }
  std::optional<Exchange> loss;
  int last_balance = 0;
  for (std::size_t plies = line.size(); plies > 0; --plies) {
    const Position& position = positions[plies];
    if (position.mover() != side) continue;
    const Exchange exchange = exchange_in(start, line.first(plies), side);
    later_balance = std::max(later_balance, exchange.balance());
    if (later_balance > -kLeastMaterial) break;
    const bool takes_next = plies < line.size() && position.piece_on(line[plies].to()) != kNoPiece;
    if (takes_next || position.in_check() || can_win_material(position)) continue;
    if (later_balance >= exchange.balance() + kLeastMaterial) continue;
    if (!loss) last_balance = exchange.balance();
    if (exchange.balance() >= last_balance + kLeastMaterial) break;
    loss = exchange;
  }
  return loss;
}

}  // namespace tokin::review
