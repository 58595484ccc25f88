"""tokin-train loop with the real engine and a tiny network."""

import html
import itertools
import json
import math
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import onnx
import pytest
from onnx_models import random_model
from slurm_cluster import can_run_slurm, slurm_cluster
from training_games import write_games

pytest.importorskip("torch", reason="needs PyTorch")

import torch
from tokin_train.checkpoint import Checkpoint
from tokin_train.dataset import load_dataset
from tokin_train.first_network import random_network
from tokin_train.learner import Learner
from tokin_train.loop.clock import Clock
from tokin_train.loop.history import add_row
from tokin_train.loop.programs import run_for_json
from tokin_train.loop.report import report_page
from tokin_train.loop.slurm import default_resources
from tokin_train.optimizer import Optimizer
from tokin_train.window import Window


@pytest.fixture
def run(tmp_path):
    return tmp_path / "a run's <b>"


@pytest.fixture
def loop(common_flags, tmp_path):
    return [*common_flags, "--from", tmp_path / "first.onnx"]


@pytest.fixture
def new_loop(common_flags):
    return [*common_flags, "--layout", "attention", "--blocks", 1, "--channels", 32]


@pytest.fixture
def common_flags(tokin, tmp_path, run):
    onnx.save(random_model(blocks=1, channels=8), tmp_path / "first.onnx")
    (tmp_path / "opening.sfen").write_text("startpos moves 7g7f\n")
    flags = ["loop", "--out", run, "--tokin", tokin.path, "--backend", "cpu"]
    flags += ["--positions", 100, "--playouts", 4, "--gumbel", "--batch-size", 32, "--hold-out", 0]
    flags += ["--selfplay-flags=--max-moves 30 --resign-threshold 0 --cpu-threads 1 --threads 1 --cache 1"]
    match = f"--max-moves 20 --cpu-threads 1 --cache 1 --openings '{tmp_path}/opening.sfen'"
    return [*flags, "--match-games", 2, "--match-playouts", 2, f"--match-flags={match}"]


def result_of(run, number, stage):
    return json.loads((run / f"{number:04}" / f"{stage}.json").read_text())


def optimizer_steps(path):
    return Checkpoint.load(path).optimizer["steps"].item()


def test_a_killed_loop_resumes_and_a_finished_one_extends(trainer, tokin, loop, run, other_games):
    loop += ["--test", other_games, "--data", other_games, "--window", 1000]
    trainer.stop([*loop, "--iterations", 2], (run / "0001/selfplay.json").exists, signal.SIGKILL)
    (games,) = (run / "0001/selfplay").glob("*.zst")
    written = games.stat().st_mtime_ns
    first, second, third = trainer.json(*loop, "--iterations", 2)["iterations"]
    assert games.stat().st_mtime_ns == written and len(load_dataset([games])) == second["positions"] >= 100

    assert result_of(run, 2, "network")["positions"] == 600 + second["positions"] + third["positions"]
    assert third["samples"] == 32 * math.ceil(4 * third["positions"] / 32)
    assert third["wins"] + third["draws"] + third["losses"] == 2
    assert third["elo"] == result_of(run, 1, "match")["elo"] + result_of(run, 2, "match")["elo"] and first["elo"] == 0
    assert result_of(run, 2, "match")["models"] == [str(run / f"000{n}/network/model.onnx") for n in (2, 1)]
    agreed = tokin.json("agree", other_games, "--model", run / "latest.onnx", "--backend", "cpu")
    assert third["value_mse"] == pytest.approx(agreed["value_mse"]) != first["value_mse"]
    assert [path.parent.parent.name for path in run.glob("*/network/checkpoint.pt")] == ["0002"]

    longer = trainer.json(*loop, "--iterations", 3, "--window", 150, "--match-games", 0)["iterations"]
    assert longer[:3] == [first, second, third] and "elo" not in longer[3]
    assert result_of(run, 3, "network")["positions"] == 150
    assert (run / "latest.onnx").read_bytes() == (run / "0003/network/model.onnx").read_bytes()
    page = (run / "report.html").read_text()
    assert html.escape(run.name) in page and run.name not in page
    assert "+{wins} ={draws} -{losses}".format(**third) in page
    assert "started from another network" in trainer.error(*loop, "--from", run / "latest.onnx")


