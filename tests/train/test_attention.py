"""Attention networks through tokin-train and into the engine."""

import random

import onnx
import pytest
from onnx_oracle import assert_agrees_with_onnx_runtime

pytest.importorskip("torch", reason="needs PyTorch")

import torch
from tokin_train.checkpoint import Checkpoint
from tokin_train.first_network import random_network
from tokin_train.layout import Layout
from tokin_train.onnx_export import export_onnx

TINY = ["--layout", "attention", "--blocks", 1, "--channels", 24, "--heads", 1, "--batch-size", 16]


@pytest.fixture
def evaluate(tokin):
    def results(path, sfens):
        return tokin.json("eval", "--backend", "cpu", "--model", path, *(f"--sfen={sfen}" for sfen in sfens))["results"]

    return results


def test_it_learns_and_goes_on_from_its_checkpoint_or_its_export(trainer, evaluate, games, other_games, tmp_path):
    flags = [games, "--test", other_games, *TINY, "--weight-decay", 0.1]
    result = trainer.json(*flags, "--out", tmp_path / "run", "--steps", 250, "--rate", 0.01)
    assert result["network"] == "1x24 attention, entering-king planes"
    assert result["held_out"]["policy_loss"] < 5
    assert_agrees_with_onnx_runtime(evaluate, result["model"])
    for start in ("checkpoint.pt", "model.onnx"):
        out = tmp_path / f"from-{start}"
        again = trainer.json(*flags, "--out", out, "--from", tmp_path / "run" / start, "--steps", 2, "--rate", 1e-4)
        assert again["held_out"]["policy_loss"] == pytest.approx(result["held_out"]["policy_loss"], abs=0.05)


def test_an_interrupted_run_ends_with_the_same_bits(trainer, other_games, tmp_path):
    flags = [other_games, *TINY, "--backend", "cpu", "--steps", 60, "--checkpoint-seconds", 0]
    checkpoint = tmp_path / "broken" / "checkpoint.pt"
    trainer.stop([*flags, "--out", checkpoint.parent], checkpoint.exists, 15)
    assert Checkpoint.load(checkpoint).steps < 60
    for name in ("broken", "whole"):
        trainer.run(*flags, "--out", tmp_path / name)
    assert (tmp_path / "broken/model.onnx").read_bytes() == (tmp_path / "whole/model.onnx").read_bytes()


def test_the_default_shape():
    expected = Layout(11, 192, "swish", flags=119, heads=4, feed_forward_width=256)
    assert random_network({"layout": "attention"}).layout == expected


@pytest.mark.parametrize("flags", [[*TINY, "--se"], [*TINY, "--activation", "relu"], ["--heads", 2]], ids=str)
def test_the_other_layouts_flags_are_refused(trainer, other_games, tmp_path, flags):
    assert "is not for --layout" in trainer.error(other_games, *flags, "--out", tmp_path)


def test_a_changed_graph_is_refused_or_computed_as_it_stands(tokin, evaluate, tmp_path):
    torch.manual_seed(1)
    path = tmp_path / "model.onnx"
    export_onnx(random_network({"layout": "attention", "blocks": 1, "channels": 32, "heads": 1}).eval(), path)
    original, rng, refused = onnx.load(path), random.Random(1), 0
    for index, node in enumerate(original.graph.node[4:], 4):
        model = onnx.ModelProto()
        model.CopyFrom(original)
        model.graph.node[index].input[rng.randrange(len(node.input))] = model.graph.node[
            index - rng.randrange(1, 5)
        ].output[0]
        onnx.save(model, path)
        done = tokin.run("eval", "--backend", "cpu", "--model", path)
        if done.returncode == 0:
            assert_agrees_with_onnx_runtime(evaluate, path)
        else:
            assert done.returncode == 1 and "cannot load the model" in done.stderr
            refused += 1
    assert refused > 30
