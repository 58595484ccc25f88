#include "mcts/shortlist.h"

#include <algorithm>
#include <utility>

#include "engine/rules/legality.h"
#include "nn/logit_codes.h"

namespace tokin::mcts {
namespace {

// A rank is a move's code and then its index, so the best move has the lowest.
constexpr int kIndexBits = 10;
constexpr std::uint32_t kNoRank = ~std::uint32_t{0};

constexpr std::uint32_t index_in(std::uint32_t rank) { return rank % (1U << kIndexBits); }

}  // namespace

MoveRanking::MoveRanking(std::span<const Move> moves, std::span<const float> logits)
    : moves_(moves), size_(static_cast<int>(moves.size())) {
  nn::encode_logits(logits, codes_.data());
  for (std::uint32_t index = 0; index < moves.size(); ++index) set_code(index, codes_[index]);
}

void MoveRanking::demote_declined_promotions(const Position& position) {
  for (std::uint32_t promotion = 0; promotion < moves_.size(); ++promotion) {
    const Move move = moves_[promotion];
    if (!move.promotes() || !only_gains_by_promoting(type_of(position.piece_on(move.from())))) continue;
    const std::uint32_t declined = index_of(Move::board(move.from(), move.to(), /*promotes=*/false));
    if (declined == moves_.size()) continue;
    set_code(promotion, std::min(codes_[promotion], codes_[declined]));
    set_code(declined, nn::kLargestLogitCode);
  }
}

std::uint32_t MoveRanking::index_of(Move move) const { return std::ranges::find(moves_, move) - moves_.begin(); }

void MoveRanking::set_code(std::uint32_t index, std::uint8_t code) {
  codes_[index] = code;
  ranks_[index] = code << kIndexBits | index;
}

void MoveRanking::leave_out(Move move) {
  ranks_[index_of(move)] = kNoRank;
  --size_;
}

CodedMove MoveRanking::take_best() {
  std::uint32_t best = kNoRank;
  for (std::size_t index = 0; index < moves_.size(); ++index) best = std::min(best, ranks_[index]);
  ranks_[index_in(best)] = kNoRank;
  --size_;
  return move_of(best);
}

std::span<const std::uint32_t> MoveRanking::sorted_ranks() {
  std::sort(ranks_.begin(), ranks_.begin() + std::ssize(moves_));
  return std::span(ranks_).first(std::exchange(size_, 0));
}

CodedMove MoveRanking::move_of(std::uint32_t rank) const { return {moves_[index_in(rank)], codes_[index_in(rank)]}; }

void Shortlist::fill(MoveRanking& untried) {
  next_ = static_cast<std::uint8_t>(std::max(0, kLength - untried.size()));
  for (int place = next_; place < kLength; ++place) {
    const auto [move, code] = untried.take_best();
    moves_[place] = move;
    codes_[place] = code;
  }
  rest_ = untried.size() > 0 ? kUnknown : kNone;
}

}  // namespace tokin::mcts
