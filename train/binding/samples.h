#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/formats/record.h"
#include "engine/formats/training/packed_position.h"
#include "nn/request.h"

// Training positions are kept packed. Their input planes are twelve times the size, and are made a batch at a time.
namespace tokin::train {

constexpr std::size_t kNextMoves = 10;

struct StoredCandidate {
  std::uint16_t move;
  std::uint16_t visits;
};

// binding.py has the same layout.
struct StoredSample {
  std::array<char, kPackedPositionBytes> position;
  std::uint64_t first_candidate;
  // A hash of the record's start and moves.
  std::uint32_t game;
  // For the mover, from 0 to 1; NaN where the record has none.
  float score;
  float result;
  // The TD(lambda) return: the mean of this score and the game's later ones, which count less the later they come.
  float td_score;
  std::uint16_t played;
  std::uint16_t candidate_count;
  // The moves after the one played; null where the game has ended.
  std::array<std::uint16_t, kNextMoves> next_moves;
};
static_assert(sizeof(StoredSample) == 80);

struct StoredSamples {
  std::vector<StoredSample> samples;
  std::vector<StoredCandidate> candidates;

  // Throws, and adds nothing, if the game's positions cannot be packed.
  void add(const GameRecord& record);
};

// One position of a batch. Its policy target is `shares` at `labels`.
struct EncodedSample {
  nn::Features& features;
  std::span<std::int16_t> labels;
  std::span<float> shares;
  std::int16_t& played_label;
  // The next moves of both sides, all labelled from this mover's view, so that they match the input's squares. -1 for
  // none.
  std::span<std::int16_t> next_labels;
};

// The labels and shares are filled up with zeros. Mirroring swaps left and right.
void encode_sample(const StoredSample& sample, const StoredCandidate* candidates, bool is_mirrored,
                   const EncodedSample& encoded);

}  // namespace tokin::train
