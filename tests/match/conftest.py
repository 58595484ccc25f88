import subprocess
import sys
import time
from pathlib import Path

import cshogi
import pytest
from match_replay import judge_match


class Arena:
    """Runs matches between mock engines in a temporary folder."""

    def __init__(self, tokin, folder):
        self.tokin = tokin
        self.folder = folder
        self.out = folder / "match"
        self.openings = folder / "openings.sfen"
        self.openings.write_text("startpos\n")
        self.mock = Path(__file__).with_name("mock_engine.py")

    def arguments(self, *flags, first="", second="", games=2):
        arguments = ["match", "--out", self.out, "--games", games, *flags]
        if self.openings:
            arguments += ["--openings", self.openings]
        for side, settings in (("first", first), ("second", second)):
            if f"--{side}" not in flags:
                arguments += [f"--{side}", f'"{sys.executable}" "{self.mock}" "log={self.folder / side}" {settings}']
        return list(map(str, arguments))

    def play(self, *flags, **settings):
        """The match's JSON, once cshogi has replayed every game to the same result."""
        result = self.tokin.json(*self.arguments(*flags, **settings), cwd=self.folder)
        assert judge_match(self.out) == result["endings"]
        return result

    def error(self, *flags, **settings):
        return self.tokin.error(*self.arguments(*flags, **settings), cwd=self.folder)

    def start(self, *flags, **settings):
        return self.spawn(self.arguments(*flags, **settings))

    def spawn(self, arguments):
        command = [self.tokin.path, *arguments]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def heard(self, side, prefix):
        """The lines of that side's log with the prefix, or with one of several."""
        log = self.folder / side
        return [line for line in log.read_text().splitlines() if line.startswith(prefix)] if log.exists() else []

    def options_sent(self, side):
        """The last value of each."""
        return dict(line.removeprefix("setoption name ").split(" value ") for line in self.heard(side, "setoption"))

    def games(self):
        return sorted(self.out.glob("games/*.csa"))

    def replay(self, path):
        """The game as cshogi reads it, and its last position."""
        game = cshogi.Parser()
        game.parse_csa_file(str(path))
        board = cshogi.Board(game.sfen)
        for move in game.moves:
            assert board.is_legal(move)
            board.push(move)
        return game, board

    def winners(self):
        names = {cshogi.BLACK_WIN: "Black", cshogi.WHITE_WIN: "White", cshogi.DRAW: None}
        return [names[self.replay(path)[0].win] for path in self.games()]

    def write_openings(self, count):
        board = cshogi.Board()
        moves = [cshogi.move_to_usi(move) for move in board.legal_moves][:count]
        self.openings.write_text("".join(f"position startpos moves {move} 3c3d\n" for move in moves))

    def wait_until(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    def assert_no_survivors(self):
        def is_alive(pid):
            try:
                return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
            except OSError:
                return False

        pids = [line.split()[1] for side in ("first", "second") for line in self.heard(side, "pid")]
        assert pids
        self.wait_until(lambda: not any(map(is_alive, pids)))


@pytest.fixture
def arena(tokin, tmp_path):
    return Arena(tokin, tmp_path)
