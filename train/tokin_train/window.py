"""Data that moves on by a few files at a time."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from .binding import PackedSamples
from .dataset import Dataset, join_samples, load_dataset


class Window:
    """Keeps what it has read. Each path is read alone, so the result does not depend on what the window held before."""

    def __init__(self) -> None:
        self._data: Dataset | None = None
        # The samples and candidates of each path in `_data`.
        self._spans: dict[Path, tuple[slice, slice]] = {}

    def move_to(self, paths: Sequence[Path]) -> Dataset:
        """The samples of these files and folders, in order. It spoils the datasets that it returned before."""
        paths = list(dict.fromkeys(paths))
        new = [path for path in paths if path not in self._spans]
        with ThreadPoolExecutor() as pool:
            parts = dict(zip(new, pool.map(lambda path: load_dataset([path]), new), strict=True))
        parts = {path: parts[path] if path in parts else self._detach(path) for path in paths}
        self._data, self._spans = None, {}
        sample_end = candidate_end = 0
        for path, part in parts.items():
            samples = slice(sample_end, sample_end := sample_end + len(part.store.samples))
            candidates = slice(candidate_end, candidate_end := candidate_end + len(part.store.candidates))
            self._spans[path] = samples, candidates
        families = np.concatenate([part.families for part in parts.values()])
        store = join_samples([parts.pop(path).store for path in paths])
        self._data = Dataset(store, np.arange(sample_end), families)
        return self._data

    def _detach(self, path: Path) -> Dataset:
        assert self._data is not None
        store, (samples, candidates) = self._data.store, self._spans[path]
        store.samples["first_candidate"][samples] -= np.uint64(candidates.start)
        part = PackedSamples(store.samples[samples], store.candidates[candidates])
        return Dataset(part, self._data.rows[: len(part.samples)], self._data.families[samples])
