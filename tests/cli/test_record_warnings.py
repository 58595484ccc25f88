"""What is corrected, guessed or left out is said."""

import lzma

import cshogi
import numpy as np
import pytest
from cshogi import BLACK_WIN, DRAW, WHITE_WIN
from record_samples import Sample, read_back, saved, with_warnings

CHECKS = ("8k/4R4/9/9/9/9/9/9/4K4 b - 1", "5b5a 1a1b 5a5b 1b1a " * 3)
MATE = ("4k4/9/4P4/9/9/9/9/9/4K4 b G 1", "G*5b")
REPETITION = (cshogi.STARTING_SFEN, "5i5h 5a5b 5h5i 5b5a " * 3)
GAMES = [Sample.random(seed, 150) for seed in range(6)]


def played(sfen, moves):
    board = cshogi.Board(sfen)
    return Sample(sfen, [board.push_usi(move) for move in moves.split()], [0] * len(moves.split()))


def labelled(game, kind, label):
    if kind == "hcpe3":
        return game.hcpe3()[:34] + bytes([label]) + game.hcpe3()[35:]
    return game.csa(ending=label) if kind == "csa" else f"{game.usi()} {label}\n"


@pytest.mark.parametrize(
    ("game", "kind", "label", "winner"),
    [
        (CHECKS, "csa", "%TORYO\n'summary:sennichite:alpha draw:beta draw", WHITE_WIN),
        (CHECKS, "usi", "rep_draw", WHITE_WIN),
        (CHECKS, "hcpe3", 4, WHITE_WIN),
        (MATE, "csa", "%CHUDAN", BLACK_WIN),
        (MATE, "csa", "%MAX_MOVES", BLACK_WIN),
        (MATE, "usi", "win", BLACK_WIN),
        (REPETITION, "csa", "%TORYO", DRAW),
        ((cshogi.STARTING_SFEN, "7g7f"), "csa", "%KACHI", BLACK_WIN),
    ],
)
def test_the_rules_outrank_the_label(tokin, tmp_path, game, kind, label, winner):
    (read,), warnings = read_back(tokin, saved(tmp_path / f"a.{kind}", labelled(played(*game), kind, label)), tmp_path)
    assert read.win == winner
    assert f"a.{kind}: " in warnings and "by the rules it is" in warnings


def test_a_label_that_agrees_with_the_rules_stays(tokin, tmp_path):
    path = saved(tmp_path / "a.csa", played(*MATE).csa())
    result, warnings = with_warnings(tokin, path, "--out", tmp_path / "out.usi", "--endings", "resignation")
    assert (result["games"], result["warnings"], warnings) == (1, 0, "")


def test_a_game_that_was_played_on_keeps_its_result(tokin, tmp_path):
    game = played(REPETITION[0], REPETITION[1] + "7g7f")
    (read,), warnings = read_back(tokin, saved(tmp_path / "a.csa", game.csa()), tmp_path)
    assert (read.moves, read.win) == (game.moves, BLACK_WIN)
    assert "play goes on after move 12" in warnings


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csa", "PI\n+\n+7776FU\n%RAIN\n"),
        ("a.usi", "startpos moves 7g7f rain\n"),
        ("a.kif", "1 ７六歩(77)\n2 雨天\n"),
    ],
)
def test_every_command_warns_of_an_unknown_ending(tokin, tiny_model, tmp_path, name, text):
    path = saved(tmp_path / name, text)
    for command in (
        ["convert", "--out", tmp_path / "out.usi"],
        ["book", "build", "--out", tmp_path / "out.db"],
        ["agree", "--model", tiny_model, "--backend", "cpu"],
    ):
        done = tokin.run(*command, path)
        assert done.returncode == 0 and f"{name}: line " in done.stderr and "is unknown" in done.stderr, done.stderr
    assert (tmp_path / "out.usi").read_text() == "startpos moves 7g7f\n"


@pytest.mark.parametrize("first", ["N-b", "$EVENT:e", "P+59OU", "V2.2"])
def test_any_header_begins_a_joined_csa_game(tokin, tmp_path, first):
    path = saved(
        tmp_path / "a.csa", f"N+x\nN-y\nPI\n+\n+7776FU\n%TORYO\n$END_TIME:0\n{first}\nN+a\nN-b\nPI\n+\n%TORYO\n"
    )
    assert [game.names for game in read_back(tokin, path, tmp_path)[0]] == [["x", "y"], ["a", "b"]]
    assert "$EVENT" not in (tmp_path / "read.csa").read_text().split("\n/\n")[0]


def test_one_encoding_holds_for_a_csa_game(tokin, tmp_path):
    # By itself the first name is UTF-8 too.
    path = saved(tmp_path / "a.csa", "N+ﾃｽ\nN-後手\nPI\n+\n%TORYO\n".encode("cp932"))
    assert read_back(tokin, path, tmp_path)[0][0].names == ["ﾃｽ", "後手"]


def psv_in_code(games, drop_shift):
    """With hcpe's move codes, and the origin of each drop higher by the shift."""
    entries = np.frombuffer(b"".join(game.psv() for game in games), cshogi.PackedSfenValue).copy()
    entries["move"] = [cshogi.move16(m) + 128 * drop_shift * cshogi.move_is_drop(m) for g in games for m in g.moves]
    return entries.tobytes()


@pytest.mark.parametrize("drop_shift", [0, 1])
def test_a_psv_file_in_another_move_code(tokin, tmp_path, drop_shift):
    path = saved(tmp_path / "a.psv", psv_in_code(GAMES, drop_shift))
    result, warnings = with_warnings(tokin, path, "--out", tmp_path / "out.psv")
    assert (tmp_path / "out.psv").read_bytes() == b"".join(game.psv() for game in GAMES)
    assert (result["skipped"], result["warnings"]) == (0, 1) and "not in YaneuraOu's code" in warnings


def test_a_psv_file_in_no_one_code_is_refused(tokin, tmp_path):
    for data in (GAMES[0].psv() + psv_in_code(GAMES[1:], 0), psv_in_code(GAMES, 20)):
        error = tokin.error("convert", saved(tmp_path / "a.psv", data), "--out", tmp_path / "out.hcpe")
        assert "a.psv: byte 0: no one move code fits" in error


def test_a_change_of_code_far_into_a_psv_file_is_found(tokin, tmp_path):
    good = GAMES[0].psv() * (2**16 // len(GAMES[0].moves) + 1)
    path = saved(tmp_path / "a.psv", good + psv_in_code(GAMES, 0) * 4)
    assert "no one move code fits" in tokin.error("convert", path, "--out", tmp_path / "out.psv")
    assert (tmp_path / "out.psv").read_bytes() == good[: 40 * 2**16]


def test_looking_ahead_loses_nothing_of_a_truncated_psv_file(tokin, tmp_path):
    whole = b"".join(game.psv() for game in GAMES) * 8
    path = saved(tmp_path / "a.psv.xz", lzma.compress(whole) + lzma.compress(whole)[:100])
    assert "cut short" in tokin.error("convert", path, "--out", tmp_path / "out.psv")
    assert (tmp_path / "out.psv").stat().st_size > len(whole) // 2
