#include "train/binding/fragments.h"

#include <algorithm>
#include <utility>

namespace tokin::train {
namespace {

constexpr std::size_t kBlockEntries = 1024;

std::array<Bitboard, 2> pieces_of(const Position& position) {
  return {position.pieces(kBlack), position.pieces(kWhite)};
}

int squares_changed(const std::array<Bitboard, 2>& first, const std::array<Bitboard, 2>& second) {
  return ((first[kBlack] ^ second[kBlack]) | (first[kWhite] ^ second[kWhite])).count();
}

int squares_changed_since_start(const Position& position) {
  static const std::array<Bitboard, 2> kInitial = pieces_of(Position());
  return squares_changed(kInitial, pieces_of(position));
}

std::uint64_t landmark_of(const Position& position) {
  return static_cast<std::uint64_t>(squares_changed_since_start(position)) << 56 | position.key() >> 8;
}

int percentile_of(std::vector<int>& values, int percent) {
  const auto place = values.begin() + std::ssize(values) * percent / 100;
  std::ranges::nth_element(values, place);
  return *place;
}

}  // namespace

int FragmentFinder::Entry::squares_changed_in(const Entry& other) const {
  return squares_changed(pieces, other.pieces);
}

// True for most pairs that are a few plies apart in a game, and for under a quarter of other pairs.
bool FragmentFinder::Entry::has_left_its_trace_in(const Entry& later) const {
  const Bitboard occupied = later.pieces[kBlack] | later.pieces[kWhite];
  return fragment.result == later.fragment.result && occupied.has(move.to()) &&
         (move.is_drop() || !occupied.has(move.from()));
}

void FragmentFinder::add(const GameRecord& record) {
  if (record.moves.empty()) return;
  Fragment fragment{.start = record.start.key(),
                    .is_of_entries = record.moves.size() == 1,
                    .starts_near_initial_position = squares_changed_since_start(record.start) <= 4,
                    .result = record.outcome ? record.outcome->result : Result::kDraw};
  if (!fragment.is_of_entries) {
    flush_entries();
    previous_.reset();
    fragment.record_hash = record.key() >> 32;
    fragment.inner_positions = record.moves.size() - 1;
  }
  Position position = record.start;
  for (const RecordedMove& move : record.moves) {
    if (&move != record.moves.data()) found_.inner_positions.push_back(position.key());
    if (move.is_sample) {
      ++fragment.samples;
      fragment.landmark = std::max(fragment.landmark, landmark_of(position));
    }
    position.play(move.move);
  }
  fragment.end = position.key();
  if (fragment.samples == 0) fragment.landmark = landmark_of(position);
  if (!fragment.is_of_entries) return found_.list.push_back(fragment);
  block_.push_back({fragment, pieces_of(record.start), record.moves[0].move});
  if (block_.size() == kBlockEntries) flush_entries();
}

// Likeness alone would not do: in a file that is sorted by position, neighbours are alike but from different games.
void FragmentFinder::judge_order() {
  // A shorter block is taken to be like the one before.
  constexpr std::size_t kFewestEntries = 16;
  const std::size_t size = block_.size();
  if (size < kFewestEntries) return;
  std::size_t forwards = 0;
  std::size_t backwards = 0;
  for (std::size_t index = 1; index < size; ++index) {
    forwards += static_cast<int>(block_[index - 1].has_left_its_trace_in(block_[index]));
    backwards += static_cast<int>(block_[index].has_left_its_trace_in(block_[index - 1]));
  }
  least_change_between_games_ = 0;
  if (2 * std::max(forwards, backwards) <= size) return;
  std::vector<int> of_neighbours;
  std::vector<int> of_strangers;
  for (std::size_t index = 1; index < size; ++index) {
    of_neighbours.push_back(block_[index].squares_changed_in(block_[index - 1]));
    of_strangers.push_back(block_[index].squares_changed_in(block_[(index + size / 2) % size]));
  }
  // Wide enough for the longest gaps in a game, and well short of the usual change between unrelated positions.
  least_change_between_games_ = std::min(6 * percentile_of(of_neighbours, 80), 3 * percentile_of(of_strangers, 50) / 4);
}

void FragmentFinder::flush_entries() {
  judge_order();
  for (const Entry& entry : block_) {
    const Fragment& own = entry.fragment;
    const bool is_same_game =
        previous_ && previous_->fragment.result == own.result &&
        (previous_->fragment.end == own.start || previous_->squares_changed_in(entry) < least_change_between_games_);
    previous_ = entry;
    if (!is_same_game) {
      found_.list.push_back(own);
      continue;
    }
    Fragment& game = found_.list.back();
    found_.inner_positions.push_back(own.start);
    game.inner_positions += 1;
    if (game.end != own.start) {
      found_.inner_positions.push_back(game.end);
      game.inner_positions += 1;
    }
    game.end = own.end;
    game.landmark = std::max(game.landmark, own.landmark);
    game.samples += own.samples;
  }
  block_.clear();
}

Fragments FragmentFinder::finish() {
  flush_entries();
  return std::move(found_);
}

}  // namespace tokin::train
