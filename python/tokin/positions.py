from collections.abc import Iterable, Sequence
from typing import Protocol, runtime_checkable

from . import _core

# cshogi's moves are ours in their low bits.
_MOVE_BITS = 0xFFFF


@runtime_checkable
class Board(Protocol):
    """What Tokin uses of a cshogi.Board."""

    @property
    def history(self) -> Sequence[int]: ...
    def sfen(self) -> str: ...
    def copy(self) -> "Board": ...
    def pop(self) -> object: ...


# A string is an SFEN or "startpos", with "moves ..." after it or not, or a whole USI position command.
Position = str | Board


def text_of(position: Position, *, with_history: bool) -> str:
    if isinstance(position, str):
        return position
    if not hasattr(position, "sfen"):
        raise TypeError(f"a position is a string or a cshogi.Board, not {type(position).__name__}")
    if not (with_history and position.history):
        return position.sfen()
    start, moves = position.copy(), [_core.to_usi(move & _MOVE_BITS) for move in position.history]
    for _ in moves:
        start.pop()
    return f"{start.sfen()} moves {' '.join(moves)}"


def texts_of(positions: Position | Iterable[Position], *, with_history: bool) -> list[str]:
    many = [positions] if isinstance(positions, str | Board) else positions
    return [each if type(each) is str else text_of(each, with_history=with_history) for each in many]
