#pragma once

#include <cstdint>
#include <string_view>

#include "engine/formats/record.h"

namespace tokin {

// One game in KIF or KI2, in Shift_JIS or UTF-8. An Error names the line, counting from `first_line`.
GameRecord parse_kif(std::string_view bytes, std::uint64_t first_line = 1);

}  // namespace tokin
