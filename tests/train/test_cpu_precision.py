"""Which precision each way of running a network takes on the CPU. It is here because PyTorch makes the network."""

import pytest
from record_samples import Sample

pytest.importorskip("torch", reason="needs PyTorch")

import torch
from tokin_train.layout import Layout
from tokin_train.network import Network
from tokin_train.onnx_export import export_onnx


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    torch.manual_seed(1)
    network = Network(Layout(1, 32, "swish", flags=119, heads=1, feed_forward_width=32))
    with torch.no_grad():
        for parameter in network.parameters():
            parameter += 0.05 * torch.randn_like(parameter)
    path = tmp_path_factory.mktemp("attention") / "attention.onnx"
    export_onnx(network.eval(), path, "fp32")
    return path


@pytest.fixture(scope="module")
def flags(model):
    return ["--model", model, "--backend", "cpu", "--cpu-threads", 1]


def test_eval_gives_the_networks_own_numbers_unless_told_otherwise(tokin, flags):
    auto, fp32, int8 = (tokin.json("eval", *flags, "--cpu-precision", name) for name in ("auto", "fp32", "int8"))
    assert auto == fp32 != int8
    assert int8["logits"] == pytest.approx(fp32["logits"], abs=0.05)


def test_agree_compares_precisions_in_one_run(tokin, flags, tmp_path):
    (tmp_path / "game.hcpe").write_bytes(Sample.random(4, 30).hcpe())
    precisions = ["--cpu-precision=auto", "--cpu-precision=int8"]
    first, second = tokin.json("agree", tmp_path / "game.hcpe", *flags, *precisions)["results"]
    assert first["evaluator"].endswith("fp32") and second["evaluator"].endswith("int8")
    assert 0 < second["value_distance"] < 0.006


def test_a_duel_may_set_one_sides_precision(tokin, flags):
    sides = ["--first-option=DNN_CPU_Precision=int8", "--second-option=DNN_CPU_Precision=fp32"]
    done = tokin.run("duel", *flags, *sides, "--games=2", "--playouts=2", "--max-moves=4")
    assert done.returncode == 0 and "), int8," in done.stderr and "), fp32," in done.stderr


def test_the_doctor_compares_int8_with_fp32(tokin, flags):
    checks = tokin.json("doctor", *flags, "--cpu-precision", "int8")["checks"]
    assert "int8" in checks["evaluator"]["finding"]
    assert checks["outputs"]["status"] == "ok" and "up to 0 " not in checks["outputs"]["finding"]


def test_python_evaluates_in_fp32_unless_told_otherwise(package, model):
    auto, fp32, int8 = (
        package.Engine(model, backend="cpu", cpu_precision=name).evaluate("startpos").logits.tolist()
        for name in ("auto", "fp32", "int8")
    )
    assert auto == fp32 != int8
