import json
import math
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import cshogi
import numpy as np
import pytest
from hcpe3_games import read_games


@pytest.fixture
def job(tiny_model, tmp_path):
    def arguments(*flags, out="games.hcpe3"):
        defaults = {"--playouts": 6, "--max-moves": 24, "--cpu-threads": 1, "--batch-size": 4}
        extra = [word for flag in defaults.items() if flag[0] not in flags for word in flag]
        words = ["selfplay", "--backend", "cpu", "--model", tiny_model, "--out", tmp_path / out, *flags, *extra]
        return list(map(str, words))

    return arguments


def test_games_are_legal_and_counted(tokin, job, tmp_path):
    result = tokin.json(*job("--games", 5, "--playouts", 20, "--max-moves", 8))
    games = read_games(tmp_path / "games.hcpe3")
    assert (result["games"], result["positions"]) == (5, 5 * 8)
    # A game's last move may be proven a draw before its playouts are spent.
    totals = [sum(visits.values()) for _, _, moves in games for _, _, visits in moves[:-1]]
    assert set(totals) == {20, 30}
    assert 0 <= result["extended_moves"] - totals.count(30) <= 5
    assert all(flags == 16 and len(moves) == 8 for flags, _, moves in games)
    assert len({board.sfen() for _, board, _ in games}) == 5


def test_won_games_end_with_the_right_result(tokin, job, tmp_path):
    (tmp_path / "won.sfen").write_text("sfen 9/8k/9/7P1/9/9/9/9/K8 b 2G 1\n")
    tokin.json(*job("--games", 1, "--openings", tmp_path / "won.sfen"))
    [(result, _, moves)] = read_games(tmp_path / "games.hcpe3")
    assert result == 1
    assert [score for _, score, _ in moves] == [30000]


def test_false_resignations_are_measured(tokin, job):
    result = tokin.json(*job("--games", 20, "--resign-threshold", 500, "--play-out-share", 50))
    assert result["resignations"] > 0
    assert result["false_resignations"] == result["checked_resignations"] > 0


@pytest.fixture
def handicap(tmp_path):
    (tmp_path / "six.sfen").write_text("sfen 2sgkgs2/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1\n")
    return ["--openings", tmp_path / "six.sfen", "--resign-threshold", 500, "--play-out-share", 0]


def test_handicap_games_are_played_out(tokin, job, handicap, tmp_path):
    result = tokin.json(*job("--games", 8, *handicap))
    assert result["resignations"] == result["checked_resignations"] == 0
    assert [board.move_number for _, board, _ in read_games(tmp_path / "games.hcpe3")] == [25] * 8
    assert tokin.json(*job("--games", 8, *handicap, "--restart-share", 90, out="restarts.hcpe3"))["resignations"] == 0
    assert tokin.json(*job("--games", 8, *handicap, "--resign-handicaps", out="short.hcpe3"))["resignations"] == 8


def test_a_job_from_before_that_rule_goes_on_resigning_handicaps(tokin, job, handicap, tmp_path):
    tokin.json(*job("--games", 2, *handicap, "--resign-handicaps"))
    note = json.loads((tmp_path / "games.hcpe3.job").read_text())
    del note["conditions"]["--resign-handicaps"]
    (tmp_path / "games.hcpe3.job").write_text(json.dumps(note))
    assert "--resign-handicaps 'true'" in tokin.error(*job("--games", 4, *handicap, "--resign-handicaps", "false"))
    assert tokin.json(*job("--games", 4, *handicap))["resignations"] == 4


def test_gumbel_targets_cover_more_than_the_moves_searched(tokin, job, tmp_path):
    assert tokin.json(*job("--games", 2, "--gumbel"))["extended_moves"] == 0
    targets = [visits for _, _, moves in read_games(tmp_path / "games.hcpe3") for _, _, visits in moves]
    assert all(abs(sum(visits.values()) - 2000) < 50 for visits in targets)
    assert max(map(len, targets)) > 6


def test_improved_targets_change_no_move_and_carry_no_noise(tokin, job, tmp_path):
    def moves_of(name, *flags):
        tokin.json(*job("--games", 1, "--root-noise", 90, *flags, out=name))
        return next(iter(read_games(tmp_path / name)))[2]

    powers = ["--policy-power", 100, "--odds-power", 0, "--visits-power", 0]
    improved = moves_of("improved.hcpe3", "--improved-policy", *powers)
    assert [move[:2] for move in improved] == [move[:2] for move in moves_of("visits.hcpe3")]
    # With so little trust in values the target is the network's policy, whatever the search tried.
    gumbel = moves_of("gumbel.hcpe3", "--gumbel", "--value-scale", 1)
    assert improved[0][2] == pytest.approx(gumbel[0][2], rel=0.1, abs=1)


