"""Small inputs that were once misread, each with its right value."""

from pathlib import Path

import cshogi
import numpy as np
import pytest
from cshogi import BLACK_WIN, WHITE_WIN
from record_samples import convert, read_back, saved

FAULTS = Path(__file__).parent / "faults"
BELOW = "ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL"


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
        ("result-with-name.ki2u", [(3, BLACK_WIN, "%TORYO")], ""),
        ("wars-winner.kif", [(4, WHITE_WIN, "%ERROR")], ""),
        ("wars-header.kif", [(4, WHITE_WIN, "%TORYO")], ""),
        ("wars-raw.csa", [(4, WHITE_WIN, "%TORYO")], ""),
        ("quest-disconnect.kif", [(4, WHITE_WIN, "%ERROR")], ""),
        ("header-like-move.kifu", [(2, WHITE_WIN, "%TORYO")], ""),
        ("club24-king-taken.kif", [(3, BLACK_WIN, "%ILLEGAL_MOVE")], "White loses by it"),
        ("foul-then-odd-word.kifu", [(7, BLACK_WIN, "%ILLEGAL_MOVE")], "White loses by it"),
        ("lishogi-handicap.kif", [(4, BLACK_WIN, "%TORYO")], ""),
        ("dojo-raw.csa", [(3, BLACK_WIN, "%TORYO")], ""),
        ("pasted.txt", [(3, BLACK_WIN, "%TORYO")], ""),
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
        ("lishogi-handicap.kif", f"sfen 4kg3/9/{BELOW} w - 1 moves 4a3b 7g7f 5a5b 2g2f"),
        ("lishogi-three.kif", f"sfen 1nsgkgsnl/9/{BELOW} w - 1 moves 7a6b 7g7f 5c5d 2g2f"),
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


@pytest.mark.parametrize(
    ("name", "extension", "lines"),
    [
        ("wars-header.kif", "kifu", ["先手の駒使用：歩1 銀0 金0 飛1 角0", "後手の駒使用：歩2 銀0 金0 飛0 角0"]),
        ("header-like-move.kifu", "csa", ["$OPENING:４五角"]),
        ("dated.csa", "csa", ["$START_TIME:2024/01/02 03:04:05"]),
        ("quest-disconnect.kif", "csa", ["'summary:abnormal:one(1210) lose:two(1340) win"]),
        ("wars-raw.csa", "csa", ["'summary:toryo: lose: win"]),
        ("handicap-name-out.usi", "kifu", ["手合割：五枚落ち", "| ・ ・v銀v金v玉v金v銀v桂 ・|一", "上手番"]),
        ("ki2-foul-out.csa", "ki2u", ["まで4手で先手の反則負け"]),
        ("ki2-timeup-out.csa", "ki2u", ["まで2手で時間切れにより後手の勝ち"]),
    ],
)
def test_what_is_written(tokin, tmp_path, name, extension, lines):
    written = convert(tokin, FAULTS / name, tmp_path / f"out.{extension}")["bytes"].decode()
    assert set(lines) <= set(written.splitlines())


@pytest.mark.parametrize(
    ("name", "lower"), [("name-ratings.csa", 1585), ("quest-disconnect.kif", 1210), ("dojo-raw.csa", 1250)]
)
def test_ratings_outside_floodgates_lines(tokin, tmp_path, name, lower):
    command = ["convert", FAULTS / name, "--out", tmp_path / "out.csa", "--min-rating"]
    assert tokin.json(*command, lower)["games"] == 1
    assert "passed the filters" in tokin.error(*command, lower + 1)


def test_the_sites_files_read_the_same_when_joined(tokin, tmp_path):
    for extension, names in {
        "kif": ["wars-winner", "lishogi-three", "club24-king-taken", "lishogi-handicap", "quest-disconnect"],
        "csa": ["wars-raw", "name-ratings", "dojo-raw", "name-ratings", "dated"],
    }.items():
        paths = [FAULTS / f"{name}.{extension}" for name in names]
        joined = saved(tmp_path / f"all.{extension}", b"".join(path.read_bytes() for path in paths))
        assert convert(tokin, joined, tmp_path / "a.csa")["bytes"] == convert(tokin, paths, tmp_path / "b.csa")["bytes"]


@pytest.mark.parametrize("name", ["wars-winner.kif", "result-with-name.ki2u", "dojo-raw.csa", "wars-raw.csa"])
def test_a_record_in_a_txt_file_is_found_in_a_folder(tokin, tmp_path, name):
    saved(tmp_path / "games/a.TXT", (FAULTS / name).read_bytes())
    saved(tmp_path / "games/notes.txt", "覚え書き\n1. 序盤を直す\n")
    result = convert(tokin, tmp_path / "games", tmp_path / "a.csa")
    assert (result["bytes"], result["skipped"]) == (convert(tokin, FAULTS / name, tmp_path / "b.csa")["bytes"], 0)
