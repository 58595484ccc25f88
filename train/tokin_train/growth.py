"""Adds blocks to an attention network without changing what it computes.

A new block is a copy of the one before it, except that the matrices which write to the trunk are 0. It learns sooner
than a random block, since what it reads is already useful.
"""

from dataclasses import replace

import torch
from torch import Tensor

from .checkpoint import Checkpoint
from .network import Network
from .optimizer import Optimizer

OUTPUT_MATRICES = ("projection", "down")


def _with_copies(tensors: dict[str, Tensor], originals: list[int]) -> dict[str, Tensor]:
    """`tensors` are named as in a network. `originals` has an old block's number for each block of the result."""
    result = {name: tensor for name, tensor in tensors.items() if not name.startswith("blocks.")}
    for number, original in enumerate(originals):
        prefix, is_copy = f"blocks.{original}.", originals.index(original) < number
        block = {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}
        for name, tensor in block.items():
            result[f"blocks.{number}.{name}"] = tensor * 0 if is_copy and name in OUTPUT_MATRICES else tensor
    return result


def _optimizer_of(network: Network) -> Optimizer:
    """One that only holds a state, so its settings do not matter."""
    return Optimizer(network, 0, 0, torch.float32)


def grown(checkpoint: Checkpoint, blocks: int) -> Checkpoint:
    """The new blocks are spread evenly. The optimiser goes on too, except for its momentum, which soon returns."""
    originals = [number * checkpoint.layout.blocks // blocks for number in range(blocks)]
    layout = replace(checkpoint.layout, blocks=blocks)
    # The new blocks need training, so a loop must not take a finished fall of the rate for the end of its run.
    conditions = checkpoint.conditions | {"fallen": 0}
    network = _with_copies(checkpoint.network, originals)
    result = replace(checkpoint, layout=layout, conditions=conditions, network=network)
    if not checkpoint.optimizer:
        return result
    old_network, new_network = checkpoint.averaged_network(), result.averaged_network()
    old, new = _optimizer_of(old_network), _optimizer_of(new_network)
    checkpoint.restore(old)
    new_network.load_state_dict(_with_copies(old_network.state_dict(), originals))
    variances = _with_copies(old.variances(), originals)
    for name, variance in new.variances().items():
        variance.copy_(variances[name])
    new.steps.copy_(old.steps)
    return replace(result, optimizer=new.state(), network=new.averaged_network.state_dict())