@pytest.mark.parametrize("varied_plies", [0, 100])
def test_without_playouts_the_labels_are_the_networks_own(tokin, job, tiny_model, tmp_path, varied_plies):
    tokin.json(*job("--games", 1, "--playouts", 0, "--temperature-plies", varied_plies, "--resign-threshold", 0))
    board, were_likeliest = cshogi.Board(), []
    for move, score, visits in read_games(tmp_path / "games.hcpe3")[0][2][:12]:
        own = tokin.json("eval", "--model", tiny_model, "--backend", "cpu", "--sfen", board.sfen())
        assert 1 / (1 + math.exp(-score / 756.0865)) == pytest.approx(own["value"], abs=0.001)
        weights = {cshogi.move16(board.move_from_usi(usi)): math.exp(logit) for usi, logit in own["logits"].items()}
        expected = [2000 * weight / sum(weights.values()) for weight in weights.values()]
        assert [visits.get(each, 0) for each in weights] == pytest.approx(expected, rel=0.07, abs=1)
        were_likeliest.append(visits[move] == max(visits.values()))
        board.push_move16(move)
    assert all(were_likeliest) == (varied_plies == 0)


def test_no_playouts_suit_neither_gumbel_nor_a_teacher(tokin, job):
    for flags in (["--gumbel"], ["--teacher", tokin.path]):
        assert f"--playouts 0 does not work with {flags[0]}" in tokin.error(*job("--games", 1, "--playouts", 0, *flags))


def test_a_reused_tree_adds_the_visits_of_the_move_played(tokin, job, tmp_path):
    flags = ["--games", 6, "--playouts", 60, "--max-moves", 12, "--temperature-plies", 0, "--reuse-tree"]
    tokin.json(*job(*flags, "--search-extension", "false"))
    for _, _, moves in read_games(tmp_path / "games.hcpe3"):
        inherited = 0
        # Near the move limit, draws end some playouts.
        for move, _, visits in moves[:6]:
            assert sum(visits.values()) == 60 + inherited
            # One visit evaluated the position itself.
            inherited = visits[move] - 1


def test_fast_moves_are_not_recorded(tokin, job, tmp_path):
    result = tokin.json(*job("--positions", 40, "--full-share", 25, "--fast-playouts", 2))
    recorded = [bool(visits) for _, _, moves in read_games(tmp_path / "games.hcpe3") for _, _, visits in moves]
    assert sum(recorded) == result["positions"] >= 40
    assert 0.15 < np.mean(recorded) < 0.35


def test_a_seed_repeats_and_shards_differ(tokin, job, tmp_path):
    def output(name, *flags):
        games = tokin.json(*job("--games", 5, "--threads", 1, *flags, out=name))["games"]
        return games, (tmp_path / name).read_bytes()

    assert output("a.hcpe3.zst") == output("b.hcpe3.zst") != output("c.hcpe3.zst", "--seed", 2)
    assert [output(f"{index}.hcpe3", "--shard", f"{index}/2")[0] for index in (1, 2)] == [2, 3]
    ends = [board.sfen() for index in (1, 2) for _, board, _ in read_games(tmp_path / f"{index}.hcpe3")]
    assert len(set(ends)) == 5


@pytest.mark.parametrize("name", ["games.hcpe3", "games.hcpe3.zst"])
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_job_continues(tokin, job, tmp_path, name, ending):
    path = tmp_path / name
    process = subprocess.Popen([tokin.path, *job("--games", 10**6, out=name)], stderr=subprocess.DEVNULL)
    while not (path.exists() and path.stat().st_size > 2000):
        assert process.poll() is None
        time.sleep(0.01)
    assert "another job is writing" in tokin.error(*job("--games", 1, out=name))
    process.send_signal(ending)
    assert process.wait() != 0
    before = path.read_bytes()
    wanted = tokin.json("convert", path, "--out", tmp_path / "plain.hcpe3")["games"] + 5

    assert tokin.json(*job("--games", wanted, out=name))["games"] == wanted
    assert path.read_bytes().startswith(before)
    assert tokin.json("convert", path, "--out", tmp_path / "plain.hcpe3")["skipped"] == 0
    assert len({board.sfen() for _, board, _ in read_games(tmp_path / "plain.hcpe3")}) == wanted


