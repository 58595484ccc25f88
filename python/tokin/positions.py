from collections.abc import Iterable, Sequence
from typing import Any, Protocol, TypeGuard, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from . import _core
from .errors import Error

# cshogi's moves are ours in their low bits.
_MOVE_BITS = 0xFFFF
_PACKED_BYTES, _HCPE_BYTES, _PSV_BYTES = 32, 38, 40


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
# Entries that begin with a packed position: of one of cshogi's types, such as HuffmanCodedPosAndEval, or rows of bytes.
Entries = NDArray[np.void] | NDArray[np.uint8] | np.void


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


def is_entries(positions: object) -> TypeGuard[Entries]:
    return isinstance(positions, np.ndarray | np.void) and (positions.dtype.kind == "V" or positions.dtype == np.uint8)


def packed_positions(entries: Entries) -> tuple[bytes, bool]:
    """The positions end to end, and whether they are YaneuraOu's PackedSfen rather than hcp."""
    array: NDArray[Any] = np.atleast_1d(entries)
    names = array.dtype.names or ()
    for name in ("hcp", "sfen"):
        if name in names and array.dtype[name].itemsize == _PACKED_BYTES:
            return array[name].tobytes(), name == "sfen"
    width = array.dtype.itemsize if array.dtype.kind == "V" else array.shape[-1]
    if width not in (_PACKED_BYTES, _HCPE_BYTES, _PSV_BYTES):
        raise Error(f"an entry has {width} bytes, but hcp has 32, hcpe 38 and psv 40; give one entry a row")
    rows = np.frombuffer(array.tobytes(), np.uint8).reshape(-1, width)
    return rows[:, :_PACKED_BYTES].tobytes(), width == _PSV_BYTES