def test_the_default_networks_flags_run(trainer, tokin, tiny_model, run):
    recipe = Path(__file__).parents[2] / "models" / "default.flags"
    flags = ["--out", run, "--tokin", tokin.path, "--backend", "cpu", "--from", tiny_model, "--iterations", 1]
    flags += ["--positions", 100, "--playouts", 4, "--batch-size", 32, "--window", 100, "--hold-out", 0]
    trainer.run("loop", f"@{recipe}", *flags, "--match-every", 1, "--match-games", 2, "--match-playouts", 2)
    job = json.loads((run / "0001/selfplay/1-of-1.hcpe3.zst.job").read_text())
    assert job["conditions"]["--variance-scaling"] == "true"
    assert result_of(run, 1, "match")["games"] == 2


def test_several_gpus_train_through_torchrun(trainer, loop, run):
    loop += ["--match-games", 0]
    trainer.run(*loop, "--iterations", 1)
    trainer.run(*loop, "--iterations", 2, "--gpus", 2)
    assert result_of(run, 2, "network")["hardware"] == "2 x CPU"
    assert optimizer_steps(run / "latest.pt") == sum(result_of(run, n, "network")["steps"] for n in (1, 2))


@pytest.fixture
def rates(monkeypatch):
    """That of each training step in this process."""
    seen, step = [], Learner.step
    monkeypatch.setattr(Learner, "step", lambda learner, rate: (seen.append(rate), step(learner, rate)))
    return seen


def test_the_rate_rises_once_holds_across_calls_and_falls_when_asked(trainer, loop, run, rates):
    loop += ["--match-games", 0, "--rate", 0.01, "--window", 100]
    trainer.run(*loop, "--iterations", 2)
    trainer.run(*loop, "--iterations", 3)
    rise = result_of(run, 1, "network")["steps"] // 2
    assert rates[:rise] == sorted(set(rates[:rise])) and rates[0] < 0.002 and set(rates[rise + 1 :]) == {0.01}
    assert optimizer_steps(run / "0003/network/checkpoint.pt") == len(rates)

    rates.clear()
    for _ in range(2):
        result = trainer.json(*loop, "--fall", 3)
        assert result["finished"] and len(result["iterations"]) == 7
    assert rates == sorted(set(rates), reverse=True) and rates[0] > 0.009 and rates[-1] < 0.0005
    assert rates[result_of(run, 4, "network")["steps"]] == pytest.approx(0.0065, abs=0.0002)

    rates.clear()
    trainer.run(*loop, "--iterations", 9, "--fall", 1)
    last = result_of(run, 9, "network")["steps"]
    assert rates[0] < 0.002 and rates[-last - 1] == 0.01 > rates[-last] and rates[-1] < 0.001


def test_a_kill_in_mid_training_changes_no_bit(trainer, loop, run, tmp_path, monkeypatch):
    loop += ["--match-games", 0, "--iterations", 3, "--fall", 2, "--window", 250, "--reuse", 10]
    loop += ["--selfplay-flags=--max-moves 30 --cpu-threads 1 --threads 1 --cache 1 --batch-size 1"]
    trainer.stop([*loop, "--checkpoint-seconds", 0], (run / "0002/network/checkpoint.pt").exists, signal.SIGKILL)
    trainer.run(*loop)
    assert "Resuming at step" in trainer.log

    read, learners = [], set()
    monkeypatch.setattr("tokin_train.window.load_dataset", lambda paths: read.extend(paths) or load_dataset(paths))
    monkeypatch.setattr(Learner, "take_losses", lambda learner: learners.add(learner) or {})
    trainer.run(*loop, "--out", tmp_path / "whole")
    assert (run / "latest.onnx").read_bytes() == (tmp_path / "whole/latest.onnx").read_bytes()
    assert len(read) == 3 and len(learners) == 1, "each file is read once, and the learner is kept"


