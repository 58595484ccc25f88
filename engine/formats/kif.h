#pragma once

#include <string_view>

#include "engine/formats/record.h"

namespace tokin {

// The main line of a KIF file in Shift_JIS or UTF-8. An Error names the line.
GameRecord parse_kif(std::string_view bytes);

}  // namespace tokin
