import os
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from . import _core
from ._threads import NativeCall
from .errors import Error, TokinWarning


# Neither class is frozen, as a frozen one is much slower to make.
@dataclass
class RecordedMove:
    sfen: str = ""
    """The position before the move. Writing does not use it."""
    move: str = ""
    score: int | None = None
    """From the mover's view."""
    milliseconds: int | None = None
    visits: dict[str, int] = field(default_factory=dict)
    """By move, where the format has them."""
    is_sample: bool = True
    """False for a move that is replayed, but is no training position."""
    comment: str = ""


@dataclass
class Game:
    """An entry of an hcpe or psv file is a game of one move."""

    start: str = "startpos"
    moves: list[RecordedMove] = field(default_factory=list)
    result: float | None = None
    """Black's points: 1, 0.5 or 0."""
    ending: str = "unknown"
    names: list[str] = field(default_factory=lambda: ["", ""])
    """Black's and White's, as are the ratings."""
    ratings: list[float | None] = field(default_factory=lambda: [None, None])
    event: str = ""
    source: str = ""
    """The file, and the place in it."""


def read_games(*paths: str | os.PathLike[str], format: str = "auto", skip_broken: bool = False) -> Iterator[Game]:
    """Streams whatever `tokin convert` reads: records, training files, folders and archives.

    A broken game raises Error, or under `skip_broken` gives a warning. A file that cannot be read to its end always
    raises Error, under `skip_broken` after the last game.
    """
    with NativeCall():
        reader = _core.GameReader(list(paths), format)
    while True:
        with NativeCall():
            skips, corrections, game = reader.next()
        if skips and not skip_broken:
            raise Error(skips[0])
        for message in [*(f"skipped {skip}" for skip in skips), *corrections]:
            warnings.warn(message, TokinWarning, stacklevel=2)
        if game is None:
            return
        yield Game(game[0], [RecordedMove(*move) for move in game[1]], *game[2:])


def write_games(path: str | os.PathLike[str], games: Game | Iterable[Game], format: str = "auto") -> int:
    """Streams the games to one file, in any format that `tokin convert` writes, and returns their number.

    The file appears whole or not at all. An illegal move raises Error, and so does a game without a result in hcpe,
    hcpe3 or psv. Those formats store a missing score as 0.
    """
    writer, count = _core.GameWriter(path, format), 0
    try:
        for count, game in enumerate([games] if isinstance(games, Game) else games, start=1):
            moves = [
                (
                    move.move,
                    move.score,
                    move.milliseconds,
                    list(move.visits.items()),
                    bool(move.is_sample),
                    move.comment,
                )
                for move in game.moves
            ]
            try:
                writer.write((game.start, moves, game.result, game.ending, game.names, game.ratings, game.event))
            except TypeError:
                raise Error(f"game {count}: a field has the wrong type, or a number is out of range") from None
        with NativeCall():
            writer.commit()
    finally:
        writer.close()
    return count
