#pragma once

#include <span>

#include "nn/backends/cpu/winograd.h"
#include "nn/request.h"

namespace tokin::nn::cpu {

// The forward pass. Any number of threads may share it, each with its own Workspace.
class CpuNetwork {
 public:
  struct Workspace {
    AlignedFloats trunk;
    AlignedFloats branch;
    AlignedFloats spare;
    AlignedFloats scratch;
    ForkJoin fork_join;
    // If set, it sees each tensor of the trunk that is about to be activated, as [board][square][padded channel].
    std::function<void(std::span<const float>)> before_activation;
  };

  explicit CpuNetwork(const Network& network, InstructionSet set = best_instruction_set());

  void run(std::span<const Request> requests, std::span<Response> responses, Workspace& workspace) const;

 private:
  void run_blocks(int boards, Workspace& workspace) const;
  void activate_trunk(std::span<float> values, Activation activation, const Workspace& workspace) const;
  void run_heads(const float* trunk, const Request& request, Response& response, Workspace& workspace) const;

  InstructionSet set_;
  Network network_;
  Convolution stem_;
  // For each Layer of the blocks, in turn.
  std::vector<Convolution> tower_;
  PackedMatrix policy_;
  PackedMatrix value_features_;
};

}  // namespace tokin::nn::cpu
