#pragma once

#include <set>
#include <string>

#include "io/error.h"
#include "nn/operations.h"

namespace tokin::nn {

// The model may be sound, but a Network cannot describe it.
struct UnknownLayout : Error {
  using Error::Error;
};

// The channels of Features::at() that a network reads: dlshogi's board planes, then so many flags.
struct Inputs {
  int flags = kBasicFlags;

  Dimensions dimensions() const { return {kSquares, kBoardPlanes + flags}; }
};

// Each starts from the trunk's result.
struct Heads {
  // Gives kPolicyChannels on each square, which are the labels' logits. Its last operation is a SquareBias.
  Operations policy;
  // Gives one number, whose sigmoid is the mover's winning chance. Its last operation is a Layer.
  Operations value;
};

// A network's description, with batch norms folded into layers wherever they can be. The importer produces it, the CPU
// and cuDNN interpret it, and a tower kernel recognises the shapes that it runs.
struct Network {
  Inputs inputs;
  // It begins with the stem, a 3x3 Layer. The flags are the same on every square, and have weights only on its centre
  // tap.
  Operations trunk;
  Heads heads;

  const Layer& stem() const { return std::get<Layer>(trunk.front()); }
  Dimensions trunk_result() const { return result_of(trunk, {kSquares, stem().inputs}); }
  // The names of the kinds of operation that it has.
  std::set<std::string_view> operations() const;
  // Multiplications and additions for one position.
  double flops() const;
  // Such as "10x192 relu" or "9x192 attention".
  std::string summary() const;
  // The same function, with every tensor's channels rounded up, those of the input and of the heads' results too.
  Network padded(int multiple) const;
};

}  // namespace tokin::nn
