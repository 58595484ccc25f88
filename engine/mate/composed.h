#pragma once

#include <optional>

#include "engine/mate/dfpn.h"

namespace tokin::mate {

// The shortest mate as composers count it, without futile interpositions. One, dropped or moved, is futile if the
// checking piece takes it, and the mate then needs neither that piece nor more moves than the other defences do.
// `solver_line` is any mate of the problem. Empty if `should_stop` ends the search.
std::optional<std::vector<Move>> find_composed_line(ProofSearch& proof, const Problem& problem,
                                                    const std::vector<Move>& solver_line,
                                                    const std::function<bool(std::uint64_t nodes)>& should_stop);

}  // namespace tokin::mate
