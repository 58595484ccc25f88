"""Triton kernels for norm.py. A program takes a tile of ROWS squares by WIDTH channels at a time."""

# Triton has no type stubs.
# mypy: allow-untyped-decorators

import triton
import triton.language as tl


@triton.jit
def _tile(
    index: tl.tensor, count: tl.tensor, CHANNELS: tl.constexpr, ROWS: tl.constexpr, WIDTH: tl.constexpr
) -> tl.tensor:
    """The offsets of a tile's elements, and which of them exist."""
    rows = index * ROWS + tl.arange(0, ROWS)
    channels = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    return rows[:, None] * CHANNELS + channels[None, :], (rows[:, None] < count) & (channels[None, :] < CHANNELS)


@triton.jit
def _load(tensor: tl.tensor, offsets: tl.tensor, exists: tl.tensor) -> tl.tensor:
    return tl.load(tensor + offsets, exists, 0.0).to(tl.float32)


@triton.jit
def _by_channel(vector: tl.tensor, CHANNELS: tl.constexpr, WIDTH: tl.constexpr) -> tl.tensor:
    channels = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    return tl.load(vector + channels, channels < CHANNELS, 0.0)


@triton.jit
def _store_by_channel(vector: tl.tensor, values: tl.tensor, CHANNELS: tl.constexpr, WIDTH: tl.constexpr) -> None:
    channels = tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    tl.store(vector + channels, values, channels < CHANNELS)


@triton.jit
def _store_sums(
    parts: tl.tensor, first: tl.tensor, second: tl.tensor, CHANNELS: tl.constexpr, WIDTH: tl.constexpr
) -> None:
    own = parts + tl.program_id(1) * 2 * CHANNELS
    _store_by_channel(own, tl.sum(first, 0), CHANNELS, WIDTH)
    _store_by_channel(own + CHANNELS, tl.sum(second, 0), CHANNELS, WIDTH)


@triton.jit
def _moments(sums: tl.tensor, count: tl.tensor, CHANNELS: tl.constexpr, WIDTH: tl.constexpr) -> tl.tensor:
    mean = _by_channel(sums, CHANNELS, WIDTH) / count
    return mean, tl.maximum(_by_channel(sums + CHANNELS, CHANNELS, WIDTH) / count - mean * mean, 0.0)


@triton.jit
def sum_inputs(
    x: tl.tensor,
    parts: tl.tensor,
    count: tl.tensor,
    CHANNELS: tl.constexpr,
    ROWS: tl.constexpr,
    WIDTH: tl.constexpr,
    TILES: tl.constexpr,
) -> None:
    """Each program's sums of x and of its square."""
    total = tl.zeros((ROWS, WIDTH), tl.float32)
    squares = tl.zeros((ROWS, WIDTH), tl.float32)
    for index in range(TILES):
        offsets, exists = _tile(tl.program_id(1) * TILES + index, count, CHANNELS, ROWS, WIDTH)
        value = _load(x, offsets, exists)
        total += value
        squares += value * value
    _store_sums(parts, total, squares, CHANNELS, WIDTH)


@triton.jit
def normalise(
    x: tl.tensor,
    skip: tl.tensor,
    sums: tl.tensor,
    scale: tl.tensor,
    shift: tl.tensor,
    y: tl.tensor,
    running_mean: tl.tensor,
    running_variance: tl.tensor,
    count: tl.tensor,
    CHANNELS: tl.constexpr,
    ROWS: tl.constexpr,
    WIDTH: tl.constexpr,
    EPSILON: tl.constexpr,
    MOMENTUM: tl.constexpr,
    HAS_SKIP: tl.constexpr,
    SWISH: tl.constexpr,
) -> None:
    mean, variance = _moments(sums, count, CHANNELS, WIDTH)
    factor = tl.rsqrt(variance + EPSILON) * _by_channel(scale, CHANNELS, WIDTH)
    offsets, exists = _tile(tl.program_id(1), count, CHANNELS, ROWS, WIDTH)
    z = (_load(x, offsets, exists) - mean[None, :]) * factor[None, :] + _by_channel(shift, CHANNELS, WIDTH)[None, :]
    if HAS_SKIP:
        z += _load(skip, offsets, exists)
    # Written so that a NaN stays one.
    tl.store(y + offsets, z * tl.sigmoid(z) if SWISH else tl.where(z < 0, 0.0, z), exists)
    if tl.program_id(1) == 0:
        new_mean = (1 - MOMENTUM) * _by_channel(running_mean, CHANNELS, WIDTH) + MOMENTUM * mean
        unbiased = variance * count / (count - 1)
        new_variance = (1 - MOMENTUM) * _by_channel(running_variance, CHANNELS, WIDTH) + MOMENTUM * unbiased
        # Several threads read each value, and one writes it.
        tl.debug_barrier()
        _store_by_channel(running_mean, new_mean, CHANNELS, WIDTH)
        _store_by_channel(running_variance, new_variance, CHANNELS, WIDTH)


