"""Softmax attention. A program takes one head of one board, and QUERIES of its queries at a time.

A tile's sides are powers of two, so the 81 keys are taken as 64 and 32.
"""

# Triton has no type stubs.
# mypy: allow-untyped-decorators

import math

import triton
import triton.language as tl

from .tiles import HEAD, SQUARES, load, store

SCALE = tl.constexpr(HEAD.value**-0.5)
# The GPU's exponential has base 2.
EXPONENT_SCALE = tl.constexpr(SCALE.value * math.log2(math.e))


@triton.jit
def _own_head(matrix: tl.tensor, STRIDE: tl.constexpr) -> tl.tensor:
    return matrix + tl.program_id(1) * SQUARES * STRIDE + tl.program_id(0) * HEAD


@triton.jit
def _load_squares(head: tl.tensor, STRIDE: tl.constexpr) -> tl.tensor:
    return load(head, tl.arange(0, 64), SQUARES, STRIDE, HEAD), load(head, tl.arange(64, 96), SQUARES, STRIDE, HEAD)


@triton.jit
def _softmax(q: tl.tensor, k1: tl.tensor, k2: tl.tensor) -> tl.tensor:
    """The numerators, and the reciprocal of their sum."""
    s1 = tl.dot(q, tl.trans(k1))
    s2 = tl.where(tl.arange(64, 96)[None, :] < SQUARES, tl.dot(q, tl.trans(k2)), -float("inf"))
    highest = tl.maximum(tl.max(s1, 1), tl.max(s2, 1))[:, None] * EXPONENT_SCALE
    p1, p2 = tl.exp2(s1 * EXPONENT_SCALE - highest), tl.exp2(s2 * EXPONENT_SCALE - highest)
    return p1, p2, 1 / (tl.sum(p1, 1) + tl.sum(p2, 1))[:, None]


@triton.jit
def attend(qkv: tl.tensor, mixed: tl.tensor, INNER: tl.constexpr, QUERIES: tl.constexpr) -> None:
    qkv, mixed = _own_head(qkv, 3 * INNER), _own_head(mixed, INNER)
    k1, k2 = _load_squares(qkv + INNER, 3 * INNER)
    v1, v2 = _load_squares(qkv + 2 * INNER, 3 * INNER)
    for start in range(0, SQUARES, QUERIES):
        squares = start + tl.arange(0, QUERIES)
        q = load(qkv, squares, SQUARES, 3 * INNER, HEAD)
        p1, p2, reciprocal = _softmax(q, k1, k2)
        store(mixed, squares, SQUARES, INNER, tl.dot(p2.to(q.dtype), v2, tl.dot(p1.to(q.dtype), v1)) * reciprocal)


@triton.jit
def _store_scaled(
    head: tl.tensor, squares: tl.tensor, factors: tl.tensor, STRIDE: tl.constexpr, values: tl.tensor
) -> None:
    own = tl.load(factors + tl.program_id(1) * SQUARES + squares, squares < SQUARES)
    store(head, squares, SQUARES, STRIDE, values * own[:, None])


@triton.jit
def attend_backward(
    d_mixed: tl.tensor,
    qkv: tl.tensor,
    factors: tl.tensor,
    d_qkv: tl.tensor,
    INNER: tl.constexpr,
    QUERIES: tl.constexpr,
) -> None:
    """d_qkv is the gradient before the RMS norm's factors."""
    d_mixed, qkv, d_qkv = _own_head(d_mixed, INNER), _own_head(qkv, 3 * INNER), _own_head(d_qkv, 3 * INNER)
    k1, k2 = _load_squares(qkv + INNER, 3 * INNER)
    v1, v2 = _load_squares(qkv + 2 * INNER, 3 * INNER)
    dk1, dk2 = tl.zeros(k1.shape, tl.float32), tl.zeros(k2.shape, tl.float32)
    dv1, dv2 = tl.zeros(v1.shape, tl.float32), tl.zeros(v2.shape, tl.float32)
    for start in range(0, SQUARES, QUERIES):
        squares = start + tl.arange(0, QUERIES)
        q, dy = load(qkv, squares, SQUARES, 3 * INNER, HEAD), load(d_mixed, squares, SQUARES, INNER, HEAD)
        p1, p2, reciprocal = _softmax(q, k1, k2)
        p1, p2 = p1 * reciprocal, p2 * reciprocal
        dv1, dv2 = tl.dot(tl.trans(p1.to(q.dtype)), dy, dv1), tl.dot(tl.trans(p2.to(q.dtype)), dy, dv2)
        dp1, dp2 = tl.dot(dy, tl.trans(v1)), tl.dot(dy, tl.trans(v2))
        mean = (tl.sum(p1 * dp1, 1) + tl.sum(p2 * dp2, 1))[:, None]
        ds1, ds2 = (p1 * (dp1 - mean)).to(q.dtype), (p2 * (dp2 - mean)).to(q.dtype)
        _store_scaled(d_qkv, squares, factors, 3 * INNER, tl.dot(ds2, k2, tl.dot(ds1, k1)) * SCALE)
        dk1, dk2 = tl.dot(tl.trans(ds1), q, dk1), tl.dot(tl.trans(ds2), q, dk2)
    _store_scaled(d_qkv + INNER, tl.arange(0, 64), factors, 3 * INNER, dk1 * SCALE)
    _store_scaled(d_qkv + INNER, tl.arange(64, 96), factors, 3 * INNER, dk2 * SCALE)
    _store_scaled(d_qkv + 2 * INNER, tl.arange(0, 64), factors, 3 * INNER, dv1)
    _store_scaled(d_qkv + 2 * INNER, tl.arange(64, 96), factors, 3 * INNER, dv2)