def test_a_run_goes_on_from_its_latest_checkpoint_alone(trainer, new_loop, run, tmp_path, rates):
    loop = [*new_loop, "--match-games", 0, "--rate", 0.01, "--window", 400, "--aux-policy-weight", 0.1]
    trainer.run(*loop, "--iterations", 2, "--fall", 1, "--final-rate", 0.5)
    whole, carried = (Checkpoint.load(run / name) for name in ("0002/network/checkpoint.pt", "latest.pt"))
    optimizer = Optimizer(carried.averaged_network(), 0, 0, torch.float32)
    carried.restore(optimizer)
    for name in ("weights", "average", "variance", "steps"):
        torch.testing.assert_close(optimizer.state()[name], whole.optimizer[name], rtol=0.01, atol=1e-3)

    (tmp_path / "second").mkdir()
    shutil.copy(run / "latest.pt", tmp_path / "second")
    loop += ["--out", tmp_path / "second"]
    rates.clear()
    assert len(trainer.json(*loop, "--fall", 1)["iterations"]) == 1, "its fall is over"
    rows = trainer.json(*loop, "--iterations", 4)["iterations"][1:]
    assert set(rates) == {0.01}
    assert optimizer_steps(tmp_path / "second/latest.pt") == whole.optimizer["steps"] + len(rates)
    held = itertools.accumulate(row["positions"] for row in rows)
    reuses = [4 * min(1, positions / 400) for positions in held]
    assert [row["samples"] / row["positions"] for row in rows] == pytest.approx(reuses, abs=0.32)


def test_a_run_goes_on_in_its_folder_without_its_games_and_checkpoints(trainer, new_loop, run, rates):
    loop = [*new_loop, "--match-games", 0, "--rate", 0.01, "--window", 200]
    trainer.run(*loop, "--iterations", 2)
    for path in [*run.glob("*/selfplay/*.zst"), *run.glob("**/*.pt")]:
        path.unlink()
    rates.clear()
    last = trainer.json(*loop, "--iterations", 3)["iterations"][3]
    assert result_of(run, 3, "network")["positions"] == last["positions"] and rates[-1] == 0.01 > rates[0]
    assert last["samples"] < 3 * last["positions"]


def test_the_default_attention_network_is_carried_in_16_mib(tmp_path):
    network = random_network({"layout": "attention"})
    network.set_aux_policy(True)
    optimizer = Optimizer(network, 0, 0, torch.float32)
    checkpoint = Checkpoint(network.layout, {}, 0, 0.0, optimizer.state(), optimizer.averaged_network.state_dict())
    checkpoint.compacted().save(tmp_path / "latest.pt")
    assert (tmp_path / "latest.pt").stat().st_size < 16 * 2**20


def test_a_teacher_plays_until_it_is_beaten(trainer, new_loop, run, tmp_path, monkeypatch):
    teacher, wins = tmp_path / "first.onnx", iter([0, 2, 0, 2, 0])
    played = []

    def with_a_known_winner(command, timeout):
        result = run_for_json(command, timeout)
        played.append(result["models"])
        return result | {"wins": (won := next(wins)), "draws": 0, "losses": 2 - won, "elo": 100 * won - 100}

    monkeypatch.setattr("tokin_train.loop.stages.run_for_json", with_a_known_winner)
    loop = [*new_loop, "--teacher", teacher, "--match-every", 2]
    trainer.run(*loop, "--iterations", 4)
    rows = trainer.json(*loop, "--iterations", 6)["iterations"]
    assert [row["played_by_teacher"] for row in rows[1:]] == [True] * 4 + [False] * 2
    assert [row.get("elo") for row in rows] == [None, None, -100, None, 100, None, -100]
    assert played == [[str(run / f"000{n}/network/model.onnx"), str(teacher)] for n in (2, 4, 6)]
    players = [json.loads(job.read_text())["conditions"]["--model"] for job in sorted(run.glob("*/selfplay/*.job"))]
    assert len(set(players[:4])) == 1 and len(set(players)) == 3
    assert "attention" in result_of(run, 6, "network")["network"]
    assert "is a 1x32 attention" in trainer.error(*loop, "--blocks", 2)

    # In a new folder, a first match finds that out again.
    again = trainer.json(*loop, "--out", tmp_path / "again", "--from", run / "latest.onnx", "--iterations", 1)
    assert not again["iterations"][1]["played_by_teacher"]


