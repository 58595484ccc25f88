#pragma once

#include <deque>
#include <functional>
#include <span>

#include "nn/backends/cpu/steps.h"
#include "nn/network.h"

namespace tokin::nn::cpu {

// The forward pass. Layers that have a Quantization run in INT8, and all else in FP32. Any number of threads may share
// it, each with its own Workspace.
class CpuNetwork {
 public:
  struct Workspace : Scratch {
    // Two for each depth of blocks, which a chain of operations writes in turn.
    std::deque<Tensor> tensors;
    // What the value head has made of each board when it reduces it to a vector.
    Tensor value_features;
    // If set, it sees the result of each operation before its activation, as [board][square][padded channel]. That is
    // once for each operation, in order, with a block after its branch. Only for a network in FP32.
    std::function<void(std::span<const float>)> observe;
  };

  explicit CpuNetwork(const Network& network, InstructionSet set = best_instruction_set());

  void run(std::span<const Request> requests, std::span<Response> responses, Workspace& workspace) const;
  // Returns its result, which lies in the workspace.
  const Tensor& run_trunk(std::span<const Request> requests, Workspace& workspace) const;

 private:
  // An operation that is ready to run: a Step, or a block.
  struct Stage {
    Step step;
    std::vector<Stage> branch;
    Dimensions result;
    Activation activation = Activation::kNone;
    // That of the next stage's input.
    std::optional<Quantization> reader;
  };
  using Stages = std::vector<Stage>;

  // Adds the operations to `stages`.
  Stages prepare(std::span<Operation> operations, Dimensions input, Stages stages = {}) const;
  // Returns the result, which lies in a tensor of that depth. The input stays as it is.
  const Tensor& run(std::span<const Stage> stages, const Tensor& input, int boards, int depth,
                    Workspace& workspace) const;
  void run_stage(const Stage& stage, const Tensor& in, const Output& out, int boards, int depth,
                 Workspace& workspace) const;

  InstructionSet set_;
  // Winograd's products have only nine rows a board, so they take all boards together to share the cost of reading the
  // weights. Other networks take one board at a time, whose tensors then stay in the cache.
  bool has_winograd_;
  Stages trunk_;
  Stages policy_;
  // The value head in two parts. The second begins where the board is reduced to a vector, and always takes all boards
  // together, since it uses each weight only once a board.
  Stages value_by_square_;
  Stages value_;
  int value_feature_count_;
};

}  // namespace tokin::nn::cpu
