"""An attention block's training step. Memory traffic bounds it, so each kernel does all it can with what it loads.

There are no atomic sums, so runs repeat to the bit.
"""

import math
from typing import Any, NamedTuple

import torch
import triton
from torch import Tensor

from ..binding import SQUARES
from ..layout import HEAD_CHANNELS
from . import attention_kernels, dense_kernels, rotation_kernels


class Tiling(NamedTuple):
    rows: int
    step: int
    warps: int
    stages: int


TILINGS = {
    "normed_product": Tiling(64, 32, 4, 3),
    "normed_product_backward": Tiling(64, 64, 4, 3),
    "project_and_feed_forward": Tiling(64, 32, 4, 3),
    "swiglu_backward": Tiling(64, 16, 4, 3),
}
ATTEND = {"QUERIES": 32, "num_warps": 1, "num_stages": 2}
ATTEND_BACKWARD = {"QUERIES": 128, "num_warps": 4, "num_stages": 1}


def _run_dense(name: str, x: Tensor, *tensors: Tensor, by_square: bool, **constants: Any) -> None:
    samples, _, channels = x.shape
    rows, step, warps, stages = TILINGS[name]
    grid = (triton.cdiv(samples, rows), SQUARES) if by_square else (triton.cdiv(samples * SQUARES, rows),)
    step = math.gcd(step, *(constants.get(size, 0) for size in ("OUTPUTS", "INNER", "WIDTH")))
    first = triton.next_power_of_2(channels) // 2
    sizes = {"C1": first, "C2": channels - first, "ROWS": rows, "STEP": step}
    getattr(dense_kernels, name)[grid](
        *tensors, samples * SQUARES, **constants, **sizes, num_warps=warps, num_stages=stages
    )


def _weight_gradient_by_square(dy: Tensor, x: Tensor) -> Tensor:
    return dy.permute(1, 2, 0) @ x.transpose(0, 1)


def _weight_gradient(dy: Tensor, x: Tensor) -> Tensor:
    return dy.flatten(0, 1).T @ x.flatten(0, 1)


def _input_gradient(d_product: Tensor, weights: Tensor, x: Tensor, factors: Tensor, d_skip: Tensor) -> Tensor:
    dx, outputs = torch.empty_like(x), d_product.shape[2]
    stride = weights.expand(SQUARES, -1, -1).stride(0)
    tensors = (d_product, weights, x, factors, d_skip, dx)
    _run_dense("normed_product_backward", x, *tensors, by_square=True, SQUARE_STRIDE=stride, OUTPUTS=outputs)
    return dx


class _FusedBlock(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        x: Tensor,
        weights: Tensor,
        frequencies: Tensor,
        projection: Tensor,
        gate_and_up: Tensor,
        down: Tensor,
        epsilon: float,
    ) -> Tensor:
        samples, (channels, inner), width = len(x), projection.shape, down.shape[1]
        projection, gate_and_up, down = (
            each.to(x.dtype, memory_format=torch.contiguous_format).contiguous()
            for each in (projection.T, gate_and_up.flatten(0, 1), down.T)
        )
        rotated = x.new_empty(SQUARES, 3 * inner, channels)
        qkv, mixed = x.new_empty(samples, SQUARES, 3 * inner), x.new_empty(samples, SQUARES, inner)
        factors, middle_factors = (x.new_empty(samples, SQUARES, dtype=torch.float32) for _ in range(2))
        middle, y = torch.empty_like(x), torch.empty_like(x)

        rotation_kernels.rotate[(3 * inner // 2,)](weights, frequencies, rotated, inner, channels, num_warps=8)
        _run_dense("normed_product", x, x, rotated, qkv, factors, by_square=True, EPSILON=epsilon, OUTPUTS=3 * inner)
        attention_kernels.attend[inner // HEAD_CHANNELS, samples](qkv, mixed, inner, **ATTEND)
        tensors = (x, mixed, projection, gate_and_up, down, middle, middle_factors, y)
        _run_dense("project_and_feed_forward", x, *tensors, by_square=False, EPSILON=epsilon, INNER=inner, WIDTH=width)
        context.save_for_backward(
            x, factors, qkv, mixed, middle, middle_factors, weights, frequencies, rotated, projection, gate_and_up, down
        )
        return y

    @staticmethod
    def backward(context: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        x, factors, qkv, mixed, middle, middle_factors, weights, frequencies, rotated, projection, gate_and_up, down = (
            context.saved_tensors
        )
        samples, (inner, channels), width = len(x), projection.shape, len(down)
        dy = dy.contiguous()
        hidden, d_product = x.new_empty(samples, SQUARES, width), x.new_empty(samples, SQUARES, 2 * width)
        tensors = (dy, middle, middle_factors, gate_and_up, down, hidden, d_product)
        _run_dense("swiglu_backward", x, *tensors, by_square=False, WIDTH=width)
        d_down = _weight_gradient(dy, hidden)
        d_gate_and_up = _weight_gradient(d_product, middle).view(2, width, channels)
        d_middle = _input_gradient(d_product, gate_and_up, middle, middle_factors, dy)

        d_projection = _weight_gradient(d_middle, mixed)
        d_qkv = torch.empty_like(qkv)
        attention_kernels.attend_backward[inner // HEAD_CHANNELS, samples](
            d_middle @ projection.T, qkv, factors, d_qkv, inner, **ATTEND_BACKWARD
        )
        d_weights, d_frequencies = torch.empty_like(weights), frequencies.new_empty(3, inner)
        rotation_kernels.rotate_backward[(3 * inner // 2,)](
            _weight_gradient_by_square(d_qkv, x),
            *(weights, frequencies, d_weights, d_frequencies, inner, channels),
            num_warps=8,
        )
        dx = _input_gradient(d_qkv, rotated, x, factors, d_middle)
        return dx, d_weights, d_frequencies[0] + d_frequencies[1], d_projection, d_gate_and_up, d_down, None


def fits(x: Tensor, inner: int, width: int) -> bool:
    samples, _, channels = x.shape
    # The kernels index with 32 bits, also in the rows that pad the last tile.
    elements = (samples + 256) * SQUARES * max(channels, 3 * inner, 2 * width)
    # Tiles of fp32 are too large for a GPU's shared memory. Triton's interpreter has no such limit, and no bf16.
    has_type = x.dtype == torch.bfloat16 or not x.is_cuda
    return has_type and channels in (128, 192, 256) and width % 32 == 0 and elements < 2**31


def fused_block(x: Tensor, *weights: Tensor, epsilon: float) -> Tensor:
    apply: Any = _FusedBlock.apply
    y: Tensor = apply(x.contiguous(), *weights, epsilon)
    return y