def test_a_torn_append_is_made_again(tokin, job, tmp_path):
    path = tmp_path / "games.hcpe3"
    tokin.json(*job("--games", 3))
    path.write_bytes(path.read_bytes()[:-10])
    assert tokin.json(*job("--games", 3))["games"] == len(read_games(path)) == 3


def test_a_full_disk_leaves_whole_games(tokin, job, tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))

    assert "games are whole" in tokin.error(*job("--games", 12), preexec_fn=limit_file_size)
    assert 0 < len(read_games(tmp_path / "games.hcpe3")) < 12
    assert tokin.json(*job("--games", 12))["games"] == len(read_games(tmp_path / "games.hcpe3")) == 12


def test_other_data_is_never_touched(tokin, job, tiny_model, tmp_path):
    path = tmp_path / "games.hcpe3"
    tokin.json(*job("--games", 1))
    assert "started with --playouts '6', not '7'" in tokin.error(*job("--games", 2, "--playouts", 7))
    assert "started with --c-init" in tokin.error(*job("--games", 2, "--c-init", 500))
    other_network = tmp_path / tiny_model.name
    other_network.write_bytes(tiny_model.read_bytes() + b"\x32\x01x")
    arguments = [str(other_network) if word == str(tiny_model) else word for word in job("--games", 2)]
    assert "started with --model" in tokin.error(*arguments)
    path.write_bytes(data := path.read_bytes() * 2)
    assert "something else has changed it" in tokin.error(*job("--games", 2))
    Path(f"{path}.job").unlink()
    assert "no job to continue" in tokin.error(*job("--games", 2))
    assert path.read_bytes() == data


def test_a_time_limit_ends_the_job(tokin, job, tmp_path):
    # Without noise the games repeat, and the cache answers every leaf.
    flags = ["--root-noise", 0, "--temperature-plies", 0, "--max-moves", 2]
    assert tokin.json(*job("--seconds", 1, *flags))["games"] == len(read_games(tmp_path / "games.hcpe3"))
    assert "no game was finished" in tokin.error(*job("--seconds", 1, "--playouts", 10**8, out="slow.hcpe3"))


def test_a_teacher_plays_instead(tokin, job, tiny_model, tmp_path):
    options = ["--teacher-option", f"DNN_Model={tiny_model}", "--teacher-option", "DNN_Backend=cpu"]
    result = tokin.json(*job("--games", 3, "--teacher", tokin.path, "--threads", 2, "--max-moves", 7, *options))
    games = read_games(tmp_path / "games.hcpe3")
    assert result["positions"] == sum(len(moves) for _, _, moves in games) == 3 * 3
    assert all(visits == {move: 1} for _, _, moves in games for move, _, visits in moves)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("combo default standard_book.db var no_book var standard_book.db", ["no_book"]), ("string default book.bin", [])],
)
def test_a_teacher_that_offers_no_book_is_given_that(tokin, job, tmp_path, kind, expected):
    mock, log = Path(__file__).parents[1] / "match" / "mock_engine.py", tmp_path / "log"
    teacher = f'"{sys.executable}" "{mock}" greed=0 "log={log}" "option=option name BookFile type {kind}"'
    tokin.json(*job("--games", 1, "--teacher", teacher, "--threads", 1))
    assert [line.split()[-1] for line in log.read_text().splitlines() if "BookFile" in line] == expected


def test_a_job_keeps_the_set_up_that_its_teacher_began_with(tokin, job, tmp_path):
    mock, log = Path(__file__).parents[1] / "match" / "mock_engine.py", tmp_path / "log"
    option = "option=option name NetworkDelay type spin default 120 min 0 max 999"
    teacher = f'"{sys.executable}" "{mock}" greed=0 "log={log}" "{option}"'

    def options_sent(games):
        log.write_text("")
        tokin.json(*job("--games", games, "--teacher", teacher, "--teacher-byoyomi", 1000, "--threads", 1))
        return {line.split()[2] for line in log.read_text().splitlines() if line.startswith("setoption")}

    assert options_sent(1) == options_sent(2) == {"Threads", "OwnBook", "NetworkDelay"}
    path = tmp_path / "games.hcpe3.job"
    note = json.loads(path.read_text())
    del note["conditions"]["the teacher's set-up"]
    path.write_text(json.dumps(note))
    assert options_sent(3) == options_sent(4) == {"Threads", "OwnBook"}


