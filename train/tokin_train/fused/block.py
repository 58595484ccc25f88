"""An attention block's training step. Memory traffic bounds it, so each kernel does all it can with what it loads.

There are no atomic sums, so runs repeat to the bit.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import triton
from torch import Tensor

from ..binding import SQUARES
from ..layout import HEAD_CHANNELS
from ..side_stream import SideStream
from .attention_kernels import PADDED_SQUARES, attend, attend_backward
from .dense_kernels import normed_product, normed_product_backward, project_and_feed_forward, swiglu_backward
from .weight_kernels import gain_backward, rotate, rotate_backward

HOPPER = 9


class Tiling(NamedTuple):
    rows: int
    step: int
    warps: int
    stages: int


# The first is the fastest on Hopper with 192 channels. The second fits a GeForce's 99 KB of shared memory with 256.
TILINGS = {
    "normed_product": (Tiling(64, 128, 4, 3), Tiling(64, 64, 4, 2)),
    "normed_product_backward": (Tiling(64, 64, 4, 3), Tiling(64, 32, 4, 3)),
    "project_and_feed_forward": (Tiling(64, 32, 4, 3), Tiling(64, 32, 4, 2)),
    "swiglu_backward": (Tiling(64, 32, 4, 3), Tiling(64, 16, 4, 2)),
}
# With so many, three programs fit on one of Hopper's multiprocessors. Other GPUs need more for their operands.
ATTEND_BACKWARD_REGISTERS = 168


def _is_on_hopper(x: Tensor) -> bool:
    return x.is_cuda and torch.cuda.get_device_capability(x.device)[0] == HOPPER


def _by_rows(arguments: dict[str, Any]) -> tuple[int, ...]:
    return (triton.cdiv(arguments["count"], arguments["ROWS"]),)


def _by_square(arguments: dict[str, Any]) -> tuple[int, ...]:
    return triton.cdiv(arguments["count"] // SQUARES, arguments["ROWS"]), SQUARES


def _by_square_and_outputs(arguments: dict[str, Any]) -> tuple[int, ...]:
    """Two programs share the samples of each."""
    return arguments["OUTPUTS"] // arguments["STEP"], 2, SQUARES


def _run_dense(kernel: Any, grid: Any, x: Tensor, *tensors: Tensor, **constants: Any) -> None:
    samples, _, channels = x.shape
    large, small = TILINGS[kernel.fn.__name__]
    rows, step, warps, stages = large if _is_on_hopper(x) and channels <= 192 else small
    step = math.gcd(step, *(constants.get(size, 0) for size in ("OUTPUTS", "WIDTH")))
    first = triton.next_power_of_2(channels) // 2
    constants |= {"C1": first, "C2": channels - first, "ROWS": rows, "STEP": step}
    kernel[grid](x, *tensors, samples * SQUARES, **constants, num_warps=warps, num_stages=stages)


def _weight_gradient(dy: Tensor, x: Tensor) -> Tensor:
    return dy.flatten(0, 1).T @ x.flatten(0, 1)


def _input_gradient(x: Tensor, factors: Tensor, weights: Tensor, d_product: Tensor, d_skip: Tensor) -> Tensor:
    """The weights are one matrix, or one for each square."""
    dx, stride = torch.empty_like(x), weights.expand(SQUARES, -1, -1).stride(0)
    tensors = (x, factors, weights, d_product, d_skip, dx)
    _run_dense(normed_product_backward, _by_square, *tensors, SQUARE_STRIDE=stride, OUTPUTS=d_product.shape[2])
    return dx


def _gain_gradients(d_gained: Tensor, gain: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    d_gain, d_weights, rows = torch.empty_like(gain), torch.empty_like(weights), weights.numel() // len(gain)
    tensors = (d_gained, weights, gain, d_weights, d_gain)
    gain_backward[(len(gain) // 8,)](*tensors, rows, triton.next_power_of_2(rows), len(gain), num_warps=8)
    return d_gain, d_weights


def _rotation_gradients(d_rotated: Tensor, weights: Tensor, frequencies: Tensor) -> tuple[Tensor, Tensor]:
    _, inner, channels = weights.shape
    d_weights, d_frequencies = torch.empty_like(weights), frequencies.new_empty(3, inner)
    tensors = (d_rotated, weights, frequencies, d_weights, d_frequencies)
    rotate_backward[(3 * inner // 2,)](*tensors, inner, channels, num_warps=8)
    return d_weights, d_frequencies[0] + d_frequencies[1]


class _Weights(NamedTuple):
    """An AttentionBlock's parameters, in their order."""

    attention_gain: Tensor
    queries_keys_values: Tensor
    frequencies: Tensor
    projection: Tensor
    feed_forward_gain: Tensor
    gate_and_up: Tensor
    down: Tensor


