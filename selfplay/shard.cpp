#include "selfplay/shard.h"

#include <algorithm>
#include <optional>

#include "io/error.h"
#include "io/text.h"

namespace tokin::selfplay {

Shard Shard::parse(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto own = parse_integer<int>(text.substr(0, slash));
  const auto all = slash == std::string_view::npos ? std::nullopt : parse_integer<int>(text.substr(slash + 1));
  if (!own || !all || *all < 1 || *own < 0 || *own > *all) {
    throw Error("--shard is {}, but must be I/N with I from 0 to N", in_quotes(text));
  }
  return {*own % *all, *all};
}

std::int64_t Shard::part_of(std::int64_t whole) const {
  if (whole > 0 && whole < count) throw Error("a limit of {} cannot be shared among {} shards", whole, count);
  return (whole + count - 1 - index) / count;
}

std::int64_t Shard::start_in(std::int64_t whole) const {
  return whole / count * index + std::min<std::int64_t>(index, whole % count);
}

}  // namespace tokin::selfplay
