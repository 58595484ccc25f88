"""Data that moves on by a few files at a time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from . import binding
from .binding import Array, PackedSamples
from .dataset import SAMPLE_BYTES, Dataset, load_dataset

# Filling new memory takes ten times as long as moving within the old, so a queue keeps room to grow.
SPARE_SHARE = 0.25


class _Queue:
    """Arrays end to end in one buffer."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._buffer: Array = np.empty(0, dtype)
        self.lengths: list[int] = []

    def move_on(self, dropped: int, added: list[Array]) -> Array:
        """Drops so many arrays from the front, and returns all that it then holds."""
        kept = self._buffer[sum(self.lengths[:dropped]) : sum(self.lengths)]
        self.lengths = self.lengths[dropped:] + [len(array) for array in added]
        if (size := sum(self.lengths)) > len(self._buffer):
            self._buffer = np.empty(int(size * (1 + SPARE_SHARE)), kept.dtype)
        end = 0
        for array in (kept, *added):
            self._buffer[end : end + len(array)] = array
            end += len(array)
        return self._buffer[:size]


class Window:
    """Keeps what it has read. Each path is read alone, so the result does not depend on what the window held before."""

    def __init__(self) -> None:
        self._paths: list[Path] = []
        self._samples, self._candidates = _Queue(SAMPLE_BYTES), _Queue(binding.CANDIDATE)
        self._families = _Queue(np.uint32)

    def move_to(self, paths: Sequence[Path]) -> Dataset:
        """The samples of these files and folders, in order. It overwrites the dataset that it returned before."""
        held, paths = self._paths, list(paths)
        dropped = next(count for count in range(len(held) + 1) if held[count:] == paths[: len(held) - count])
        kept = len(held) - dropped
        with ThreadPoolExecutor() as pool:
            added = list(pool.map(lambda path: load_dataset([path]), paths[kept:]))
        self._paths = paths

        dropped_candidates = sum(self._candidates.lengths[:dropped])
        candidates = self._candidates.move_on(dropped, [part.store.candidates for part in added])
        for index, part in enumerate(added, kept):
            part.store.samples["first_candidate"] += np.uint64(
                dropped_candidates + sum(self._candidates.lengths[:index])
            )
        samples = self._samples.move_on(dropped, [part.store.samples.view(SAMPLE_BYTES) for part in added])
        samples = samples.view(binding.SAMPLE)
        samples["first_candidate"] -= np.uint64(dropped_candidates)
        families = self._families.move_on(dropped, [part.families for part in added])
        return Dataset(PackedSamples(samples, candidates), np.arange(len(samples)), families)
