"""Softmax attention. A program takes one head of one board.

A tile's sides are powers of two, so the 81 squares are taken as 64 and 32 where Hopper's products allow it.
"""

# Triton has no type stubs.
# mypy: allow-untyped-decorators

import math

import triton
import triton.language as tl

from .tiles import HEAD, SQUARES, load, store, tile

PADDED_SQUARES = tl.constexpr(96)
SCALE = tl.constexpr(HEAD.value**-0.5)
# The GPU's exponential has base 2.
EXPONENT_SCALE = tl.constexpr(SCALE.value * math.log2(math.e))


@triton.jit
def _own_head(matrix: tl.tensor, STRIDE: tl.constexpr) -> tl.tensor:
    return matrix + tl.program_id(1) * SQUARES * STRIDE + tl.program_id(0) * HEAD


@triton.jit
def _own_sums(log_sums: tl.tensor, INNER: tl.constexpr) -> tl.tensor:
    return log_sums + (tl.program_id(1) * (INNER // HEAD) + tl.program_id(0)) * PADDED_SQUARES


@triton.jit
def attend(qkv: tl.tensor, mixed: tl.tensor, log_sums: tl.tensor, INNER: tl.constexpr) -> None:
    """log_sums gets the logarithms of the softmax's denominators."""
    qkv, squares, first, second = _own_head(qkv, 3 * INNER), tl.arange(0, 128), tl.arange(0, 64), tl.arange(64, 96)
    k1, k2 = load(qkv + INNER, first, SQUARES, 3 * INNER, HEAD), load(qkv + INNER, second, SQUARES, 3 * INNER, HEAD)
    v1 = load(qkv + 2 * INNER, first, SQUARES, 3 * INNER, HEAD)
    v2 = load(qkv + 2 * INNER, second, SQUARES, 3 * INNER, HEAD)
    q = load(qkv, squares, SQUARES, 3 * INNER, HEAD)
    s1, s2 = tl.dot(q, tl.trans(k1)), tl.where(second[None, :] < SQUARES, tl.dot(q, tl.trans(k2)), -float("inf"))
    highest = tl.maximum(tl.max(s1, 1), tl.max(s2, 1)) * EXPONENT_SCALE
    p1, p2 = tl.exp2(s1 * EXPONENT_SCALE - highest[:, None]), tl.exp2(s2 * EXPONENT_SCALE - highest[:, None])
    total = tl.sum(p1, 1) + tl.sum(p2, 1)
    tl.store(_own_sums(log_sums, INNER) + squares, highest + tl.log2(total), squares < PADDED_SQUARES)
    y = tl.dot(p2.to(q.dtype), v2, tl.dot(p1.to(q.dtype), v1)) * (1 / total)[:, None]
    store(_own_head(mixed, INNER), squares, SQUARES, INNER, y)


@triton.jit
def _queries(
    qkv: tl.tensor, mixed: tl.tensor, d_mixed: tl.tensor, log_sums: tl.tensor, squares: tl.tensor, INNER: tl.constexpr
) -> tl.tensor:
    """With their outputs' gradients, their log sums, and the mean gradient of each one's softmax."""
    q, dy = load(qkv, squares, SQUARES, 3 * INNER, HEAD), load(d_mixed, squares, SQUARES, INNER, HEAD)
    mean = tl.sum(dy.to(tl.float32) * load(mixed, squares, SQUARES, INNER, HEAD), 1)
    return q, dy, tl.load(log_sums + squares), mean


@triton.jit
def _add_gradients(
    k: tl.tensor,
    padded_k: tl.tensor,
    v: tl.tensor,
    q: tl.tensor,
    dy: tl.tensor,
    log_sum: tl.tensor,
    mean: tl.tensor,
    dq: tl.tensor,
    dk: tl.tensor,
    dv: tl.tensor,
) -> tl.tensor:
    p = tl.exp2(tl.dot(padded_k, tl.trans(q)) * EXPONENT_SCALE - log_sum[None, :])
    dv = tl.dot(p.to(q.dtype), dy, dv)
    ds = (p * (tl.dot(v, tl.trans(dy)) - mean[None, :])).to(q.dtype)
    dk = tl.dot(ds, q, dk)
    return tl.dot(tl.trans(ds), k, dq), dk, dv


@triton.jit
def _store_scaled(
    head: tl.tensor, squares: tl.tensor, STRIDE: tl.constexpr, values: tl.tensor, factors: tl.tensor, scale: tl.tensor
) -> None:
    own = tl.load(factors + tl.program_id(1) * SQUARES + squares, squares < SQUARES) * scale
    store(head, squares, SQUARES, STRIDE, values * own[:, None])


@triton.jit
def attend_backward(
    d_mixed: tl.tensor,
    mixed: tl.tensor,
    log_sums: tl.tensor,
    qkv: tl.tensor,
    factors: tl.tensor,
    d_qkv: tl.tensor,
    INNER: tl.constexpr,
) -> None:
    """d_qkv is the gradient before the RMS norm's factors."""
    qkv, d_qkv, log_sums = _own_head(qkv, 3 * INNER), _own_head(d_qkv, 3 * INNER), _own_sums(log_sums, INNER)
    mixed, d_mixed = _own_head(mixed, INNER), _own_head(d_mixed, INNER)
    first, second = tl.arange(0, 64), tl.arange(64, 96)
    q1, dy1, log_sum1, mean1 = _queries(qkv, mixed, d_mixed, log_sums, first, INNER)
    q2, dy2, log_sum2, mean2 = _queries(qkv, mixed, d_mixed, log_sums, second, INNER)
    dq1, dq2 = tl.zeros(q1.shape, tl.float32), tl.zeros(q2.shape, tl.float32)
    # Unrolled, since Triton 3.6 has a race on Hopper when it pipelines a loop that sums transposed products.
    for start in tl.static_range(0, 128, 64):
        keys = start + first
        # Copies of the last key pad the tile: with a key of 0 the exponential could overflow.
        padded_k = tl.load(tile(qkv + INNER, tl.minimum(keys, SQUARES - 1), 3 * INNER, HEAD))
        k = tl.where(keys[:, None] < SQUARES, padded_k, 0.0).to(padded_k.dtype)
        v = load(qkv + 2 * INNER, keys, SQUARES, 3 * INNER, HEAD)
        dk, dv = tl.zeros(k.shape, tl.float32), tl.zeros(k.shape, tl.float32)
        dq1, dk, dv = _add_gradients(k, padded_k, v, q1, dy1, log_sum1, mean1, dq1, dk, dv)
        dq2, dk, dv = _add_gradients(k, padded_k, v, q2, dy2, log_sum2, mean2, dq2, dk, dv)
        _store_scaled(d_qkv + INNER, keys, 3 * INNER, dk, factors, SCALE)
        _store_scaled(d_qkv + 2 * INNER, keys, 3 * INNER, dv, factors, 1.0)
    _store_scaled(d_qkv, first, 3 * INNER, dq1, factors, SCALE)
    _store_scaled(d_qkv, second, 3 * INNER, dq2, factors, SCALE)