class _FusedBlock(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: Tensor, epsilon: float, *parameters: Tensor) -> Tensor:
        weights = _Weights(*parameters)
        samples, (channels, inner), width = len(x), weights.projection.shape, weights.down.shape[1]
        gained, rotated = (
            weights.queries_keys_values * weights.attention_gain,
            x.new_empty(SQUARES, 3 * inner, channels),
        )
        rotate[(3 * inner // 2,)](gained, weights.frequencies, rotated, inner, channels, num_warps=8)
        projection, down = (x.new_empty(each.T.shape).copy_(each.T) for each in (weights.projection, weights.down))
        gate_and_up = x.new_empty(2 * width, channels)
        torch.mul(weights.gate_and_up.flatten(0, 1), weights.feed_forward_gain, out=gate_and_up)

        qkv, mixed = x.new_empty(samples, SQUARES, 3 * inner), x.new_empty(samples, SQUARES, inner)
        factors, middle_factors = (x.new_empty(samples, SQUARES, dtype=torch.float32) for _ in range(2))
        log_sums = factors.new_empty(samples, inner // HEAD_CHANNELS, PADDED_SQUARES.value)
        middle, y = torch.empty_like(x), torch.empty_like(x)
        _run_dense(normed_product, _by_square_and_outputs, x, rotated, qkv, factors, EPSILON=epsilon, OUTPUTS=3 * inner)
        attend[inner // HEAD_CHANNELS, samples](qkv, mixed, log_sums, inner)
        tensors = (x, mixed, projection, gate_and_up, down, middle, middle_factors, y)
        _run_dense(project_and_feed_forward, _by_rows, *tensors, EPSILON=epsilon, INNER=inner, WIDTH=width)

        activations = (x, factors, qkv, log_sums, mixed, middle, middle_factors)
        context.save_for_backward(*activations, gained, rotated, projection, gate_and_up, down, *parameters)
        return y

    @staticmethod
    def backward(context: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        x, factors, qkv, log_sums, mixed, middle, middle_factors, *rest = context.saved_tensors
        gained, rotated, projection, gate_and_up, down, *parameters = rest
        weights, dy = _Weights(*parameters), dy.contiguous()
        samples, inner, width = len(x), len(projection), len(down)

        hidden, d_product = x.new_empty(samples, SQUARES, width), x.new_empty(samples, SQUARES, 2 * width)
        tensors = (middle, middle_factors, gate_and_up, down, dy, hidden, d_product)
        _run_dense(swiglu_backward, _by_rows, *tensors, WIDTH=width)
        # The way down the tower does not wait for the weights' gradients.
        side = SideStream(x.device)
        with side.fork():
            d_down = _weight_gradient(dy, hidden).float()
            d_gained = _weight_gradient(d_product, middle)
            of_feed_forward = _gain_gradients(d_gained, weights.feed_forward_gain, weights.gate_and_up)
        d_middle = _input_gradient(middle, middle_factors, gate_and_up, d_product, dy)

        with side.fork():
            d_projection = _weight_gradient(d_middle, mixed).float()
        d_mixed, d_qkv = d_middle @ projection.T, torch.empty_like(qkv)
        attend_backward[inner // HEAD_CHANNELS, samples](
            d_mixed,
            mixed,
            log_sums,
            qkv,
            factors,
            d_qkv,
            inner,
            maxnreg=ATTEND_BACKWARD_REGISTERS if _is_on_hopper(x) else None,
        )
        with side.fork():
            d_rotated = d_qkv.permute(1, 2, 0) @ x.transpose(0, 1)
            d_gained, d_frequencies = _rotation_gradients(d_rotated, gained, weights.frequencies)
            of_attention = _gain_gradients(d_gained, weights.attention_gain, weights.queries_keys_values)
        dx = _input_gradient(x, factors, rotated, d_qkv, d_middle)
        side.join()
        return dx, None, *of_attention, d_frequencies, d_projection, *of_feed_forward, d_down


def fits(x: Tensor, inner: int, width: int) -> bool:
    samples, _, channels = x.shape
    # The kernels index with 32 bits, also in the rows that pad the last tile.
    elements = (samples + 128) * SQUARES * max(channels, 3 * inner, 2 * width)
    # Tiles of fp32 are too large for a GPU's shared memory. Triton's interpreter has no such limit, and no bf16.
    has_type = x.dtype == torch.bfloat16 or not x.is_cuda
    return has_type and channels in (128, 192, 256) and width % 32 == 0 and elements < 2**31


def fused_block(x: Tensor, parameters: Sequence[Tensor], epsilon: float) -> Tensor:
    apply: Any = _FusedBlock.apply
    y: Tensor = apply(x.contiguous(), epsilon, *parameters)
    return y
