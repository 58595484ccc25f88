#pragma once

#include "engine/mate/dfpn.h"
#include "engine/mate/proof_search.h"
#include "engine/mate/short_mate.h"

namespace tokin::mate {

// df-pn for many small problems, for one thread. Unlike the Solver it takes the first mate that it finds, and it
// remembers nothing, so that an answer depends on the question alone.
class Prover {
 public:
  // Gives up after about `nodes`. The mate's plies are an upper bound.
  std::optional<Mate> prove(const Problem& problem, int nodes);

 private:
  static constexpr int kMostPlies = 63;

  ProofSearch search_{/*table_bytes=*/0, kMostPlies};
};

}  // namespace tokin::mate
