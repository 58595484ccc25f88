"""tokin-train as a user runs it, on tiny networks."""

import json
import signal
import subprocess
import sys

import pytest

pytest.importorskip("torch", reason="needs PyTorch")

from tokin_train.checkpoint import Checkpoint
from tokin_train.errors import Error
from tokin_train.files import own_folder, write_atomically

TINY = ["--blocks", 1, "--channels", 16, "--batch-size", 32]
ON_CPU = [*TINY, "--backend", "cpu"]
AGREEMENTS = ["move_agreement", "result_agreement", "value_mse"]


def test_a_tiny_network_learns_and_plays(trainer, tokin, games, other_games, tmp_path):
    flags = [games, "--test", other_games, *TINY, "--weight-decay", 0.1]
    before = trainer.json(*flags, "--out", tmp_path / "before", "--steps", 1, "--rate", 0)["held_out"]
    result = trainer.json(*flags, "--out", tmp_path / "after", "--steps", 400, "--rate", 0.01, "--result-share", 0)
    after = result["held_out"]
    assert result["samples"] == 400 * 32 and after["positions"] == 600
    assert before["move_agreement"] < 0.02 and after["move_agreement"] > 0.12
    assert after["policy_loss"] < 4 and after["value_mse"] < before["value_mse"] / 3

    agreed = tokin.json("agree", other_games, "--model", result["model"], "--backend", "cpu")
    tolerance = 1e-4 if result["hardware"] == "CPU" else 2e-2
    assert [after[name] for name in AGREEMENTS] == pytest.approx([agreed[name] for name in AGREEMENTS], abs=tolerance)

    (tmp_path / "opening.sfen").write_text("startpos moves 7g7f\n")
    match = ["match", "--out", tmp_path / "match", "--games", 2, "--nodes", 4, "--max-moves", 60]
    match += ["--openings", tmp_path / "opening.sfen"]
    for side in ("first", "second"):
        options = [f"DNN_Model={result['model']}", "DNN_Backend=cpu", "DNN_CPU_Threads=1", "USI_Hash=16"]
        match += [f"--{side}={tokin.path}", *(f"--{side}-option={option}" for option in options)]
    played = tokin.json(*match)
    assert played["games"] == 2 and not {"abnormal", "illegal_move"} & set(played["endings"])

    for start in ("checkpoint.pt", "model.onnx"):
        out = tmp_path / f"from-{start}"
        again = trainer.json(*flags, "--out", out, "--from", tmp_path / "after" / start, "--steps", 10, "--rate", 1e-4)
        assert again["held_out"]["policy_loss"] == pytest.approx(after["policy_loss"], abs=0.05)


def test_the_aux_policy_is_learned_and_handed_on_but_not_exported(trainer, other_games, tmp_path):
    def run(name, *flags):
        trainer.run(other_games, *TINY, "--steps", 5, "--out", tmp_path / name, *flags)
        return Checkpoint.load(tmp_path / name / "checkpoint.pt").network.get("aux_policy")

    learned = run("first", "--aux-policy-weight", 1)
    assert learned.any()
    start = ["--from", tmp_path / "first/checkpoint.pt", "--rate", 0]
    assert run("kept", *start, "--aux-policy-weight", 1).equal(learned)
    assert run("dropped", *start) is None
    assert (tmp_path / "first/model.onnx").stat().st_size == (tmp_path / "dropped/model.onnx").stat().st_size


def test_a_checkpoint_from_before_a_setting_resumes_at_its_default(trainer, other_games, tmp_path):
    flags = [other_games, *TINY, "--steps", 2, "--out", tmp_path]
    trainer.run(*flags)
    checkpoint = Checkpoint.load(tmp_path / "checkpoint.pt")
    del checkpoint.conditions["aux_policy_weight"]
    checkpoint.save(tmp_path / "checkpoint.pt")
    assert "--aux-policy-weight 0.0, not 1.0" in trainer.error(*flags, "--aux-policy-weight", 1)
    trainer.run(*flags)
    assert "Resuming at step 2" in trainer.log


