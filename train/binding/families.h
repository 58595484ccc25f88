#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "train/binding/fragments.h"

namespace tokin::train {

// A family is a game and all the restarts that descend from it. This gives, for each sample of the files, a hash of its
// family. The hash comes from the family's own moves, so it does not depend on the files' order or on what else they
// hold. The time is linear in the positions. It empties the files.
std::vector<std::uint32_t> family_hashes(std::span<Fragments* const> files);

}  // namespace tokin::train
