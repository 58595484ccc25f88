#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>

#include "engine/rules/position.h"
#include "io/files.h"

namespace tokin {

// The way in which one psv file writes drops and promotions. It should be YaneuraOu's, but converters have written
// hcpe's, and hcpe's with drops one higher. Some numbers are legal moves in two of these, so one entry cannot tell.
class PsvMoveCode {
 public:
  // Call with the stream before each entry. Looks ahead, a stretch at a time, for the code that fits all of the file so
  // far. Throws if none does.
  void review(ByteStream& stream);

  // The move may be illegal. Throws if the file has not shown which move it is.
  Move decode(int bits) const;

  // A warning, once, that the code is not YaneuraOu's.
  std::optional<std::string> take_warning();

 private:
  static constexpr std::size_t kCodes = 3;
  using Codes = std::bitset<kCodes>;

  // The codes in which the entry's move is legal. Empty if all codes read it alike, or its position is damaged.
  static std::optional<Codes> codes_that_fit(std::string_view entry);

  Codes possible_ = Codes().set();
  std::uint64_t reviewed_bytes_ = 0;
  bool has_warned_ = false;
};

}  // namespace tokin