def test_a_time_limit_shortens_the_last_iteration(trainer, loop, run, rates, monkeypatch):
    def seconds():
        """A clock on which self-play and training each take a second a position."""
        results = [json.loads(path.read_text()) for path in run.glob("*/selfplay/*.json")]
        return 1e9 + sum(result["positions"] for result in results) + 32 * len(rates)

    monkeypatch.setattr("tokin_train.loop.clock.time", SimpleNamespace(time=seconds))
    monkeypatch.setattr("tokin_train.trainer.time", SimpleNamespace(time=seconds, monotonic=time.monotonic))
    monkeypatch.setattr("tokin_train.loop.runner.time", SimpleNamespace(monotonic=seconds))
    loop += ["--match-games", 0, "--positions", 300, "--window", 300, "--reuse", 1, "--playouts", 2]
    result = trainer.json(*loop, "--seconds", 1000)
    full, short = (row["positions"] for row in result["iterations"][1:])
    assert not result["finished"] and full >= 300 > short > 100 and 900 < seconds() - 1e9 <= 1000
    assert Path(result["model"]).read_bytes() == (run / "0002/network/model.onnx").read_bytes()

    # Training that would overrun stops at the limit, and is kept.
    began = seconds()
    rows = trainer.json(*loop, "--seconds", 500, "--reuse", 100)["iterations"]
    assert len(rows) == 4 and seconds() - began == pytest.approx(500, abs=32)
    assert optimizer_steps(run / "latest.pt") == len(rates)

    # But a fall is not over until the rate is down.
    rates.clear()
    loop += ["--reuse", 10, "--fall", 1]
    assert not trainer.json(*loop, "--seconds", 1000)["finished"] and rates[-1] > rates[0] / 2
    assert trainer.json(*loop)["finished"]
    assert rates == sorted(set(rates), reverse=True) and rates[-1] < rates[0] / 50


def test_a_last_iteration_too_short_for_a_game_is_no_error(trainer, loop, monkeypatch):
    loop += ["--playouts", 10**8, "--no-gumbel", "--iterations", 1]
    monkeypatch.setattr(Clock, "selfplay_limits", lambda clock, measurements: (20, 1))
    assert not trainer.json(*loop)["finished"]
    monkeypatch.setattr(Clock, "selfplay_limits", lambda clock, measurements: (math.inf, 1))
    assert "no game was finished" in trainer.error(*loop)


def test_a_match_that_overruns_is_left_to_the_next_call(trainer, loop, run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Clock, "timeout", lambda clock: 0)
        result = trainer.json(*loop, "--iterations", 1)
    assert not result["finished"] and "time ran out in the match" in trainer.log
    assert (run / "latest.onnx").read_bytes() == (run / "0001/network/model.onnx").read_bytes()
    assert "wins" in trainer.json(*loop, "--iterations", 1)["iterations"][1]


def test_a_moved_window_equals_one_that_is_read_anew(tmp_path):
    files = [write_games(tmp_path / f"{n}.hcpe3", range(5 * n, 5 * n + n + 1)) for n in range(5)]
    window = Window()
    for paths in (files[:2], files[:3], files[2:], files[3:], [files[4], files[0]]):
        moved, read = window.move_to(paths), load_dataset(paths)
        assert moved.store.samples.tobytes() == read.store.samples.tobytes() and moved.checksum() == read.checksum()
        assert moved.families.tolist() == read.families.tolist()


def test_a_failed_stage_is_named_and_can_be_corrected(trainer, loop, run):
    loop += ["--iterations", 1, "--match-games", 0]
    log = trainer.error(*loop, "--selfplay-flags=--no-such-flag")
    assert "no-such-flag" in log and "iteration 1, selfplay: 'tokin selfplay' ended with status 1" in log
    assert len(trainer.json(*loop)["iterations"]) == 2
    (run / "0001/summary.json").write_text("{}")
    assert "summary.json is damaged" in trainer.error(*loop)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--test", "missing.hcpe"], "missing.hcpe"),
        (["--tokin", "missing"], "no program missing"),
        (["--teacher", "missing.onnx"], "missing.onnx"),
        (["--slurm", 2, "--seconds", 600], "does not work with --slurm"),
        (["--gpus", 3], "cannot be shared evenly"),
        (["--match-flags=--openings 'a"], "quote is not closed"),
        (["--slurm-option", "partition"], "is not NAME=VALUE"),
    ],
)
def test_bad_flags_are_refused_before_any_work(trainer, loop, run, flags, message):
    assert message in trainer.error(*loop, *flags)
    assert not run.exists()


