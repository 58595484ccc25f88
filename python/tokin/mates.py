from dataclasses import dataclass
from typing import Literal

from . import _core
from ._threads import NativeCall
from .errors import check_range
from .positions import Position, text_of

_MOST_PLIES = 2**31 - 1


@dataclass(frozen=True)
class Mate:
    """True if there is a mate."""

    answer: Literal["mate", "nomate", "timeout"]
    line: list[str]
    is_shortest: bool
    composed_line: list[str] | None
    """The shortest without futile interpositions, if there is a mate and that search came to an end."""

    def __bool__(self) -> bool:
        return self.answer == "mate"


def solve_mate(position: Position, seconds: float = 10, max_plies: int = _MOST_PLIES, megabytes: int = 16) -> Mate:
    """Looks for the shortest mate by continuous checks for the side to move. It needs no network."""
    check_range("seconds", seconds, 0, float("inf"))
    check_range("max_plies", max_plies, 1, _MOST_PLIES)
    check_range("megabytes", megabytes, 1, 65_536)
    text = text_of(position, with_history=True)
    with NativeCall():
        return Mate(*_core.solve_mate(text, seconds, max_plies, megabytes))
