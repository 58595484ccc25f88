import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._threads import NativeCall
from .errors import Error, TokinWarning, check_range
from .positions import Entries, Position, is_entries, packed_positions, text_of, texts_of

_MOST_PLAYOUTS = 2_000_000_000
_OptionValue = bool | int | str | os.PathLike[str]


def _option_text(name: str, value: _OptionValue) -> bytes:
    if isinstance(value, str | os.PathLike):
        return os.fsencode(value)
    if isinstance(value, int | np.integer | np.bool_):
        return str(value).encode()
    raise Error(f"{name} must be a bool, a whole number, a string or a path, not {value!r}")


@dataclass(frozen=True, eq=False)
class Evaluations:
    """The network's answers. Position i has the legal moves and logits from offsets[i] up to offsets[i + 1]."""

    values: NDArray[np.float32]
    """The mover's winning chances."""
    offsets: NDArray[np.int64]
    moves: NDArray[np.uint16]
    """In the 16 bits of hcpe files, which cshogi.move_to_usi reads."""
    logits: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.values)

    def policy(self, index: int = 0) -> dict[str, float]:
        """The probability of each legal move of one position, likeliest first."""
        index = range(len(self))[index]
        own = slice(self.offsets[index], self.offsets[index + 1])
        moves, logits = self.moves[own], self.logits[own].astype(np.float64)
        weights = np.exp(logits - logits.max(initial=-np.inf))
        return {_core.to_usi(int(moves[at])): float(weights[at] / weights.sum()) for at in np.argsort(-weights)}


@dataclass(frozen=True)
class SearchedMove:
    move: str
    visits: int
    prior: float
    """As the search used it: at Softmax_Temperature."""
    value: float
    """The mover's winning chance. Without visits or a proof, it is the position's."""
    line: list[str]
    """Begins with the move."""
    mate: int | None
    """The plies of a proven win, or minus those of a proven loss."""


class Engine:
    """A network on the GPU, or else on the CPU. Calls release the GIL, and those from several threads take turns.

    The options are those of the network and the search, by their USI names in any letter case, with or without
    "DNN_": Engine(precision="int8-tc", c_init=100). They go before those of the network's .ini.
    """

    def __init__(self, model: str | os.PathLike[str] | None = None, **options: _OptionValue) -> None:
        given = [*([("model", model)] if model else []), *options.items()]
        values = [(name, _option_text(name, value)) for name, value in given]
        notices: list[str] = []
        with NativeCall():
            self._engine = _core.Engine(values, os.fsencode(Path(__file__).with_name("default.onnx")), notices)
        for notice in notices:
            warnings.warn(notice, TokinWarning, stacklevel=2)

    def __repr__(self) -> str:
        return f"<tokin.Engine: {self._engine.description()}>"

    def evaluate(self, positions: Position | Iterable[Position] | Entries) -> Evaluations:
        """Without search. Many at once are far faster than one at a time. They may be an array of hcpe or psv entries.

        The CPU computes these in fp32 even where searches take int8, unless cpu_precision="int8" is given.
        """
        if is_entries(positions):
            packed, is_packed_sfen = packed_positions(positions)
            with NativeCall():
                return Evaluations(*self._engine.evaluate_packed(packed, is_packed_sfen))
        texts = texts_of(cast("Position | Iterable[Position]", positions), with_history=False)
        with NativeCall():
            return Evaluations(*self._engine.evaluate(texts))

    def search(self, position: Position, playouts: int = 800) -> list[SearchedMove]:
        """The legal moves, best first. A short mate is the only one listed."""
        return self._search([text_of(position, with_history=True)], playouts, is_wide=True)[0]

    def search_many(self, positions: Iterable[Position], playouts: int = 800) -> list[list[SearchedMove]]:
        """As search(), but each search has one leaf under way, and the batches are filled from all of them."""
        return self._search(texts_of(positions, with_history=True), playouts, is_wide=False)

    def _search(self, positions: list[str], playouts: int, *, is_wide: bool) -> list[list[SearchedMove]]:
        check_range("playouts", playouts, 0, _MOST_PLAYOUTS)
        with NativeCall():
            results = self._engine.search(positions, playouts, is_wide)
        return [[SearchedMove(*row) for row in rows] for rows in results]
