"""What the attention block's kernels share: tiles of row-major matrices."""

# Triton has no type stubs.
# mypy: allow-untyped-decorators

import triton
import triton.language as tl

from .. import binding, layout

SQUARES = tl.constexpr(binding.SQUARES)
HEAD = tl.constexpr(layout.HEAD_CHANNELS)


@triton.jit
def tile(matrix: tl.tensor, rows: tl.tensor, STRIDE: tl.constexpr, COLUMNS: tl.constexpr) -> tl.tensor:
    """Pointers to the first columns of these rows."""
    return matrix + rows[:, None] * STRIDE + tl.arange(0, COLUMNS)[None, :]


@triton.jit
def load(matrix: tl.tensor, rows: tl.tensor, end: tl.tensor, STRIDE: tl.constexpr, COLUMNS: tl.constexpr) -> tl.tensor:
    """The rows from `end` on read as 0."""
    return tl.load(tile(matrix, rows, STRIDE, COLUMNS), rows[:, None] < end, 0.0)


@triton.jit
def store(matrix: tl.tensor, rows: tl.tensor, end: tl.tensor, STRIDE: tl.constexpr, values: tl.tensor) -> None:
    tl.store(tile(matrix, rows, STRIDE, values.shape[1]), values, rows[:, None] < end)
