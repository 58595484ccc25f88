"""Batch norm with the skip and the activation that follow it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

EPSILON = 1e-5
MOMENTUM = 0.1


def activate(x: Tensor, activation: str) -> Tensor:
    return functional.silu(x) if activation == "swish" else functional.relu(x)


class Norm(nn.Module):
    """activation(norm(x) + skip), with channels last."""

    mean: Tensor
    variance: Tensor

    def __init__(self, channels: int, activation: str, scale: float = 1) -> None:
        super().__init__()
        self.activation = activation
        self.is_fused = False
        self.scale = nn.Parameter(torch.full([channels], float(scale)))
        self.shift = nn.Parameter(torch.zeros(channels))
        self.register_buffer("mean", torch.zeros(channels))
        self.register_buffer("variance", torch.ones(channels))

    def forward(self, x: Tensor, skip: Tensor | None = None) -> Tensor:
        if self.is_fused and self.training:
            # It needs Triton, which not every PyTorch has.
            from .fused.norm import RunningStatistics, fused_norm

            running = RunningStatistics(self.mean, self.variance, MOMENTUM, EPSILON)
            return fused_norm(x, skip, self.scale, self.shift, running, self.activation)
        rows = x.flatten(0, -2)
        rows = functional.batch_norm(
            rows, self.mean, self.variance, self.scale, self.shift, self.training, MOMENTUM, EPSILON
        )
        normed = rows.view_as(x)
        return activate(normed if skip is None else normed + skip, self.activation)

    def folded(self) -> tuple[Tensor, Tensor]:
        """The factor and the bias that the norm amounts to outside training."""
        factor = self.scale.detach() * (self.variance + EPSILON).rsqrt()
        return factor, self.shift.detach() - factor * self.mean

    @torch.no_grad()
    def unfold(self, factor: Tensor, bias: Tensor) -> None:
        """The inverse of folded(), for the present mean and variance."""
        self.scale.copy_(factor * (self.variance + EPSILON).sqrt())
        self.shift.copy_(bias + factor * self.mean)
