"""Muon for the blocks' matrices and AdamW for the rest, with an average of the weights.

All numbers live in a few flat tensors on the device. A step is then a few dozen operations whatever the depth, and
reads nothing from the host, so that it fits in a CUDA graph.
"""

import copy
import math
from collections.abc import Sequence

import torch
from torch import Tensor

from .network import Network
from .side_stream import SideStream

BETA1 = 0.9
BETA2 = 0.99
EPSILON = 1e-8
MUON_MOMENTUM = 0.95
# Muon's steps are scaled to AdamW's usual size, so that both can share one rate and one decay.
ADAM_STEP_SIZE = 0.2
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 5


def _ordered_parameters(network: Network) -> tuple[list[Tensor], list[Tensor], list[Tensor]]:
    """The tower's weights, the other matrices, and the vectors, which have no decay."""
    tower: list[Tensor] = [weights for group, _ in network.tower_weights() for weights in group]
    rest: list[Tensor] = [each for each in network.parameters() if not any(each is weights for weights in tower)]
    return tower, [each for each in rest if each.ndim > 1], [each for each in rest if each.ndim == 1]


def _flatten(network: Network) -> Tensor:
    """Moves the parameters, and then the norms' statistics, into one tensor."""
    tensors = [each for group in _ordered_parameters(network) for each in group]
    tensors += [buffer for buffer in network.buffers() if buffer.is_floating_point()]
    flat = torch.cat([_padded(tensor.detach()) for tensor in tensors])
    for tensor, part in zip(tensors, flat.split([_padded_size(tensor) for tensor in tensors]), strict=True):
        tensor.data = part[: tensor.numel()].view_as(tensor)
    return flat


def _padded_size(tensor: Tensor) -> int:
    """The heads' vectors have odd sizes, and GPU kernels want those after them at a multiple of 16 bytes."""
    return tensor.numel() + (-tensor.numel() % 4 if tensor.ndim == 1 else 0)


def _padded(tensor: Tensor) -> Tensor:
    padding = _padded_size(tensor) - tensor.numel()
    return torch.nn.functional.pad(tensor.flatten(), (0, padding)) if padding else tensor.flatten()


def orthogonalised(matrices: Tensor) -> Tensor:
    """Brings the singular values of each matrix near 1, by Newton-Schulz iteration."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    a, b, c = NEWTON_SCHULZ
    x = matrices / (matrices.float().square().sum((1, 2), keepdim=True).sqrt() + 1e-12).to(matrices.dtype)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Optimizer:
    def __init__(self, network: Network, weight_decay: float, average_share: float, dtype: torch.dtype) -> None:
        self._weight_decay, self._average_share, self._dtype = weight_decay, average_share, dtype
        self.averaged_network = copy.deepcopy(network).eval().requires_grad_(False)
        self.weights = _flatten(network)
        self.average = _flatten(self.averaged_network)
        tower, matrices, vectors = _ordered_parameters(network)
        self.parameters = tower + matrices + vectors
        self._group_sizes = [sum(map(_padded_size, group)) for group, _ in network.tower_weights()]
        self._matrix_shapes = [shape for _, shape in network.tower_weights()]
        self._tower_end = sum(map(_padded_size, tower))
        self._matrices_end = sum(map(_padded_size, tower + matrices))

        self.gradient = self.weights.new_zeros(sum(map(_padded_size, self.parameters)))
        self.momentum = torch.zeros_like(self.gradient)
        self.variance = torch.zeros_like(self.gradient[self._tower_end :])
        self.rate = self.weights.new_zeros(())
        self.steps = self.weights.new_zeros(())

    def state(self) -> dict[str, Tensor]:
        """All that a step changes."""
        return {name: getattr(self, name) for name in ("weights", "average", "momentum", "variance", "steps")}

    def load_state(self, state: dict[str, Tensor]) -> None:
        for name, tensor in self.state().items():
            tensor.copy_(state[name])

    def variances(self) -> dict[str, Tensor]:
        """Views of `variance`, by the names of AdamW's parameters."""
        names: dict[Tensor, str] = {each: name for name, each in self.averaged_network.named_parameters()}
        _, matrices, vectors = _ordered_parameters(self.averaged_network)
        parts = self.variance.split([_padded_size(each) for each in matrices + vectors])
        return {names[each]: part for each, part in zip(matrices + vectors, parts, strict=True)}

    def set_gradient(self, by_parameter: Sequence[Tensor]) -> None:
        torch.cat([_padded(gradient) for gradient in by_parameter], out=self.gradient)

    def step(self) -> None:
        self.steps += 1
        self.weights[: self._matrices_end] *= 1 - self.rate * self._weight_decay
        self._step_muon()
        self._step_adam()
        # The older weights fade so that their mean age is this share of the steps so far.
        odds = self._average_share / (1 - self._average_share)
        self.average.lerp_(self.weights, 1 / (1 + odds * (self.steps - 1)))

    def _step_muon(self) -> None:
        gradient, momentum = self.gradient[: self._tower_end], self.momentum[: self._tower_end]
        momentum.lerp_(gradient, 1 - MUON_MOMENTUM)
        updates = gradient.lerp(momentum, MUON_MOMENTUM).to(self._dtype).split(self._group_sizes)
        groups = self.weights[: self._tower_end].split(self._group_sizes)
        sides = [SideStream(gradient.device, number) for number in range(len(groups))]
        for side, weights, update, shape in zip(sides, groups, updates, self._matrix_shapes, strict=True):
            size = ADAM_STEP_SIZE * math.sqrt(max(shape))
            with side.fork():
                weights -= orthogonalised(update.view(-1, *shape)).flatten().float() * (self.rate * size)
        for side in sides:
            side.join()

    def _step_adam(self) -> None:
        gradient, momentum = self.gradient[self._tower_end :], self.momentum[self._tower_end :]
        momentum.lerp_(gradient, 1 - BETA1)
        self.variance.lerp_(gradient.square(), 1 - BETA2)
        deviation = (self.variance / (1 - (self.steps * math.log(BETA2)).exp())).sqrt() + EPSILON
        rate = self.rate / (1 - (self.steps * math.log(BETA1)).exp())
        self.weights[self._tower_end : len(self.gradient)] -= momentum / deviation * rate