def test_a_useless_teacher_is_an_error(tokin, job, tmp_path):
    script = tmp_path / "teacher.py"
    answers = json.dumps({"usi": "usiok", "isready": "readyok", "go": "bestmove resign"})
    script.write_text(f"while True: print({answers}.get(input().split()[0], ''), flush=True)")
    assert "resigns at once" in tokin.error(*job("--games", 1, "--teacher", f'"{sys.executable}" "{script}"'))
    broken = ["--teacher", tokin.path, "--teacher-option", "DNN_Model=missing.onnx"]
    assert "missing.onnx" in tokin.error(*job("--games", 1, *broken))
    refused = ["--teacher", tokin.path, "--teacher-option", "C_init=many"]
    assert "C_init must be" in tokin.error(*job("--games", 1, *refused))


def test_a_teacher_does_not_restart(tokin, job):
    assert "--restart-share does not" in tokin.error(*job("--games", 1, "--teacher", tokin.path, "--restart-share", 50))


def test_a_setting_that_is_newer_than_the_job_must_be_as_the_job_ran(tokin, job, tmp_path):
    tokin.json(*job("--games", 1))
    path = tmp_path / "games.hcpe3.job"
    note = json.loads(path.read_text())
    flags = ("--restart-share", "--value-correction", "--value-sharpness")
    for flag in flags:
        del note["conditions"][flag]
    path.write_text(json.dumps(note))
    for flag in flags:
        assert f"started with {flag} '0', not '50'" in tokin.error(*job("--games", 2, flag, 50))
    assert tokin.json(*job("--games", 2))["games"] == 2


def test_a_job_keeps_its_search_constants_when_their_defaults_change(tokin, job, tmp_path):
    def continued(name, first, then):
        tokin.json(*job("--games", 1, "--threads", 1, *first, out=name))
        tokin.json(*job("--games", 3, "--threads", 1, *then, out=name))
        return (tmp_path / name).read_bytes()

    former = ["--c-init-root", 900, "--softmax-temperature", 20]
    assert continued("a.hcpe3", former, []) == continued("b.hcpe3", former, former) != continued("c.hcpe3", [], [])


def test_a_job_that_stored_a_shift_jis_name_with_question_marks_continues(tokin, job, tmp_path):
    name = "my定跡ア.sfen".encode("cp932")
    flags = {}
    for each in (name, b"other.sfen"):
        flags[each] = ["--openings", tmp_path / os.fsdecode(each)]
        flags[each][1].write_text("startpos moves 7g7f\n")
    tokin.json(*job("--games", 1, *flags[name]))
    note = json.loads((path := tmp_path / "games.hcpe3.job").read_text())
    note["conditions"]["--openings"] = "my?????A.sfen"
    path.write_text(json.dumps(note))
    assert "started with --openings" in tokin.error(*job("--games", 2, *flags[b"other.sfen"]))
    assert tokin.json(*job("--games", 2, *flags[name]))["games"] == 2


def test_a_job_keeps_its_network_when_another_becomes_the_default(tokin, tiny_model, tmp_path):
    models = tmp_path / "models"
    models.mkdir()
    shutil.copy(tiny_model, models / "default.onnx")
    command = [shutil.copy(tokin.path, tmp_path), "selfplay", "--backend=cpu", "--playouts=2", "--max-moves=6"]

    def run(games):
        arguments = [*command, f"--games={games}", "--out", tmp_path / "a.hcpe3"]
        return subprocess.run(arguments, capture_output=True, text=True, check=False)

    assert run(1).returncode == 0
    (models / "default.onnx").write_bytes(b"another network")
    assert "give that network" in run(2).stderr
    shutil.copy(tiny_model, models / "former.onnx")
    assert "has 2 games" in run(2).stdout


def test_a_job_does_not_go_on_with_another_teacher(tokin, job, tiny_model, tmp_path):
    network = tmp_path / "teacher.onnx"
    network.write_bytes(tiny_model.read_bytes())
    flags = ["--teacher", tokin.path, "--teacher-option", f"DNN_Model={network}", "--threads", 1, "--max-moves", 6]
    tokin.json(*job("--games", 1, *flags))
    assert tokin.json(*job("--games", 2, *flags))["games"] == 2
    network.write_bytes(tiny_model.read_bytes() + b"\x32\x01x")
    assert "started with the teacher's DNN_Model" in tokin.error(*job("--games", 3, *flags))
