#include "engine/formats/training/psv_move_code.h"

#include <algorithm>
#include <utility>

#include "engine/formats/training/packed_position.h"
#include "engine/formats/training/training_records.h"
#include "engine/formats/training/yaneuraou_move.h"
#include "engine/rules/movegen.h"
#include "io/error.h"
#include "io/little_endian.h"

namespace tokin {
namespace {

enum PsvCode : std::uint8_t { kYaneuraOuCode, kHcpeCode, kShiftedHcpeCode };

int psv_move_bits(std::string_view entry) { return load_integer<std::uint16_t>(&entry[34]); }

Move move_in_code(int bits, std::size_t code) {
  if (code == kYaneuraOuCode) return from_yaneuraou_move(bits);
  const Square from = bits >> 7 & 127;
  if (code == kHcpeCode || from < kSquareCount) return Move::from_bits(bits);
  return from == kSquareCount ? Move{} : Move::from_bits(bits - (1 << 7));
}

}  // namespace

std::optional<PsvMoveCode::Codes> PsvMoveCode::codes_that_fit(std::string_view entry) {
  const int bits = psv_move_bits(entry);
  if (bits >> 7 < kSquareCount) return std::nullopt;
  try {
    const Position position = unpack_position(entry, Packing::kPackedSfen);
    Codes codes;
    for (std::size_t code = 0; code < kCodes; ++code) codes[code] = is_legal(position, move_in_code(bits, code));
    return codes;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void PsvMoveCode::review(ByteStream& stream) {
  constexpr std::size_t kEntriesAhead = 1 << 16;
  constexpr std::size_t kSampleStep = 16;
  // Damage can make a move legal in another code, but hardly ever does.
  constexpr int kFitsPerStray = 100;
  if (stream.offset() < reviewed_bytes_) return;
  std::string_view ahead = stream.peek_before_damage(kEntriesAhead * kPsvBytes);
  reviewed_bytes_ = stream.offset() + ahead.size();
  // Once the code is known, a sample is enough to notice that files in different codes were joined.
  const std::size_t step = kPsvBytes * (possible_.count() == 1 ? kSampleStep : 1);
  std::array<int, kCodes> fits{};
  int legal = 0;
  int illegal = 0;
  for (; ahead.size() >= kPsvBytes; ahead.remove_prefix(std::min(step, ahead.size()))) {
    const std::optional<Codes> codes = codes_that_fit(ahead);
    if (!codes) continue;
    ++(codes->any() ? legal : illegal);
    for (std::size_t code = 0; code < kCodes; ++code) fits[code] += static_cast<int>((*codes & possible_)[code]);
  }
  const int best = std::ranges::max(fits);
  if ((legal - best) * kFitsPerStray > best || illegal > std::max(1, best)) {
    throw Error("no one move code fits the file: the best reads {} of the next {} drops and promotions", best,
                legal + illegal);
  }
  for (std::size_t code = 0; code < kCodes; ++code) possible_[code] = possible_[code] && fits[code] == best;
  if (best > 0 && possible_[kYaneuraOuCode]) possible_ = Codes().set(kYaneuraOuCode);
}

Move PsvMoveCode::decode(int bits) const {
  if (possible_[kYaneuraOuCode]) return move_in_code(bits, kYaneuraOuCode);
  const Move move = move_in_code(bits, possible_[kHcpeCode] ? kHcpeCode : kShiftedHcpeCode);
  if (possible_[kShiftedHcpeCode] && move != move_in_code(bits, kShiftedHcpeCode)) {
    throw Error("the move code {} could be either of two drops, and the file does not show which", bits);
  }
  return move;
}

std::optional<std::string> PsvMoveCode::take_warning() {
  if (possible_[kYaneuraOuCode] || std::exchange(has_warned_, true)) return std::nullopt;
  return fmt::format("the moves are not in YaneuraOu's code, and are read in hcpe's{}",
                     possible_[kHcpeCode] ? "" : ", with drops one higher");
}

}  // namespace tokin
