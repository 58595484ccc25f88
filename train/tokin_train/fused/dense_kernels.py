"""The attention block's matrix products, with the RMS norms, SwiGLU and skips around them.

A tile is ROWS squares with all their channels, and the weights come STEP rows at a time. A tile's sides are powers of
two, so the channels come in two parts, of C1 and C2. No normed copy of the trunk is ever written: for the weights'
gradient, an RMS norm's factor scales the product's gradient instead.
"""

# Triton has no type stubs.
# mypy: allow-untyped-decorators

import math

import triton
import triton.language as tl

from .tiles import SQUARES, load, store, tile

LOG2_E = tl.constexpr(math.log2(math.e))


@triton.jit
def _load_parts(x: tl.tensor, rows: tl.tensor, end: tl.tensor, C1: tl.constexpr, C2: tl.constexpr) -> tl.tensor:
    return load(x, rows, end, C1 + C2, C1), load(x + C1, rows, end, C1 + C2, C2)


@triton.jit
def _store_parts(x: tl.tensor, rows: tl.tensor, end: tl.tensor, x1: tl.tensor, x2: tl.tensor) -> None:
    store(x, rows, end, x1.shape[1] + x2.shape[1], x1)
    store(x + x1.shape[1], rows, end, x1.shape[1] + x2.shape[1], x2)


@triton.jit
def _weights(matrix: tl.tensor, rows: tl.tensor, C1: tl.constexpr, C2: tl.constexpr) -> tl.tensor:
    return tl.load(tile(matrix, rows, C1 + C2, C1)), tl.load(tile(matrix + C1, rows, C1 + C2, C2))


@triton.jit
def _product(x1: tl.tensor, x2: tl.tensor, w1: tl.tensor, w2: tl.tensor) -> tl.tensor:
    return tl.dot(x2, tl.trans(w2), tl.dot(x1, tl.trans(w1)))


@triton.jit
def _mean_product(x1: tl.tensor, x2: tl.tensor, y1: tl.tensor, y2: tl.tensor) -> tl.tensor:
    return (tl.sum(x1.to(tl.float32) * y1, 1) + tl.sum(x2.to(tl.float32) * y2, 1)) / (x1.shape[1] + x2.shape[1])


@triton.jit
def _sigmoid(x: tl.tensor) -> tl.tensor:
    """In fewer instructions than tl.sigmoid, whose division and exponential check their ranges."""
    root = tl.rsqrt(1 + tl.exp2(x * -LOG2_E))
    return root * root


@triton.jit
def _scaled_in_registers(x: tl.tensor, factor: tl.tensor) -> tl.tensor:
    """Triton keeps an operand out of shared memory only if it comes from a product, here one of zeros."""
    x32 = tl.dot(tl.zeros((x.shape[0], 16), x.dtype), tl.zeros((16, x.shape[1]), x.dtype), x.to(tl.float32))
    return (x32 * factor).to(x.dtype)


@triton.jit
def normed_product(
    x: tl.tensor,
    weights: tl.tensor,
    y: tl.tensor,
    factors: tl.tensor,
    count: tl.tensor,
    EPSILON: tl.constexpr,
    OUTPUTS: tl.constexpr,
    C1: tl.constexpr,
    C2: tl.constexpr,
    ROWS: tl.constexpr,
    STEP: tl.constexpr,
) -> None:
    """Each square has its own weights. A program keeps STEP rows of them, and passes over many samples."""
    own, square = tl.program_id(0) * STEP, tl.program_id(2)
    w1, w2 = _weights(weights + square * OUTPUTS * (C1 + C2), own + tl.arange(0, STEP), C1, C2)
    for start in range(tl.program_id(1) * ROWS * SQUARES, count, tl.num_programs(1) * ROWS * SQUARES):
        rows = start + tl.arange(0, ROWS) * SQUARES + square
        x1, x2 = _load_parts(x, rows, count, C1, C2)
        factor = tl.rsqrt(_mean_product(x1, x2, x1, x2) + EPSILON)
        tl.store(factors + rows, factor, (rows < count) & (tl.full((ROWS,), own, tl.int32) == 0))
        store(y + own, rows, count, OUTPUTS, _product(x1, x2, w1, w2) * factor[:, None])


@triton.jit
def normed_product_backward(
    x: tl.tensor,
    factors: tl.tensor,
    weights: tl.tensor,
    d_product: tl.tensor,
    d_skip: tl.tensor,
    dx: tl.tensor,
    count: tl.tensor,
    SQUARE_STRIDE: tl.constexpr,
    OUTPUTS: tl.constexpr,
    C1: tl.constexpr,
    C2: tl.constexpr,
    ROWS: tl.constexpr,
    STEP: tl.constexpr,
) -> None:
    """x's gradient through the product, through the norm's factor and through the skip."""
    rows = (tl.program_id(0) * ROWS + tl.arange(0, ROWS)) * SQUARES + tl.program_id(1)
    weights += tl.program_id(1) * SQUARE_STRIDE
    d1, d2 = tl.zeros((ROWS, C1), tl.float32), tl.zeros((ROWS, C2), tl.float32)
    for start in range(0, OUTPUTS, STEP):
        d = load(d_product + start, rows, count, OUTPUTS, STEP)
        w1, w2 = _weights(weights + start * (C1 + C2), tl.arange(0, STEP), C1, C2)
        d1, d2 = tl.dot(d, w1, d1), tl.dot(d, w2, d2)
    d1, d2 = d1.to(dx.dtype.element_ty), d2.to(dx.dtype.element_ty)
    x1, x2 = _load_parts(x, rows, count, C1, C2)
    skip1, skip2 = _load_parts(d_skip, rows, count, C1, C2)
    factor = tl.load(factors + rows, rows < count)
    slope = (_mean_product(x1, x2, d1, d2) * factor * factor)[:, None]
    _store_parts(dx, rows, count, d1 - slope * x1 + skip1, d2 - slope * x2 + skip2)


