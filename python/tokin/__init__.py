"""The shogi engine Tokin: its network, search, mate solver and readers and writers of records."""

from .engine import Engine, Evaluations, SearchedMove
from .errors import Error, TokinWarning
from .mates import Mate, solve_mate
from .positions import Position
from .records import Game, RecordedMove, read_games, write_games

__all__ = [
    "Engine",
    "Error",
    "Evaluations",
    "Game",
    "Mate",
    "Position",
    "RecordedMove",
    "SearchedMove",
    "TokinWarning",
    "read_games",
    "solve_mate",
    "write_games",
]
