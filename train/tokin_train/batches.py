"""Batches, and their way to the device. Planes travel as bits."""

from collections import deque
from typing import NamedTuple

import torch
from torch import Tensor

from . import binding
from .binding import Array, Part


class Batch(NamedTuple):
    features: Tensor
    # The policy target is `shares` at `labels`.
    labels: Tensor
    shares: Tensor
    played: Tensor
    # The labels of the moves that followed; -1 after the end of the game.
    coming: Tensor
    # Winning chances; NaN where the record has none.
    scores: Tensor
    results: Tensor
    outlooks: Tensor

    @staticmethod
    def empty(size: int, most_candidates: int, device: torch.device | None = None, pinned: bool = False) -> "Batch":
        def zeros(dtype: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros(size, *shape, dtype=dtype, device=device, pin_memory=pinned)

        return Batch(
            features=zeros(torch.uint8, binding.FEATURE_BYTES),
            labels=zeros(torch.int16, most_candidates),
            shares=zeros(torch.float32, most_candidates),
            played=zeros(torch.int16),
            coming=zeros(torch.int16, binding.COMING_MOVES),
            scores=zeros(torch.float32),
            results=zeros(torch.float32),
            outlooks=zeros(torch.float32),
        )

    def fill(self, part: Part, mirrored: Array) -> None:
        features, labels, shares, played, coming, scores, results, outlooks = (tensor.numpy() for tensor in self)
        binding.encode_samples(part, mirrored, features, labels, shares, played, coming)
        scores[:] = part.samples["score"]
        results[:] = part.samples["result"]
        outlooks[:] = part.samples["outlook"]


class Feeder:
    """Refills one batch in place, as a CUDA graph needs. The next ones are encoded while the GPU works."""

    def __init__(self, size: int, most_candidates: int, device: torch.device) -> None:
        self.size = size
        self.batch = Batch.empty(size, most_candidates, device)
        self._stages = deque(
            (Batch.empty(size, most_candidates, pinned=True), torch.cuda.Event())
            for _ in range(2 if device.type == "cuda" else 0)
        )

    def load(self, part: Part, mirrored: Array) -> None:
        if not self._stages:
            self.batch.fill(part, mirrored)
            return
        self._stages.rotate()
        stage, was_copied = self._stages[0]
        was_copied.synchronize()
        stage.fill(part, mirrored)
        for target, source in zip(self.batch, stage, strict=True):
            target.copy_(source, non_blocking=True)
        was_copied.record()