@pytest.mark.parametrize("aux_policy", [0, 0.2])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["SIGTERM", "SIGKILL"])
def test_a_stopped_run_resumes_to_the_same_bits(trainer, other_games, tmp_path, number, aux_policy):
    flags = [other_games, *TINY, "--steps", 60, "--deterministic", "--aux-policy-weight", aux_policy]
    stopped = [*flags, "--out", tmp_path / "stopped"]
    log = trainer.stop([*stopped, "--checkpoint-seconds", 0], (tmp_path / "stopped/checkpoint.pt").exists, number)
    assert number == signal.SIGKILL or "the same command resumes" in log
    assert 0 < Checkpoint.load(tmp_path / "stopped/checkpoint.pt").steps < 60
    trainer.run(*stopped)
    assert "Resuming at step" in trainer.log
    trainer.run(*flags, "--out", tmp_path / "whole")
    assert (tmp_path / "stopped/model.onnx").read_bytes() == (tmp_path / "whole/model.onnx").read_bytes()


def test_a_time_budget_with_curves_in_mixed_precision(trainer, games, tmp_path):
    events = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator", reason="needs TensorBoard")
    flags = ["--seconds", 0.5, "--report-seconds", 0, "--precision", "BF16", "--window", 3000, "--hold-out", 0.03]
    result = trainer.json(games, *TINY, *flags, "--se", "--activation", "swish", "--out", tmp_path)
    assert result["seconds"] >= 0.5 and result["positions"] + result["held_out"]["positions"] == 3000
    curves = events.EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [point.step for point in curves.Scalars("training/rate")] == list(range(1, result["steps"] + 1))
    assert curves.Scalars("held_out/policy_loss")[-1].value == pytest.approx(result["held_out"]["policy_loss"])


def test_two_processes_share_each_batch(trainer, other_games, tmp_path):
    flags = [other_games, *ON_CPU, "--batch-size", 512, "--steps", 1, "--hold-out", 0]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--standalone"]
    command = [*torchrun, "--local-addr=127.0.0.1", "-m", "tokin_train", *flags, "--out", tmp_path / "two", "--json"]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["hardware"] == "2 x CPU"
    trainer.run(*flags, "--out", tmp_path / "one")
    trainer.run(*flags, "--out", tmp_path / "half", "--batch-size", 256)
    one, two, half = (
        Checkpoint.load(tmp_path / name / "checkpoint.pt").optimizer["momentum"] for name in ("one", "two", "half")
    )
    # Each process has its own batch statistics, so the gradients are only close.
    assert (two - one).norm() < (half - one).norm() / 2


def test_a_settings_file_and_the_export_command(trainer, other_games, tmp_path):
    settings = '\ufeff# tiny\r\n--blocks 1 --channels 8\r\n\r\n--steps=2  # short\r\n--out "{}"\r\n'
    (tmp_path / "flags.txt").write_bytes(settings.format(tmp_path / "a run").encode())
    assert trainer.json(f"@{tmp_path}/flags.txt", other_games, "--batch-size", 4)["network"] == "1x8 relu"
    trainer.run("export", tmp_path / "a run/checkpoint.pt", "--out", tmp_path / "full.onnx")
    trainer.run("export", tmp_path / "full.onnx", "--out", tmp_path / "half.onnx", "--onnx-weights", "fp16")
    assert (tmp_path / "full.onnx").read_bytes() == (tmp_path / "a run/model.onnx").read_bytes()
    assert (tmp_path / "half.onnx").stat().st_size < 0.51 * (tmp_path / "full.onnx").stat().st_size
    assert "also the input" in trainer.error("export", tmp_path / "full.onnx", "--out", tmp_path / "full.onnx")