@pytest.mark.skipif(not can_run_slurm(), reason="needs Slurm's daemons, root, and a host name that means 127.0.0.1")
def test_self_play_on_slurm(trainer, loop, run, tmp_path_factory, monkeypatch):
    pytest.importorskip("submitit", reason="needs submitit")
    loop += ["--iterations", 1, "--match-games", 0, "--slurm", 2]
    with slurm_cluster(tmp_path_factory.mktemp("slurm")) as configuration:
        monkeypatch.setenv("SLURM_CONF", configuration)
        assert "nvalid partition" in trainer.error(*loop, "--slurm-option", "partition=missing")
        trainer.stop(loop, lambda: any(run.glob("0001/selfplay/slurm/*_log.out")), signal.SIGKILL)
        result = trainer.json(*loop)
        assert "Submitted" not in trainer.log, "the killed loop's jobs are taken over"
    assert len(list(run.glob("0001/selfplay/slurm/*_log.out"))) == 2
    shards = [load_dataset([path]) for path in run.glob("0001/selfplay/*.zst")]
    assert len({shard.checksum() for shard in shards}) == 2
    assert result["iterations"][1]["positions"] == sum(map(len, shards)) == result_of(run, 1, "network")["positions"]


def test_a_slurm_job_takes_one_gpu_and_its_share_of_the_cores():
    nodes = "cpu* 64 (null)\ngpu 64 gpu:h100:4(S:0-1)\nsmall 12+ gpu:1g.5gb:2,gpu:a100:1,shard:8\n"
    assert default_resources(nodes, None) == {}
    assert default_resources(nodes, "gpu") == {"gres": "gpu:1", "cpus_per_task": "16"}
    assert default_resources(nodes, "gpu,small") == {"gres": "gpu:1", "cpus_per_task": "4"}


def rows_of(matches):
    rows = []
    for number, (elo, low, high) in enumerate([(0, 0, 0), *matches]):
        match = {"wins": 1, "draws": 2, "losses": 3, "elo": elo, "elo_low": low, "elo_high": high}
        agreement = {"move_agreement": 0.4 + number**2 / 100, "result_agreement": 0.6, "value_mse": None}
        # An earlier version measured the first iteration.
        agreement |= {"policy_loss": 2 - number / 10} if number else {}
        add_row(rows, {"network": {"network": "1x8 relu"}, "agreement": agreement, "match": match if number else {}})
    return rows


def test_elo_adds_up_with_independent_errors():
    rows = rows_of([(10, -20, 70), (50, 10, 130), (200, 80, None)])
    assert [row.figures["elo"] for row in rows[2:]] == [(60, 10, 160), (260, 130, math.inf)]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_report_in_a_browser(tmp_path):
    page = report_page("<i>$name</i>", rows_of([(10, -20, 70), (-40, None, 0), (200, 80, None)]))
    probe = """<script>document.title = JSON.stringify([...document.querySelectorAll("section")].map(chart =>
        [...chart.querySelectorAll("circle")].map(point => point.getBoundingClientRect().y)))</script>"""
    (tmp_path / "report.html").write_text(page + probe)
    command = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
    command += [f"--user-data-dir={tmp_path}/profile", (tmp_path / "report.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    assert "<b>&lt;i&gt;$name&lt;/i&gt;</b>" in shown and "<b>+170</b>" in shown
    elo, moves, results, errors, losses = json.loads(re.search("<title>(.*)</title>", shown)[1])
    assert [(elo[0] - y) / (elo[0] - elo[3]) for y in elo] == pytest.approx([0, 1 / 17, -3 / 17, 1], abs=0.01)
    assert [(moves[0] - y) / (moves[0] - moves[3]) for y in moves] == pytest.approx([0, 1 / 9, 4 / 9, 1], abs=0.01)
    assert len(results) == 4 and len(set(results)) == 1 and errors == []
    assert len(losses) == 3 and losses[0] < losses[1] < losses[2]
