"""The order of the samples. It depends only on the seed, so a checkpoint needs only the number of steps taken."""

import numpy as np

from .binding import Array


class SampleOrder:
    """Each epoch has every sample once. Half are mirrored, and the next epoch mirrors the other half."""

    def __init__(self, size: int, seed: int, mirror: bool) -> None:
        self._size, self._seed, self._mirror = size, seed, mirror
        self._is_mirrored_first = np.random.default_rng([seed, 0]).integers(2, size=size, dtype=np.bool_)
        self._epoch = 0
        self._shuffled = self._shuffle(0)

    def _shuffle(self, epoch: int) -> Array:
        return np.random.default_rng([self._seed, epoch + 1]).permutation(self._size)

    def at(self, start: int, count: int) -> tuple[Array, Array]:
        """The indices of `count` samples from the `start`th on, and which of them to mirror."""
        indices, mirrored = [], []
        while count > 0:
            epoch, offset = divmod(start, self._size)
            if epoch != self._epoch:
                self._epoch, self._shuffled = epoch, self._shuffle(epoch)
            chosen = self._shuffled[offset : offset + count]
            indices.append(chosen)
            mirrored.append((self._is_mirrored_first[chosen] ^ (epoch % 2 == 1)) & self._mirror)
            start, count = start + len(chosen), count - len(chosen)
        return np.concatenate(indices), np.concatenate(mirrored)
