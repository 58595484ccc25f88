import math
import signal
import subprocess
import sys
import time
from pathlib import Path

import cshogi
import numpy as np
import pytest
from hcpe3_games import read_games
from record_samples import Sample, saved

GAMES = [Sample.random(seed, 20 + seed) for seed in range(4)]
SFENS = [board.sfen() for game in GAMES for board, _, _ in game.replay()]
MOCK = f'"{sys.executable}" "{Path(__file__).parents[1] / "match" / "mock_engine.py"}"'


@pytest.fixture
def sources(tmp_path):
    paths = {"csa": saved(tmp_path / "in.csa", "/\n".join(game.csa() for game in GAMES))}
    for name in ("hcpe", "hcpe3", "psv"):
        paths[name] = saved(tmp_path / f"in.{name}", b"".join(getattr(game, name)() for game in GAMES))
    return paths


@pytest.fixture
def label(tiny_model, tmp_path):
    def arguments(source, out, *flags):
        network = ["--backend", "cpu", "--model", tiny_model, "--cpu-threads", 1]
        return list(map(str, ["label", source, "--out", tmp_path / out, *flags, *network]))

    return arguments


@pytest.fixture(scope="module")
def expected(tokin, tiny_model):
    """What `tokin eval` says of each position."""
    flags = [word for sfen in SFENS for word in ("--sfen", sfen)]
    return tokin.json("eval", "--model", tiny_model, "--backend", "cpu", *flags)["results"]


def scores_of(results):
    return pytest.approx([756.0865 * math.log(each["value"] / (1 - each["value"])) for each in results], abs=1.01)


def entries(path):
    return np.fromfile(path, cshogi.PackedSfenValue if path.suffix == ".psv" else cshogi.HuffmanCodedPosAndEval)


@pytest.mark.parametrize("source", ["csa", "hcpe", "hcpe3", "psv"])
def test_entries_get_the_networks_score_and_move(tokin, label, sources, expected, tmp_path, source):
    assert tokin.json(*label(sources[source], "out.hcpe", "--playouts", 0))["positions"] == len(SFENS)
    old, new = entries(sources["hcpe"]), entries(tmp_path / "out.hcpe")
    assert (new["hcp"] == old["hcp"]).all() and (new["gameResult"] == old["gameResult"]).all()
    assert new["eval"].tolist() == scores_of(expected)
    best = [max(each["logits"], key=each["logits"].get) for each in expected]
    assert [cshogi.move_to_usi(move & 0xFFFF) for move in new["bestMove16"].tolist()] == best


def test_psv_keeps_its_move_numbers_and_on_request_its_moves(tokin, label, sources, expected, tmp_path):
    tokin.json(*label(sources["psv"], "out.psv", "--keep-moves"))
    old, new = entries(sources["psv"]), entries(tmp_path / "out.psv")
    assert new["score"].tolist() == scores_of(expected)
    new["score"] = old["score"]
    assert new.tobytes() == old.tobytes()


def test_games_keep_their_moves_and_get_the_policy(tokin, label, sources, expected, tmp_path):
    tokin.json(*label(sources["hcpe3"], "out.hcpe3"))
    games = read_games(tmp_path / "out.hcpe3")
    assert [(result, [move for move, _, _ in moves]) for result, _, moves in games] == [
        (game.winner, list(map(cshogi.move16, game.moves))) for game in GAMES
    ]
    moves = [move for _, _, moves in games for move in moves]
    assert [score for _, score, _ in moves] == scores_of(expected)
    for (_, _, visits), each in zip(moves, expected, strict=True):
        total = sum(map(math.exp, each["logits"].values()))
        named = {cshogi.move_to_usi(move): count for move, count in visits.items()}
        policy = {move: 2000 * math.exp(logit) / total for move, logit in each["logits"].items()}
        assert dict.fromkeys(policy, 0) | named == pytest.approx(policy, abs=1.1)
        assert sum(visits.values()) == 2000


def test_a_search_gives_visits_and_finds_mates(tokin, label, sources, tmp_path):
    tokin.json(*label(sources["hcpe3"], "out.hcpe3", "--playouts", 12))
    assert {sum(visits.values()) for _, _, moves in read_games(tmp_path / "out.hcpe3") for _, _, visits in moves} == {
        12
    }
    positions = saved(tmp_path / "list.sfen", "3sks3/9/4S4/9/9/8B/9/9/K8 b S2rb4g4n4l18p 1\n")
    assert "--unfinished-as-draw keeps" in tokin.error(*label(positions, "mate.hcpe3", "--playouts", 12))
    tokin.json(*label(positions, "mate.hcpe3", "--playouts", 12, "--unfinished-as-draw"))
    [(_, _, [(move, score, visits)])] = read_games(tmp_path / "mate.hcpe3")
    assert (cshogi.move_to_usi(move), score, visits) == ("1f5b+", 30000, {move: 1})


def test_a_position_that_can_be_declared_is_won(tokin, label, tmp_path):
    positions = saved(tmp_path / "list.sfen", "+R+R+B+BGGGGK/SSSS5/9/9/9/9/9/9/4k4 b - 1\n")
    tokin.json(*label(positions, "out.hcpe3", "--playouts", 1, "--unfinished-as-draw"))
    [(_, _, [(_, score, _)])] = read_games(tmp_path / "out.hcpe3")
    assert score == 30000


def test_the_output_may_not_lie_in_an_input_folder(tokin, label, sources, tmp_path):
    assert "lies in the input" in tokin.error(*label(tmp_path, "new.hcpe"))
    assert not (tmp_path / "new.hcpe").exists()


