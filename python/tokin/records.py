import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from . import _core
from ._threads import native_call
from .errors import Error, TokinWarning


@dataclass(frozen=True)
class RecordedMove:
    sfen: str
    """The position before the move."""
    move: str
    score: int | None
    """From the mover's view."""
    milliseconds: int | None
    visits: dict[str, int]
    """By move, where the format has them."""
    is_sample: bool
    """False for a move that is replayed, but is no training position."""
    comment: str


@dataclass(frozen=True)
class Game:
    """An entry of an hcpe or psv file is a game of one move."""

    start: str
    moves: list[RecordedMove]
    result: float | None
    """Black's points: 1, 0.5 or 0."""
    ending: str
    names: list[str]
    """Black's and White's, as are the ratings."""
    ratings: list[float | None]
    event: str
    source: str
    """The file, and the place in it."""


def read_games(*paths: str | os.PathLike[str], format: str = "auto", skip_broken: bool = False) -> Iterator[Game]:
    """Streams whatever `tokin convert` reads: records, training files, folders and archives.

    A broken game raises Error, or under `skip_broken` gives a warning. A file that cannot be read to its end always
    raises Error, under `skip_broken` after the last game.
    """
    with native_call():
        reader = _core.GameReader(list(paths), format)
    while True:
        with native_call():
            skips, corrections, game = reader.next()
        if skips and not skip_broken:
            raise Error(skips[0])
        for message in [*(f"skipped {skip}" for skip in skips), *corrections]:
            warnings.warn(message, TokinWarning, stacklevel=2)
        if game is None:
            return
        yield Game(game[0], [RecordedMove(*move) for move in game[1]], *game[2:])
