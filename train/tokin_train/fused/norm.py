"""Norm's training step in four Triton kernels.

A tower's batch norms, skips and activations do little arithmetic, but as separate operations they pass over the
activations so often that they take as long as the convolutions.
"""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from . import norm_kernels

ROWS = 64
WIDTH = 64
# How many tiles one program of a sum takes. Sums are added up in a fixed order, so that runs repeat.
TILES = 8


@dataclass(frozen=True)
class RunningStatistics:
    """As batch_norm takes them. The forward pass updates the mean and the variance."""

    mean: Tensor
    variance: Tensor
    momentum: float
    epsilon: float


class _Launcher:
    """Runs the kernels over tensors of one shape."""

    def __init__(self, x: Tensor) -> None:
        self.x, self.channels = x, x.shape[-1]
        self.count = x.numel() // self.channels

    def _run(self, kernel: Any, programs: int, *tensors: Tensor, **constants: object) -> None:
        grid = (-(-self.channels // WIDTH), programs)
        kernel[grid](*tensors, self.count, CHANNELS=self.channels, ROWS=ROWS, WIDTH=WIDTH, **constants)

    def map(self, kernel: Any, *tensors: Tensor, **constants: object) -> None:
        self._run(kernel, -(-self.count // ROWS), *tensors, num_warps=4, **constants)

    def sum(self, kernel: Any, *tensors: Tensor, **constants: object) -> Tensor:
        """The kernel's two sums for each channel."""
        parts = self.x.new_empty((-(-self.count // (ROWS * TILES)), 2, self.channels), dtype=torch.float32)
        self._run(kernel, len(parts), *tensors, parts, TILES=TILES, num_warps=8, **constants)
        return parts.sum(0)


class _FusedNorm(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        x: Tensor,
        skip: Tensor | None,
        scale: Tensor,
        shift: Tensor,
        running: RunningStatistics,
        activation: str,
    ) -> Tensor:
        context.variant = {"EPSILON": running.epsilon, "HAS_SKIP": skip is not None, "SWISH": activation == "swish"}
        launch, y = _Launcher(x), torch.empty_like(x)
        sums = launch.sum(norm_kernels.sum_inputs, x)
        inputs = (x, x if skip is None else skip, sums, scale, shift)
        launch.map(
            norm_kernels.normalise,
            *inputs,
            y,
            running.mean,
            running.variance,
            MOMENTUM=running.momentum,
            **context.variant,
        )
        context.save_for_backward(*inputs)
        return y

    @staticmethod
    def backward(context: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        x, skip, sums, scale, shift = context.saved_tensors
        launch, dz, dx = _Launcher(x), torch.empty_like(x), torch.empty_like(x)
        totals = launch.sum(
            norm_kernels.sum_gradients, dy.contiguous(), x, skip, sums, scale, shift, dz, **context.variant
        )
        launch.map(norm_kernels.input_gradient, dz, x, sums, totals, scale, dx, EPSILON=context.variant["EPSILON"])
        return dx, dz if context.variant["HAS_SKIP"] else None, totals[1], totals[0], None, None


def fused_norm(
    x: Tensor, skip: Tensor | None, scale: Tensor, shift: Tensor, running: RunningStatistics, activation: str
) -> Tensor:
    apply: Any = _FusedNorm.apply
    y: Tensor = apply(x.contiguous(), None if skip is None else skip.contiguous(), scale, shift, running, activation)
    return y