def test_a_move_that_is_no_training_position_stays_so(tokin, label, tmp_path):
    data = GAMES[0].hcpe3()
    tokin.json(*label(saved(tmp_path / "in.hcpe3", data[:40] + b"\0\0" + data[46:]), "out.hcpe3"))
    [(_, _, moves)] = read_games(tmp_path / "out.hcpe3")
    assert moves[0] == (cshogi.move16(GAMES[0].moves[0]), GAMES[0].scores[0], {})
    assert all(visits for _, _, visits in moves[1:])


@pytest.mark.parametrize("name", ["hcpe", "hcpe3"])
def test_shards_join_into_the_whole(tokin, label, sources, tmp_path, name):
    tokin.json(*label(sources[name], f"all.{name}"))
    for index in range(3):
        assert tokin.json(*label(sources[name], f"{index}.{name}", "--shard", f"{index}/3"))["games"] > 0
    parts = [(tmp_path / f"{index}.{name}").read_bytes() for index in range(3)]
    assert "a pipe" in tokin.error(*label("/dev/stdin", "none.hcpe", "--shard", "0/3"), input="")
    assert b"".join(parts) == (tmp_path / f"all.{name}").read_bytes()


@pytest.mark.parametrize(("name", "ending"), [("out.hcpe", signal.SIGKILL), ("out.hcpe.zst", signal.SIGTERM)])
def test_a_killed_job_ends_as_if_it_had_not_been(tokin, label, sources, tmp_path, name, ending):
    # The teacher is slow for as long as this file exists.
    script = saved(tmp_path / "teacher.py", f"""\
import os, time, cshogi
board = cshogi.Board()
while (line := input()) != "quit":
    command, _, rest = line.partition(" ")
    if command == "position":
        board.set_position(rest)
    if command == "go":
        time.sleep(0.001 * os.path.exists({str(tmp_path / "slow")!r}))
        print(f"info score cp {{len(board.legal_moves)}}\\nbestmove {{cshogi.move_to_usi(min(board.legal_moves))}}")
    print({{"usi": "usiok", "isready": "readyok"}}.get(command, ""), flush=True)
""")  # fmt: skip
    source = saved(tmp_path / "many.hcpe", sources["hcpe"].read_bytes() * 40)
    arguments = label(source, name, "--teacher", f'"{sys.executable}" "{script}"', "--playouts", 1, "--threads", 1)
    slow, out = saved(tmp_path / "slow", ""), tmp_path / name
    process = subprocess.Popen([tokin.path, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while not (out.exists() and out.stat().st_size > 0):
        assert process.poll() is None
        time.sleep(0.01)
    process.send_signal(ending)
    assert process.wait() != 0
    slow.unlink()
    before = out.read_bytes()
    assert tokin.json(*arguments)["positions"] == 40 * len(SFENS)
    assert out.read_bytes().startswith(before) and out.read_bytes() != before
    tokin.json("convert", out, "--out", tmp_path / "plain.hcpe")
    new = entries(tmp_path / "plain.hcpe")
    assert (new["hcp"] == entries(source)["hcp"]).all()
    assert new["eval"].tolist() == [len(cshogi.Board(sfen).legal_moves) for sfen in SFENS] * 40


def test_a_teachers_move_is_the_candidate(tokin, label, sources, tmp_path):
    log = tmp_path / "log"
    teacher = ["--teacher", f'{MOCK} greed=1 "log={log}"', "--threads", 2]
    assert "give the teacher a limit" in tokin.error(*label(sources["csa"], "out.hcpe3", *teacher))
    tokin.json(*label(sources["csa"], "out.hcpe3", *teacher, "--playouts", 77))
    assert log.read_text().count("go nodes 77") == len(SFENS)
    moves = [move for _, _, moves in read_games(tmp_path / "out.hcpe3") for move in moves]
    assert [move for move, _, _ in moves] == [cshogi.move16(move) for game in GAMES for move in game.moves]
    for (_, score, visits), board in zip(moves, map(cshogi.Board, SFENS), strict=True):
        own, other = (sum(board.pieces_in_hand[color]) for color in (board.turn, 1 - board.turn))
        assert (score, list(visits.values())) == (100 * (own - other), [1])
    crashing = ["--teacher", f"{MOCK} fault=crash", "--playouts", 1]
    assert "out of memory" in tokin.error(*label(sources["csa"], "none.hcpe", *crashing))


def test_a_job_goes_on_only_with_the_same_games_and_settings(tokin, label, sources, tiny_model, tmp_path):
    tokin.json(*label(saved(tmp_path / "first.hcpe3", GAMES[0].hcpe3()), "out.hcpe3"))
    before = (tmp_path / "out.hcpe3").read_bytes()
    assert "other games" in tokin.error(*label(saved(tmp_path / "other.hcpe3", GAMES[1].hcpe3()), "out.hcpe3"))
    assert "started with --playouts" in tokin.error(*label(sources["hcpe3"], "out.hcpe3", "--playouts", 2))
    assert "started with" in tokin.error(
        "selfplay", "--games", 1, "--model", tiny_model, "--out", tmp_path / "out.hcpe3"
    )
    assert "also an input" in tokin.error(*label(sources["hcpe3"], "in.hcpe3"))
    assert "no job to continue" in tokin.error(*label(sources["hcpe3"], "in.psv"))
    assert "does not end in .hcpe" in tokin.error(*label(sources["hcpe3"], "out.csa"))
    assert (tmp_path / "out.hcpe3").read_bytes() == before
    assert tokin.json(*label(sources["hcpe3"], "out.hcpe3"))["games"] == len(read_games(tmp_path / "out.hcpe3")) == 4
