#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "book/book.h"
#include "io/output_file.h"

namespace tokin::book {

struct BookSize {
  std::uint64_t positions = 0;
  std::uint64_t moves = 0;
  // Moves without a score beside moves with one, which Apery's format cannot leave without.
  std::uint64_t blank_scores = 0;
};

struct PositionToWrite {
  // The caller's name for it. Without an SFEN, which only Apery's format allows, this is Apery's key.
  std::uint64_t key;
  std::string_view sfen;
};

// Sorts the positions and their moves as the format asks. Each position must have a move.
BookSize write_book(OutputFile& file, Format format, std::span<const PositionToWrite> positions,
                    const std::function<std::vector<Entry>(const PositionToWrite&)>& entries_of);

}  // namespace tokin::book
