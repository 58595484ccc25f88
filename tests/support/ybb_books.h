#pragma once

#include <map>
#include <string>
#include <vector>

#include "book/entry.h"
#include "engine/formats/training/packed_position.h"
#include "engine/formats/training/yaneuraou_move.h"
#include "io/little_endian.h"

namespace tokin::test {

inline std::string ybb_bytes(const std::vector<std::pair<Position, std::vector<book::Entry>>>& contents,
                             bool has_depths) {
  std::map<std::string, std::vector<book::Entry>> by_key;
  for (const auto& [position, entries] : contents) {
    std::string key;
    append_packed(key, position, Packing::kPackedSfen);
    by_key[key] = entries;
  }
  std::string index("YANE-BINBOOK-V1\0", 16);
  append_integer<std::uint64_t>(index, by_key.size());
  append_integer<std::uint64_t>(index, has_depths);
  std::string moves;
  for (const auto& [key, entries] : by_key) {
    index += key;
    append_integer<std::uint64_t>(index, moves.size());
    append_integer<std::uint16_t>(index, 1);
    append_integer<std::uint16_t>(index, entries.size());
    for (const book::Entry& entry : entries) {
      append_integer<std::uint16_t>(moves, to_yaneuraou_move(entry.move));
      append_integer<std::int16_t>(moves, entry.score);
      if (has_depths) append_integer<std::uint16_t>(moves, entry.depth);
    }
  }
  return index + moves;
}

}  // namespace tokin::test
