"""tokin-train grow."""

from dataclasses import replace

import pytest

pytest.importorskip("torch", reason="needs PyTorch")

import torch
from tokin_train.checkpoint import Checkpoint
from tokin_train.first_network import random_network
from tokin_train.optimizer import Optimizer

RECIPE = ["--batch-size", 16, "--weight-decay", 0.1, "--average", 0.3, "--aux-policy-weight", 0.1]


def save_untrained(path, **architecture):
    network = random_network({"blocks": 2, "channels": 24} | architecture)
    Checkpoint(network.layout, {}, 0, 0.0, {}, network.state_dict()).save(path)
    return path


def restored(path):
    """The latest network, and its optimizer."""
    checkpoint = Checkpoint.load(path)
    network = checkpoint.averaged_network()
    optimizer = Optimizer(network, 0, 0, torch.float32)
    checkpoint.restore(optimizer)
    return network, optimizer


def assert_same_outputs(first, second):
    features = torch.randint(256, (4, 1024), dtype=torch.uint8, generator=torch.Generator().manual_seed(1))
    torch.testing.assert_close(first.all_logits(features), second.all_logits(features), rtol=0, atol=0)


@pytest.mark.parametrize(("is_compacted", "originals"), [(False, [0, 0, 1]), (True, [0, 0, 1, 1])])
def test_it_computes_the_same_and_then_learns_in_every_block(trainer, other_games, tmp_path, is_compacted, originals):
    start = save_untrained(tmp_path / "start.pt", layout="attention", heads=1)
    trainer.run(other_games, *RECIPE, "--from", start, "--steps", 20, "--out", tmp_path / "small")
    small, large = tmp_path / "small/checkpoint.pt", tmp_path / "large.pt"
    if is_compacted:
        Checkpoint.load(small).compacted().save(small)
    trainer.run("grow", small, "--blocks", len(originals), "--out", large)

    (old_network, old), (new_network, new) = restored(small), restored(large)
    assert_same_outputs(old_network, new_network)
    assert_same_outputs(old.averaged_network, new.averaged_network)
    assert not torch.equal(new.weights, new.average)
    assert new.steps == 20
    assert torch.equal(new.variances()["policy"], old.variances()["policy"])
    for number, original in enumerate(originals):
        assert torch.equal(new_network.blocks[number].gate_and_up, old_network.blocks[original].gate_and_up)
        variance = new.variances()[f"blocks.{number}.frequencies"]
        assert variance.any()
        assert torch.equal(variance, old.variances()[f"blocks.{original}.frequencies"])

    trainer.run(other_games, *RECIPE, "--from", large, "--keep-optimizer", "--steps", 2, "--out", tmp_path / "on")
    network, optimizer = restored(tmp_path / "on/checkpoint.pt")
    assert optimizer.steps == 22
    assert all(block.projection.any() and block.down.any() for block in network.blocks)


def test_an_untrained_network_grows(trainer, tmp_path):
    small = save_untrained(tmp_path / "small.pt", layout="attention", heads=1)
    trainer.run("grow", small, "--blocks", 7, "--out", tmp_path / "large.pt")
    large = Checkpoint.load(tmp_path / "large.pt").averaged_network()
    assert len(large.blocks) == 7
    assert_same_outputs(Checkpoint.load(small).averaged_network(), large)


def test_a_fall_of_the_rate_is_not_handed_on(trainer, tmp_path):
    small = save_untrained(tmp_path / "small.pt", layout="attention", heads=1)
    replace(Checkpoint.load(small), conditions={"fallen": 1}).save(small)
    trainer.run("grow", small, "--blocks", 3, "--out", tmp_path / "large.pt")
    assert Checkpoint.load(tmp_path / "large.pt").conditions["fallen"] == 0


def test_what_is_refused(trainer, tmp_path):
    attention = save_untrained(tmp_path / "attention.pt", layout="attention", heads=1)
    resnet, new = save_untrained(tmp_path / "resnet.pt"), tmp_path / "new.pt"
    for source, blocks, out, cause in [
        (resnet, 4, new, "only attention networks"),
        (attention, 2, new, "more than the 2 of"),
        (attention, 101, new, "at most 100"),
        (attention, 4, resnet, "exists"),
        (attention, 4, tmp_path / "new.onnx", "must end in .pt"),
    ]:
        assert cause in trainer.error("grow", source, "--blocks", blocks, "--out", out)
    assert sorted(tmp_path.iterdir()) == [attention, resnet]
