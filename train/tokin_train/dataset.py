"""Training positions in memory."""

import itertools
import logging
import os
import threading
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from . import binding
from .binding import Array, PackedSamples
from .errors import Error

MOST_WARNINGS = 100
# NumPy copies plain bytes several times faster than fields.
SAMPLE_BYTES = np.dtype(f"V{binding.SAMPLE.itemsize}")
# Checkpoints store the checksum of these, so they must stay as they are when a sample's layout changes.
_CHECKED_FIELDS = np.dtype(
    [("position", "V32"), ("score", "<f4"), ("result", "<f4"), ("played", "<u2"), ("candidate_count", "<u2")]
)
_CHECKED_AT_ONCE = 4096
# Families that are smaller than this on average are scraps of games.
_FEWEST_SAMPLES_OF_A_GAME = 8

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dataset:
    """The samples of `store` at `rows`."""

    store: PackedSamples
    rows: Array
    # For each sample of `store`, a hash of its family: a game, and the restarts that descend from it.
    families: Array

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, indices: Array) -> PackedSamples:
        samples = self.store.samples.view(SAMPLE_BYTES).take(self.rows[indices])
        return PackedSamples(samples.view(binding.SAMPLE), self.store.candidates)

    def most_candidates(self) -> int:
        return int(self.store.samples["candidate_count"].max())

    def checksum(self) -> int:
        """Covers only what the records hold, so that the trainer may change what it derives from them."""
        fields = self.store.samples[list(_CHECKED_FIELDS.names or ())]
        checksum = 0
        for start in range(0, len(fields), _CHECKED_AT_ONCE):
            checksum = zlib.crc32(fields[start : start + _CHECKED_AT_ONCE].astype(_CHECKED_FIELDS).tobytes(), checksum)
        return zlib.crc32(self.store.candidates.data, checksum)

    def latest(self, count: int) -> "Dataset":
        return replace(self, rows=self.rows[-count:])

    def thinned(self, count: int) -> "Dataset":
        """At most `count` samples, evenly spread."""
        return self if len(self) <= count else replace(self, rows=self.rows[np.arange(count) * len(self) // count])

    def split(self, share: float) -> tuple["Dataset", "Dataset"]:
        """The families to train on, and about `share` of them to hold out. A family's moves decide its side."""
        training, held_out = self._split_by(self.families, share)
        if len(held_out) < _FEWEST_SAMPLES_OF_A_GAME * len(np.unique(self.families[held_out.rows])):
            log.warning(
                "the data has too few consecutive positions to tell its games apart, "
                "so the held-out figures may be too good; --test measures on other games"
            )
        return training, held_out

    def split_by_record(self, share: float) -> tuple["Dataset", "Dataset"]:
        """For stored runs that began by holding out single records, and must go on with the same training samples.

        What shares a family with those is left out of both parts.
        """
        training, held_out = self._split_by(self.store.samples["game"], share)
        is_related = np.isin(self.families[held_out.rows], self.families[training.rows])
        return training, replace(self, rows=held_out.rows[~is_related])

    def _split_by(self, hashes: Array, share: float) -> tuple["Dataset", "Dataset"]:
        is_held_out = hashes[self.rows] < int(share * 2**32)
        return replace(self, rows=self.rows[~is_held_out]), replace(self, rows=self.rows[is_held_out])


def _files_in(folder: Path, file_format: str) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _files_in(path, file_format)
        elif path.is_file() and (file_format != "auto" or binding.is_record_file(path)):
            yield path


def _list_files(inputs: Sequence[Path], file_format: str) -> list[Path]:
    files = []
    for path in inputs:
        if not path.exists():
            raise Error(f"cannot open {path}: there is no such file or folder")
        found = list(_files_in(path, file_format)) if path.is_dir() else [path]
        if not found:
            raise Error(f"no file in {path} has the extension of a record; --format can state the format")
        files += found
    return files


def _join(parts: list[PackedSamples]) -> PackedSamples:
    """Empties `parts` as it goes, so that the data is never in memory twice."""
    samples = np.empty(sum(len(part.samples) for part in parts), binding.SAMPLE)
    candidates = np.empty(sum(len(part.candidates) for part in parts), binding.CANDIDATE)
    sample_end, candidate_end = len(samples), len(candidates)
    while parts:
        part = parts.pop()
        sample_start, candidate_start = sample_end - len(part.samples), candidate_end - len(part.candidates)
        part.samples["first_candidate"] += np.uint64(candidate_start)
        samples.view(SAMPLE_BYTES)[sample_start:sample_end] = part.samples.view(SAMPLE_BYTES)
        candidates[candidate_start:candidate_end] = part.candidates
        sample_end, candidate_end = sample_start, candidate_start
    return PackedSamples(samples, candidates)


def load_dataset(inputs: Sequence[Path], file_format: str = "auto") -> Dataset:
    """Reads files and folders in order, a file on each core. Broken games are skipped with a warning."""
    warnings = itertools.count(1)
    is_abandoned = threading.Event()

    def warn(message: str) -> None:
        if next(warnings) <= MOST_WARNINGS:
            log.warning("%s", message)

    def read(path: Path) -> binding.SampleFile | None:
        try:
            return binding.read_samples(path, file_format, warn, lambda: not is_abandoned.is_set())
        except Error as error:
            # A bad file that was only found in a folder is skipped. The reader has warned of it.
            if path in inputs:
                raise Error(f"{path}: {error}") from error
            return None

    paths = _list_files(inputs, file_format)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            files = [file for file in pool.map(read, paths) if file]
        finally:
            is_abandoned.set()
            pool.shutdown(cancel_futures=True)
    if (count := next(warnings) - 1) > MOST_WARNINGS:
        log.warning("%d warnings in all", count)
    families = binding.family_hashes(files)
    parts = [part for file in files for part in file.parts]
    # Leaves `parts` as their only owner, so that _join can free them.
    files.clear()
    store = _join(parts)
    if len(store.samples) == 0:
        raise Error(f"there is no training position in {', '.join(map(str, inputs))}")
    return Dataset(store, np.arange(len(store.samples)), families)
