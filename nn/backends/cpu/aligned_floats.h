#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <vector>

namespace tokin::nn::cpu {

// Starts on a cache line, so that no vector straddles two. Eigen also computes the unaligned ends of an array with
// scalar code, which may round differently: with any other start a position's result could depend on its place in the
// batch.
using AlignedFloats = std::vector<float, boost::alignment::aligned_allocator<float, 64>>;

}  // namespace tokin::nn::cpu
