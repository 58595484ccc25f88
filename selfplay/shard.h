#pragma once

#include <cstdint>
#include <string_view>

namespace tokin::selfplay {

// One of several jobs that share a limit, each with seeds of its own.
struct Shard {
  int index;
  int count;

  // From "I/N". N/N is the same as 0/N, so that shards may be counted from 0 or from 1. Throws Error.
  static Shard parse(std::string_view text);

  // This shard's part of a limit; the parts add up to it. Throws Error if one would be 0, which means no limit.
  std::int64_t part_of(std::int64_t whole) const;
  // Where it begins, if the parts lie end to end in the order of their indices.
  std::int64_t start_in(std::int64_t whole) const;
};

}  // namespace tokin::selfplay
