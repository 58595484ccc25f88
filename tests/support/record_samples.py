"""Small games made with cshogi, to read and write in every format."""

import json
import random
from dataclasses import dataclass

import cshogi
import numpy as np
from cshogi import CSA

HANDICAP = "2sgkgs2/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
# Many golds, silvers and long-range pieces, so that moves need their relative words.
CROWDED = "k8/9/2+r3+r2/2sss4/3+p+p+p+p2/2GGGG3/3+PS+P3/1+B4+B2/8K b 2N2L3P2n2l3p 1"


@dataclass
class Sample:
    """A game that ends with the side to move resigning. Scores are from Black's view."""

    sfen: str
    moves: list[int]
    scores: list[int]

    @classmethod
    def random(cls, seed, plies=80, sfen=cshogi.STARTING_SFEN, choices=600):
        rng, board, moves = random.Random(seed), cshogi.Board(sfen), []
        while len(moves) < plies and not board.is_game_over():
            moves.append(rng.choice(list(board.legal_moves)[:choices]))
            board.push(moves[-1])
        return cls(sfen, moves, [rng.randint(-2000, 2000) for _ in moves])

    @property
    def winner(self):
        return 2 - (cshogi.Board(self.sfen).turn + len(self.moves)) % 2

    def replay(self):
        """Yields the board before each move, the move, and the score from the mover's view."""
        board = cshogi.Board(self.sfen)
        for move, score in zip(self.moves, self.scores, strict=True):
            yield board, move, score if board.turn == cshogi.BLACK else -score
            board.push(move)

    def usi(self):
        start = "startpos" if self.sfen == cshogi.STARTING_SFEN else f"sfen {self.sfen}"
        return f"{start} moves {' '.join(map(cshogi.move_to_usi, self.moves))}"

    def csa(self, ratings=(3600, 3600), ending="%TORYO"):
        lines = ["V2.2", "N+alpha", "N-beta", cshogi.Board(self.sfen).csa_pos().rstrip("\n")]
        lines += [f"'black_rate:alpha+0a:{ratings[0]}", f"'white_rate:beta+1b:{ratings[1]}"]
        for (board, move, _), score in zip(self.replay(), self.scores, strict=True):
            lines += ["+-"[board.turn] + cshogi.move_to_csa(move), "T2", f"'** {score}"]
        return "\n".join([*lines, ending, ""])

    def hcpe(self):
        entries = np.zeros(len(self.moves), cshogi.HuffmanCodedPosAndEval)
        for entry, (board, move, score) in zip(entries, self.replay(), strict=True):
            board.to_hcp(entry["hcp"])
            entry["eval"], entry["bestMove16"], entry["gameResult"] = score, cshogi.move16(move), self.winner
        return entries.tobytes()

    def psv(self):
        entries = np.zeros(len(self.moves), cshogi.PackedSfenValue)
        for entry, (board, move, score) in zip(entries, self.replay(), strict=True):
            board.to_psfen(entry["sfen"])
            entry["score"], entry["move"] = score, cshogi.move16_to_psv(cshogi.move16(move))
            entry["gamePly"], entry["game_result"] = board.move_number, 1 if self.winner == board.turn + 1 else -1
        return entries.tobytes()

    def hcpe3(self):
        words = [len(self.moves), self.winner]
        for _, move, score in self.replay():
            words += [cshogi.move16(move), score, 1, cshogi.move16(move), 1]
        return self.hcpe()[:32] + np.array(words, "<i2").tobytes()


def convert(tokin, inputs, out, *flags):
    """The result's JSON, with the bytes written under "bytes"."""
    result = tokin.json("convert", *(inputs if isinstance(inputs, list) else [inputs]), "--out", out, *flags)
    return result | {"bytes": out.read_bytes()}


def parse_csa(data):
    return CSA.Parser.parse_str(data.decode("utf-8-sig", "replace").replace("\r", ""))


def saved(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    return path


def with_warnings(tokin, *arguments):
    done = tokin.run("convert", *arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), done.stderr


def read_back(tokin, source, folder):
    """The games as cshogi reads them from our CSA, and the warnings. None may be skipped."""
    result, warnings = with_warnings(tokin, source, "--out", folder / "read.csa")
    assert result["skipped"] == 0, warnings
    return parse_csa((folder / "read.csa").read_bytes()), warnings
