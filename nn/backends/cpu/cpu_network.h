#pragma once

#include <deque>
#include <functional>
#include <span>

#include "nn/backends/cpu/steps.h"
#include "nn/network.h"

namespace tokin::nn::cpu {

// The forward pass. Any number of threads may share it, each with its own Workspace.
class CpuNetwork {
 public:
  struct Workspace : Scratch {
    // Two for each depth of blocks, which a chain of operations writes in turn.
    std::deque<AlignedFloats> tensors;
    // If set, it sees the result of each operation before its activation, as [board][square][padded channel]. That is
    // once for each operation, in order, with a block after its branch.
    std::function<void(std::span<const float>)> observe;
  };

  explicit CpuNetwork(const Network& network, InstructionSet set = best_instruction_set());

  void run(std::span<const Request> requests, std::span<Response> responses, Workspace& workspace) const;
  // Returns its result, which lies in the workspace.
  const float* run_trunk(std::span<const Request> requests, Workspace& workspace) const;

 private:
  // An operation that is ready to run: a Step, or a block.
  struct Stage {
    Step step;
    std::vector<Stage> branch;
    Dimensions result;
    Activation activation;
  };

  std::vector<Stage> prepare(Operations operations, Dimensions input) const;
  // Returns the result, which lies in a tensor of that depth. The input stays as it is.
  const float* run(const std::vector<Stage>& stages, const float* in, int boards, int depth,
                   Workspace& workspace) const;

  InstructionSet set_;
  int input_channels_;
  std::vector<Stage> trunk_;
  std::vector<Stage> policy_;
  std::vector<Stage> value_;
};

}  // namespace tokin::nn::cpu
