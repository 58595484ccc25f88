"""The promises of tests/release/README.md, for the trainer."""

import json
import runpy
from pathlib import Path

import onnx
import pytest
from onnx import numpy_helper
from releases import changed_files, contents_of, keys_of, latest_release, missing_keys, releases, words_of

pytest.importorskip("torch", reason="needs PyTorch")

VALUES = {"NAME=VALUE": "time=1", "N": "1", "--batch-size": "2", "--channels": "8", "--average": "0", "--hold-out": "0"}
# Release 4292266 had other names for these. Its runs resume under the present ones.
RENAMED = {"--gates": "--se", "--outlook-share": "--td-share", "--foresight-weight": "--aux-policy-weight"}
# Release 967e50b repeated these under their former names in summary.json, which its manual did not show.
UNDOCUMENTED_KEYS = (".settings.outlook_share", ".settings.foresight_weight")


@pytest.fixture(params=releases(), ids=str)
def release(request, tmp_path, monkeypatch):
    request.param.copy_files(tmp_path)
    monkeypatch.chdir(tmp_path)
    return request.param


def example_of(release, name):
    command = release.trainer["examples"][name]
    for former, present in RENAMED.items():
        command = command.replace(former, present)
    return command


def assert_keys_are_kept(release, result, keys):
    if str(release) == str(latest_release()):
        assert missing_keys(result, [key for key in keys if not key.startswith(UNDOCUMENTED_KEYS)]) == []


def test_every_flag_and_choice_is_accepted(trainer):
    for command, flags in latest_release().trainer["flags"].items():
        words = [flag for flag, value in flags.items() if not value]
        for flag, value in flags.items():
            words += [f"{flag}={VALUES.get(flag) or VALUES.get(each, each)}" for each in value.split("|") if value]
        # An unknown flag is reported last, so the known ones have all been read by then.
        refusal = trainer.error(
            *{"": ["data"], "export": ["export", "a"]}.get(command, [command]), *words, "--nonsense"
        )
        assert "error: unrecognized arguments: --nonsense\n" in refusal


def test_the_package_runs_as_a_module(release, monkeypatch):
    monkeypatch.setattr("sys.argv", ["tokin_train", "export", "run/checkpoint.pt", "--out=run.onnx"])
    runpy.run_module("tokin_train", run_name="__main__")
    onnx.checker.check_model("run.onnx")


def test_a_checkpoint_exports_the_same_weights(trainer, release):
    trainer.run("export", "loop/0001/network/checkpoint.pt", "--out=again.onnx")
    again, released = (onnx.load(path).graph.initializer for path in ("again.onnx", "loop/0001/network/model.onnx"))
    for ours, theirs in zip(again, released, strict=True):
        assert numpy_helper.to_array(ours) == pytest.approx(numpy_helper.to_array(theirs), abs=1e-5)


def test_an_interrupted_run_ends_as_the_release_ended_it(trainer, release):
    command = example_of(release, "train")
    assert "0.5, not 0.25" in trainer.error(*words_of(command, "--aux-policy-weight=0.25"))
    result = trainer.json(*words_of(command))
    assert "Resuming at step" in trainer.log
    for loss in ("policy_loss", "value_loss"):
        assert result["held_out"][loss] == pytest.approx(release.trainer["held_out"][loss], abs=1e-3)
    for printed in (result, json.loads(Path("run/result.json").read_text())):
        assert_keys_are_kept(release, printed, release.trainer["keys"]["train"])


def test_an_interrupted_loop_resumes(trainer, release, tmp_path):
    finished = contents_of(tmp_path, "loop/*/*.json") | contents_of(tmp_path, "loop/*/selfplay/*.zst")
    result = trainer.json(*words_of(example_of(release, "loop")))
    assert "Resuming at step" in trainer.log and changed_files(finished) == []
    assert [row["iteration"] for row in result["iterations"]] == [0, 1, 2]
    assert_keys_are_kept(release, result, release.trainer["keys"]["loop"])
    released, latest = (json.loads(Path(f"loop/000{number}/summary.json").read_text()) for number in (1, 2))
    assert_keys_are_kept(release, latest, keys_of(released))