@triton.jit
def sum_gradients(
    dy: tl.tensor,
    x: tl.tensor,
    skip: tl.tensor,
    sums: tl.tensor,
    scale: tl.tensor,
    shift: tl.tensor,
    dz: tl.tensor,
    parts: tl.tensor,
    count: tl.tensor,
    CHANNELS: tl.constexpr,
    ROWS: tl.constexpr,
    WIDTH: tl.constexpr,
    TILES: tl.constexpr,
    EPSILON: tl.constexpr,
    HAS_SKIP: tl.constexpr,
    SWISH: tl.constexpr,
) -> None:
    """The gradient dz before the activation, and each program's part of the gradients of shift and scale."""
    mean, variance = _moments(sums, count, CHANNELS, WIDTH)
    inverse_deviation = tl.rsqrt(variance + EPSILON)
    scales = _by_channel(scale, CHANNELS, WIDTH)
    shifts = _by_channel(shift, CHANNELS, WIDTH)
    of_shift = tl.zeros((ROWS, WIDTH), tl.float32)
    of_scale = tl.zeros((ROWS, WIDTH), tl.float32)
    for index in range(TILES):
        offsets, exists = _tile(tl.program_id(1) * TILES + index, count, CHANNELS, ROWS, WIDTH)
        gradient = _load(dy, offsets, exists)
        normed = (_load(x, offsets, exists) - mean[None, :]) * inverse_deviation[None, :]
        z = normed * scales[None, :] + shifts[None, :]
        if HAS_SKIP:
            z += _load(skip, offsets, exists)
        if SWISH:
            sigmoid = tl.sigmoid(z)
            gradient *= sigmoid * (1 + z * (1 - sigmoid))
        else:
            gradient = tl.where(z > 0, gradient, 0.0)
        tl.store(dz + offsets, gradient, exists)
        of_shift += gradient
        of_scale += gradient * normed
    _store_sums(parts, of_shift, of_scale, CHANNELS, WIDTH)


@triton.jit
def input_gradient(
    dz: tl.tensor,
    x: tl.tensor,
    sums: tl.tensor,
    gradient_sums: tl.tensor,
    scale: tl.tensor,
    dx: tl.tensor,
    count: tl.tensor,
    CHANNELS: tl.constexpr,
    ROWS: tl.constexpr,
    WIDTH: tl.constexpr,
    EPSILON: tl.constexpr,
) -> None:
    mean, variance = _moments(sums, count, CHANNELS, WIDTH)
    inverse_deviation = tl.rsqrt(variance + EPSILON)
    factor = inverse_deviation * _by_channel(scale, CHANNELS, WIDTH)
    level = _by_channel(gradient_sums, CHANNELS, WIDTH) / count
    slope = _by_channel(gradient_sums + CHANNELS, CHANNELS, WIDTH) / count * inverse_deviation
    offsets, exists = _tile(tl.program_id(1), count, CHANNELS, ROWS, WIDTH)
    centred = _load(x, offsets, exists) - mean[None, :]
    gradient = _load(dz, offsets, exists) - level[None, :] - centred * slope[None, :]
    tl.store(dx + offsets, gradient * factor[None, :], exists)
