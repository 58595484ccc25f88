"""What can be applied to the weights instead of the activations: the norms' gains and the rotation.

A square's angles are the same in every sample, so each square gets its own rotated copy of the weights, and the kernels
that pass over the activations need not rotate. A program rotates one pair of the weights' rows for all squares.
"""

# Triton has no type stubs.
# mypy: allow-untyped-decorators

import triton
import triton.language as tl

from .tiles import HEAD, SQUARES, load, store

COLUMNS = tl.constexpr(64)


@triton.jit
def _pair(frequencies: tl.tensor, squares: tl.tensor, INNER: tl.constexpr, CHANNELS: tl.constexpr) -> tl.tensor:
    """The offsets of the program's two rows, and their cosine and sine on each square. Values are not rotated."""
    pair = tl.program_id(0)
    own = frequencies + pair % (INNER // 2)
    angles = tl.where(pair < INNER, squares // 9 * tl.load(own) + squares % 9 * tl.load(own + INNER // 2), 0.0)
    first = pair // (HEAD // 2) * HEAD + pair % (HEAD // 2)
    return first * CHANNELS, (first + HEAD // 2) * CHANNELS, tl.cos(angles)[:, None], tl.sin(angles)[:, None]


@triton.jit
def rotate(
    weights: tl.tensor, frequencies: tl.tensor, rotated: tl.tensor, INNER: tl.constexpr, CHANNELS: tl.constexpr
) -> None:
    squares = tl.arange(0, 128)
    first, second, cos, sin = _pair(frequencies, squares, INNER, CHANNELS)
    for start in tl.static_range(0, CHANNELS, COLUMNS):
        columns = start + tl.arange(0, COLUMNS)[None, :]
        a, b = tl.load(weights + first + columns), tl.load(weights + second + columns)
        store(rotated + first + start, squares, SQUARES, 3 * INNER * CHANNELS, a * cos - b * sin)
        store(rotated + second + start, squares, SQUARES, 3 * INNER * CHANNELS, b * cos + a * sin)


@triton.jit
def rotate_backward(
    d_rotated: tl.tensor,
    weights: tl.tensor,
    frequencies: tl.tensor,
    d_weights: tl.tensor,
    d_frequencies: tl.tensor,
    INNER: tl.constexpr,
    CHANNELS: tl.constexpr,
) -> None:
    """d_frequencies is [queries, keys or values; file or rank; pair]."""
    squares = tl.arange(0, 128)
    first, second, cos, sin = _pair(frequencies, squares, INNER, CHANNELS)
    d_angles = tl.zeros((128,), tl.float32)
    for start in tl.static_range(0, CHANNELS, COLUMNS):
        columns = start + tl.arange(0, COLUMNS)
        d_first = load(d_rotated + first + start, squares, SQUARES, 3 * INNER * CHANNELS, COLUMNS)
        d_second = load(d_rotated + second + start, squares, SQUARES, 3 * INNER * CHANNELS, COLUMNS)
        da, db = d_first * cos + d_second * sin, d_second * cos - d_first * sin
        tl.store(d_weights + first + columns, tl.sum(da, 0))
        tl.store(d_weights + second + columns, tl.sum(db, 0))
        a, b = tl.load(weights + first + columns), tl.load(weights + second + columns)
        d_angles += tl.sum(db * a[None, :] - da * b[None, :], 1)
    own = d_frequencies + tl.program_id(0) // (INNER // 2) * INNER + tl.program_id(0) % (INNER // 2)
    tl.store(own, tl.sum(d_angles * (squares // 9)))
    tl.store(own + INNER // 2, tl.sum(d_angles * (squares % 9)))


@triton.jit
def gain_backward(
    d_gained: tl.tensor,
    weights: tl.tensor,
    gain: tl.tensor,
    d_weights: tl.tensor,
    d_gain: tl.tensor,
    count: tl.tensor,
    ROWS: tl.constexpr,
    CHANNELS: tl.constexpr,
) -> None:
    """A program takes 8 channels of all rows."""
    start, rows = tl.program_id(0) * 8, tl.arange(0, ROWS)
    channels = start + tl.arange(0, 8)
    d = load(d_gained + start, rows, count, CHANNELS, 8)
    tl.store(d_gain + channels, tl.sum(d * load(weights + start, rows, count, CHANNELS, 8), 0))
    store(d_weights + start, rows, count, CHANNELS, d * tl.load(gain + channels)[None, :])
