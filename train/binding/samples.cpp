#include "train/binding/samples.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>

#include "engine/formats/score.h"
#include "io/error.h"
#include "nn/encoding.h"

namespace tokin::train {
namespace {

constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

// Without visits, the move played is the only candidate.
void add_candidates(const RecordedMove& move, std::vector<StoredCandidate>& stored) {
  const std::size_t before = stored.size();
  for (const Candidate& candidate : move.candidates) {
    const auto visits = static_cast<std::uint16_t>(std::min<std::uint32_t>(candidate.visits, UINT16_MAX));
    if (visits != 0) stored.push_back({candidate.move.bits(), visits});
  }
  if (stored.size() == before) stored.push_back({move.move.bits(), 1});
}

float chance_of(const RecordedMove& move) {
  return move.score ? static_cast<float>(value_of_score(*move.score)) : kMissing;
}

// The game's later scores show what a search overlooked, and are far less noisy than the result. A move without a
// score ends the look-ahead.
std::vector<float> td_scores_of(const GameRecord& record) {
  constexpr float kLambda = 0.85F;
  std::vector<float> td_scores(record.moves.size() + 1, kMissing);
  for (std::size_t ply = record.moves.size(); ply-- > 0;) {
    const float own = chance_of(record.moves[ply]);
    const float later = 1 - td_scores[ply + 1];
    td_scores[ply] = std::isnan(later) ? own : std::lerp(own, later, kLambda);
  }
  return td_scores;
}

constexpr Square mirrored(Square square) { return make_square(8 - file_of(square), rank_of(square)); }

Move mirrored(Move move) {
  if (move.is_drop()) return Move::drop(move.dropped(), mirrored(move.to()));
  return Move::board(mirrored(move.from()), mirrored(move.to()), move.promotes());
}

Position mirrored(const Position& position) {
  Setup setup = position.setup();
  for (Square square = 0; square < kSquareCount; ++square) setup.board[mirrored(square)] = position.piece_on(square);
  return Position(setup);
}

}  // namespace

void StoredSamples::add(const GameRecord& record) {
  const std::uint32_t game = record.key() >> 32;
  const std::vector<float> td_scores = td_scores_of(record);
  std::string packed;
  record.replay([&](const Position& position, const RecordedMove& move) {
    if (!move.is_sample) return;
    // Only a missing king makes this throw, and it is missing from the first position on.
    packed.clear();
    append_packed(packed, position, Packing::kHcp);
    const std::size_t ply = &move - record.moves.data();
    StoredSample sample{.first_candidate = candidates.size(),
                        .game = game,
                        .score = chance_of(move),
                        .result = record.outcome ? points_for(position.mover(), record.outcome->result) : kMissing,
                        .td_score = td_scores[ply],
                        .played = move.move.bits()};
    for (std::size_t ahead = 0; ahead < kNextMoves && ply + 1 + ahead < record.moves.size(); ++ahead) {
      sample.next_moves[ahead] = record.moves[ply + 1 + ahead].move.bits();
    }
    packed.copy(sample.position.data(), sample.position.size());
    add_candidates(move, candidates);
    sample.candidate_count = candidates.size() - sample.first_candidate;
    samples.push_back(sample);
  });
}

void encode_sample(const StoredSample& sample, const StoredCandidate* candidates, bool is_mirrored,
                   const EncodedSample& encoded) {
  const std::span own(candidates + sample.first_candidate, sample.candidate_count);
  if (own.size() > encoded.labels.size()) throw Error("the batch has no room for {} candidates", own.size());
  const Position position = unpack_position({sample.position.data(), sample.position.size()}, Packing::kHcp);
  nn::encode_position(is_mirrored ? mirrored(position) : position, encoded.features);

  const auto label_of = [&](std::uint16_t bits) {
    const Move move = Move::from_bits(bits);
    return static_cast<std::int16_t>(nn::move_label(position.mover(), is_mirrored ? mirrored(move) : move));
  };
  encoded.played_label = label_of(sample.played);
  std::ranges::transform(sample.next_moves, encoded.next_labels.begin(),
                         [&](std::uint16_t bits) { return Move::from_bits(bits) ? label_of(bits) : std::int16_t{-1}; });
  int visits = 0;
  for (const StoredCandidate& candidate : own) visits += candidate.visits;
  for (std::size_t index = 0; index < own.size(); ++index) {
    encoded.labels[index] = label_of(own[index].move);
    encoded.shares[index] = static_cast<float>(own[index].visits) / static_cast<float>(visits);
  }
  std::ranges::fill(encoded.labels.subspan(own.size()), 0);
  std::ranges::fill(encoded.shares.subspan(own.size()), 0.0F);
}

}  // namespace tokin::train