@pytest.mark.parametrize("command", ["train", "loop"])
def test_without_the_binding_it_says_what_to_build(trainer, tokin, other_games, tmp_path, monkeypatch, command):
    flags = [*{"train": [other_games], "loop": ["loop", "--tokin", tokin.path]}[command], "--out", "run"]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TOKIN_BUILD", "my build")
    error = trainer.error(*flags)
    assert error.startswith("error: there is no my build/tokin_binding.")
    assert error.endswith("cmake --build 'my build' --target tokin_binding")
    monkeypatch.delenv("TOKIN_BUILD")
    assert "install the package with pip, or set TOKIN_BUILD" in trainer.error(*flags)
    assert not (tmp_path / "run").exists()


def test_a_run_is_never_overwritten_by_another(trainer, games, other_games, tmp_path):
    flags = [*TINY, "--steps", 2, "--out", tmp_path]
    result = trainer.json(other_games, *flags)
    checkpoint, model = (tmp_path / "checkpoint.pt").read_bytes(), (tmp_path / "model.onnx").read_bytes()
    assert "--rate 0.002, not 0.01" in trainer.error(other_games, *flags, "--rate", 0.01)
    assert "other data" in trainer.error(games, *flags)
    assert "is a 1x16 relu network" in trainer.error(other_games, *flags, "--blocks", 2)
    assert "another --from" in trainer.error(other_games, *flags, "--from", tmp_path / "model.onnx")
    with own_folder(tmp_path):
        assert "another tokin-train" in trainer.error(other_games, *flags)
    assert trainer.json(other_games, *flags)["seconds"] == result["seconds"]
    assert (tmp_path / "checkpoint.pt").read_bytes() == checkpoint

    middle = len(checkpoint) // 2
    for damaged in (checkpoint[:middle], checkpoint[:middle] + b"damage" + checkpoint[middle + 6 :], b""):
        (tmp_path / "checkpoint.pt").write_bytes(damaged)
        assert "checkpoint.pt is not a whole checkpoint" in trainer.error(other_games, *flags)
    (tmp_path / "checkpoint.pt").unlink()
    assert "no checkpoint to resume" in trainer.error(other_games, *flags)
    assert (tmp_path / "model.onnx").read_bytes() == model


def test_a_failed_write_keeps_the_checkpoint_before_it(trainer, other_games, tmp_path, monkeypatch):
    def sync_until_full(_):
        if (tmp_path / "checkpoint.pt").exists():
            raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", sync_until_full)
    flags = [other_games, *TINY, "--steps", 3, "--checkpoint-seconds", 0, "--out", tmp_path]
    assert "checkpoint.pt: No space left" in trainer.error(*flags)
    assert Checkpoint.load(tmp_path / "checkpoint.pt").steps == 1 and not list(tmp_path.glob(".*partial"))


def test_replacing_a_file_respects_its_permissions(tmp_path):
    path = tmp_path / "model.onnx"
    path.touch(0o600)
    write_atomically(path, b"new")
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o444)
    with pytest.raises(Error, match="it is read-only"):
        write_atomically(path, b"newer")
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["missing.hcpe"], "cannot open missing.hcpe"),
        (["--from", "missing.onnx"], "missing.onnx"),
        (["--from", __file__], "not a whole checkpoint"),
        ([__file__], "the extension is not that of a record"),
        (["--keep-optimizer"], "needs --from with the checkpoint"),
        (["--rate", "nan"], "'nan' is not a number from 0 to 1"),
        (["--blocks", "1.5"], "'1.5' is not a whole number"),
        (["--rate", 1, "--weight-decay", 100, "--steps", 50], "no longer finite"),
        (["@missing.txt"], "missing.txt"),
    ],
)
def test_errors(trainer, other_games, tmp_path, flags, message):
    assert message in trainer.error(other_games, *ON_CPU, "--out", tmp_path, *flags)
    assert not (tmp_path / "checkpoint.pt").exists()
