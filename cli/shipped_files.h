#pragma once

#include "io/program.h"

namespace tokin::cli {

// The file that the user named, or else the opening list that comes with Tokin.
inline std::filesystem::path openings_file(const std::filesystem::path& named = {}) {
  return named.empty() ? shipped_file("book/openings.sfen") : named;
}

}  // namespace tokin::cli
