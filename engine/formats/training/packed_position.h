#pragma once

#include <string>
#include <string_view>

#include "engine/rules/position.h"

namespace tokin {

// Two Huffman codes for a position: Apery's HuffmanCodedPos and YaneuraOu's PackedSfen.
enum class Packing { kHcp, kPackedSfen };

constexpr std::size_t kPackedPositionBytes = 32;

// Throws if a king is missing: that takes one bit more than there is.
void append_packed(std::string& bytes, const Position& position, Packing packing);

// Reads the first kPackedPositionBytes. Throws with the reason if they are no possible position.
Position unpack_position(std::string_view bytes, Packing packing, int move_number = 1);

}  // namespace tokin
