"""Batches, and their way to the device. Planes travel as bits."""

from collections import deque
from typing import NamedTuple

import torch
from torch import Tensor

from . import binding
from .binding import Array, PackedSamples


class Batch(NamedTuple):
    features: Tensor
    # The policy target is `shares` at `labels`.
    labels: Tensor
    shares: Tensor
    played: Tensor
    # The labels of the moves that followed; -1 after the end of the game.
    next_moves: Tensor
    # Winning chances; NaN where the record has none.
    scores: Tensor
    results: Tensor
    # The scores' TD(lambda) returns.
    td_scores: Tensor

    @staticmethod
    def empty(size: int, most_candidates: int, device: torch.device | None = None, pinned: bool = False) -> "Batch":
        def zeros(dtype: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros(size, *shape, dtype=dtype, device=device, pin_memory=pinned)

        return Batch(
            features=zeros(torch.uint8, binding.FEATURE_BYTES),
            labels=zeros(torch.int16, most_candidates),
            shares=zeros(torch.float32, most_candidates),
            played=zeros(torch.int16),
            next_moves=zeros(torch.int16, binding.NEXT_MOVES),
            scores=zeros(torch.float32),
            results=zeros(torch.float32),
            td_scores=zeros(torch.float32),
        )

    def fill(self, packed: PackedSamples, mirrored: Array) -> None:
        features, labels, shares, played, next_moves, scores, results, td_scores = (tensor.numpy() for tensor in self)
        binding.encode_samples(packed, mirrored, features, labels, shares, played, next_moves)
        scores[:] = packed.samples["score"]
        results[:] = packed.samples["result"]
        td_scores[:] = packed.samples["td_score"]


class BatchLoader:
    """Refills one batch in place, as a CUDA graph needs. The next ones are encoded while the GPU works."""

    def __init__(self, size: int, most_candidates: int, device: torch.device) -> None:
        self.size = size
        self.batch = Batch.empty(size, most_candidates, device)
        self._staging = deque(
            (Batch.empty(size, most_candidates, pinned=True), torch.cuda.Event())
            for _ in range(2 if device.type == "cuda" else 0)
        )

    def load(self, packed: PackedSamples, mirrored: Array) -> None:
        if not self._staging:
            self.batch.fill(packed, mirrored)
            return
        self._staging.rotate()
        pinned, was_copied = self._staging[0]
        was_copied.synchronize()
        pinned.fill(packed, mirrored)
        for target, source in zip(self.batch, pinned, strict=True):
            target.copy_(source, non_blocking=True)
        was_copied.record()
