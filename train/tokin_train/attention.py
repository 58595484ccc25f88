"""An attention block: the squares attend to each other, and then each passes through a feed-forward layer."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from .binding import SQUARES
from .layout import HEAD_CHANNELS, Layout
from .weights import random_weights

RMS_EPSILON = 1e-6
# Radians a square. The slowest barely turns across the board, and the fastest tells neighbours apart.
SLOWEST_FREQUENCY = 1 / 30
FASTEST_FREQUENCY = 1.5


def coordinates(device: torch.device | None = None) -> Tensor:
    """Each square's file and rank, from 0."""
    squares = torch.arange(SQUARES, device=device)
    return torch.stack([squares // 9, squares % 9], 1).float()


def _normed(x: Tensor) -> Tensor:
    return functional.rms_norm(x.float(), x.shape[-1:], eps=RMS_EPSILON).to(x.dtype)


def _rotated(x: Tensor, angles: Tensor) -> Tensor:
    """A head's first half of channels pairs with its second."""
    first, second = x.chunk(2, -1)
    cos, sin = angles.cos(), angles.sin()
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).to(x.dtype)


def attend(x: Tensor, queries_keys_values: Tensor, angles: Tensor, projection: Tensor) -> Tensor:
    """x is [sample, square, channel], the first weights [3, inner, channel] and the angles [square, head, pair]."""
    products = functional.linear(_normed(x), queries_keys_values.flatten(0, 1))
    queries, keys, values = products.unflatten(2, (3, angles.shape[1], -1)).unbind(2)
    q, k, v = (each.transpose(1, 2) for each in (_rotated(queries, angles), _rotated(keys, angles), values))
    mixed = functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)
    return x + functional.linear(mixed, projection)


def feed_forward(x: Tensor, gate_and_up: Tensor, down: Tensor) -> Tensor:
    """SwiGLU. The first weights are [2, width, channel]."""
    gate, up = functional.linear(_normed(x), gate_and_up.flatten(0, 1)).chunk(2, -1)
    return x + functional.linear(functional.silu(gate) * up, down)


class AttentionBlock(nn.Module):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        channels, inner, width = layout.channels, layout.heads * HEAD_CHANNELS, layout.feed_forward_width
        self.heads = layout.heads
        self.is_fused = False
        self.attention_gain = nn.Parameter(torch.ones(channels))
        self.queries_keys_values = nn.Parameter(random_weights(3 * inner, channels).view(3, inner, channels))
        # For the file and then the rank, one for each pair of channels. As a vector, they have no weight decay.
        sizes = torch.empty(inner).uniform_(math.log(SLOWEST_FREQUENCY), math.log(FASTEST_FREQUENCY)).exp()
        self.frequencies = nn.Parameter(sizes * torch.randn(inner).sign())
        self.projection = random_weights(channels, inner)
        self.feed_forward_gain = nn.Parameter(torch.ones(channels))
        self.gate_and_up = nn.Parameter(random_weights(2 * width, channels).view(2, width, channels))
        self.down = random_weights(channels, width)

    def matrices(self) -> list[nn.Parameter]:
        return [self.queries_keys_values, self.projection, self.gate_and_up, self.down]

    def angles(self) -> Tensor:
        """In fp32 whatever the precision, as [square, head, pair]."""
        terms = coordinates(self.frequencies.device)[:, :, None] * self.frequencies.view(2, -1)
        return terms.sum(1).view(SQUARES, self.heads, -1)

    def forward(self, board: Tensor) -> Tensor:
        x = board.flatten(1, 2)
        if self.is_fused and self.training:
            from .fused.block import fits, fused_block

            if fits(x, self.projection.shape[1], self.down.shape[1]):
                return fused_block(x, list(self.parameters()), RMS_EPSILON).view_as(board)
        # The norms' gains go into the weights, which are far smaller than the activations.
        x = attend(x, self.queries_keys_values * self.attention_gain, self.angles(), self.projection)
        return feed_forward(x, self.gate_and_up * self.feed_forward_gain, self.down).view_as(board)
