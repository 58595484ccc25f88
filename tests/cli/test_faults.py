"""Small inputs that were once misread, each with its right value."""

from pathlib import Path

import cshogi
import numpy as np
import pytest
from cshogi import BLACK_WIN, WHITE_WIN
from record_samples import convert, read_back

FAULTS = Path(__file__).parent / "faults"


@pytest.mark.parametrize(
    ("name", "games", "warning"),
    [
        ("kif-ending.kif", [(1, BLACK_WIN, "%KACHI")], ""),
        ("kif-timeup-comment.kif", [(4, WHITE_WIN, "%TIME_UP")], ""),
        ("kif-padded.kif", [(4, WHITE_WIN, "%TORYO")], ""),
        ("kif-relative.kif", [(2, WHITE_WIN, "%TORYO")], ""),
        ("kif-handicap-diagram.kif", [(2, BLACK_WIN, "%TORYO")], ""),
        ("kif-joined.kif", [(2, WHITE_WIN, "%TORYO")] * 2, "line 9: the variations are left out"),
        ("ki2-moves.kif", [(2, WHITE_WIN, "%TORYO")], ""),
        ("perpetual-draw.csa", [(12, WHITE_WIN, "%+ILLEGAL_ACTION")], "by the rules it is a win for White"),
        ("usi-foul.usi", [(3, BLACK_WIN, "%ILLEGAL_MOVE")], "line 1: '9c9d' is illegal"),
    ],
)
def test_moves_and_results(tokin, tmp_path, name, games, warning):
    read, warnings = read_back(tokin, FAULTS / name, tmp_path)
    assert [(len(game.moves), game.win, game.endgame) for game in read] == games
    assert warning in warnings and bool(warning) == bool(warnings)


@pytest.mark.parametrize(
    ("name", "end"),
    [
        ("kif-hands.kif", " b Bb 1 moves 2g2f"),
        ("kif-number.kif", " b - 7 moves 6i7h"),
        ("kif-handicap-diagram.kif", " w - 1 moves 7a6b 7g7f"),
    ],
)
def test_first_positions(tokin, tmp_path, name, end):
    assert convert(tokin, FAULTS / name, tmp_path / "out.usi")["bytes"].decode().endswith(end + "\n")


def test_a_drop_with_an_origin_has_its_time(tokin, tmp_path):
    assert "+0055KA\nT9\n" in convert(tokin, FAULTS / "kif-droptime.kif", tmp_path / "out.csa")["bytes"].decode()


def test_joined_games_keep_their_players(tokin, tmp_path):
    games, _ = read_back(tokin, FAULTS / "csa-joined.csa", tmp_path)
    assert [game.names for game in games] == [["first", "second"], ["third", "fourth"]]


def test_one_move_code_holds_for_a_psv_file(tokin, tmp_path):
    written = convert(tokin, FAULTS / "psv-variant.psv", tmp_path / "out.hcpe")["bytes"]
    moves = np.frombuffer(written, cshogi.HuffmanCodedPosAndEval)["bestMove16"]
    assert [cshogi.move_to_usi(move) for move in moves] == ["1d1c+", "1d1c+"]