@triton.jit
def _gate_and_up(
    x1: tl.tensor, x2: tl.tensor, weights: tl.tensor, WIDTH: tl.constexpr, STEP: tl.constexpr
) -> tl.tensor:
    """Both come from one product, since Tensor Cores are faster on wide ones."""
    both = tl.arange(0, 2 * STEP)
    w1, w2 = _weights(weights, both // STEP * WIDTH + both % STEP, x1.shape[1], x2.shape[1])
    product = _product(x1, x2, w1, w2)
    return tl.split(tl.permute(tl.reshape(product, (x1.shape[0], 2, STEP)), (0, 2, 1)))


@triton.jit
def project_and_feed_forward(
    x: tl.tensor,
    mixed: tl.tensor,
    projection: tl.tensor,
    gate_and_up: tl.tensor,
    down: tl.tensor,
    middle: tl.tensor,
    factors: tl.tensor,
    y: tl.tensor,
    count: tl.tensor,
    EPSILON: tl.constexpr,
    INNER: tl.constexpr,
    WIDTH: tl.constexpr,
    C1: tl.constexpr,
    C2: tl.constexpr,
    ROWS: tl.constexpr,
    STEP: tl.constexpr,
) -> None:
    """`middle` is the trunk between the block's halves. `projection` and `down` are [input, channel]."""
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    x1, x2 = _load_parts(x, rows, count, C1, C2)
    y1, y2 = tl.zeros(x1.shape, tl.float32), tl.zeros(x2.shape, tl.float32)
    INPUTS: tl.constexpr = 64 if INNER % 64 == 0 else 32
    for start in range(0, INNER, INPUTS):
        part = load(mixed + start, rows, count, INNER, INPUTS)
        w1, w2 = _weights(projection + start * (C1 + C2), tl.arange(0, INPUTS), C1, C2)
        y1, y2 = tl.dot(part, w1, y1), tl.dot(part, w2, y2)
    # Added last, so that the projection does not wait for x to load.
    y1, y2 = y1 + x1, y2 + x2
    factor = tl.rsqrt(_mean_product(y1, y2, y1, y2) + EPSILON)
    tl.store(factors + rows, factor, rows < count)
    _store_parts(middle, rows, count, y1, y2)
    x1, x2 = (y1 * factor[:, None]).to(x1.dtype), (y2 * factor[:, None]).to(x1.dtype)
    for start in range(0, WIDTH, STEP):
        gate, up = _gate_and_up(x1, x2, gate_and_up + start * (C1 + C2), WIDTH, STEP)
        hidden = (gate * _sigmoid(gate) * up).to(x1.dtype)
        w1, w2 = _weights(down + start * (C1 + C2), tl.arange(0, STEP), C1, C2)
        y1, y2 = tl.dot(hidden, w1, y1), tl.dot(hidden, w2, y2)
    _store_parts(y, rows, count, y1, y2)


@triton.jit
def swiglu_backward(
    x: tl.tensor,
    factors: tl.tensor,
    gate_and_up: tl.tensor,
    down: tl.tensor,
    dy: tl.tensor,
    hidden: tl.tensor,
    d_product: tl.tensor,
    count: tl.tensor,
    WIDTH: tl.constexpr,
    C1: tl.constexpr,
    C2: tl.constexpr,
    ROWS: tl.constexpr,
    STEP: tl.constexpr,
) -> None:
    """Computes the hidden layer again, which takes less time than to save and load it."""
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    factor = tl.load(factors + rows, rows < count, 0.0)[:, None]
    x1, x2 = _load_parts(x, rows, count, C1, C2)
    dy1, dy2 = _load_parts(dy, rows, count, C1, C2)
    x1, x2 = _scaled_in_registers(x1, factor), _scaled_in_registers(x2, factor)
    dy1, dy2 = _scaled_in_registers(dy1, factor), _scaled_in_registers(dy2, factor)
    for start in range(0, WIDTH, STEP):
        gate, up = _gate_and_up(x1, x2, gate_and_up + start * (C1 + C2), WIDTH, STEP)
        w1, w2 = _weights(down + start * (C1 + C2), tl.arange(0, STEP), C1, C2)
        d_hidden = _product(dy1, dy2, w1, w2)
        sigmoid = _sigmoid(gate)
        swish = gate * sigmoid
        store(hidden + start, rows, count, WIDTH, swish * up)
        d_gate, d_up = d_hidden * up * (sigmoid + swish * (1 - sigmoid)), d_hidden * swish
        store(d_product + start, rows, count, 2 * WIDTH, d_gate)
        store(d_product + WIDTH + start, rows, count, 2 * WIDTH, d_up)
