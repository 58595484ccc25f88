"""Networks as they are published. The public files have stand-ins of our own, which always run."""

import json

import cshogi
import numpy as np
import onnx
import onnxruntime
import pytest
from network_inputs import input_planes, move_label
from onnx_models import random_model

SFENS = [
    cshogi.STARTING_SFEN,
    "ln3k1+P1/rgG2s1P+P/4ng2p/3p1l2P/p1PPP4/1p2sBBpL/PG4R2/LP1KSPP2/1N2S2N1 w 2P 163",
    "+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/6ppp/4k2gg/3+p+l+n+s+b+r b SNL5Psnl6p 1",
]
LAYOUTS = {
    "resnet_relu": {"operator_set": 9},
    "resnet_swish": {"operator_set": 9, "swish": True},
    "senet_swish": {"operator_set": 9, "swish": True, "gated": True},
    "resnet_swish_119planes": {"operator_set": 18, "swish": True, "flags": 119, "other_operators": True},
}


def outputs_of_onnx_runtime(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    for sfen in SFENS:
        board, flags = input_planes(sfen, session.get_inputs()[1].shape[1])
        policy, value = session.run(["output_policy", "output_value"], {"input1": board[None], "input2": flags[None]})
        moves = map(cshogi.move_to_usi, cshogi.Board(sfen).legal_moves)
        yield {"sfen": sfen, "value": value[0, 0], "logits": {m: policy[0, move_label(sfen, m)] for m in moves}}


def assert_reproduces(evaluate, model, expected):
    for ours, theirs in zip(evaluate(model, [case["sfen"] for case in expected]), expected, strict=True):
        place = (model.name, theirs["sfen"])
        assert ours["value"] == pytest.approx(theirs["value"], abs=1e-4), place
        assert ours["logits"] == pytest.approx(theirs["logits"], abs=1e-3), place


@pytest.mark.parametrize("name", ["default.onnx", "resnet.onnx"])
def test_the_shipped_networks_agree_with_onnx_runtime(evaluate, build, name):
    model = build / "models" / name
    assert_reproduces(evaluate, model, list(outputs_of_onnx_runtime(model)))


def test_int8_keeps_the_default_networks_value_close_and_unbiased(tokin, build):
    positions = [f"--sfen={line}" for line in (build / "book" / "openings.sfen").read_text().splitlines()[::10]]

    def values(precision):
        results = tokin.json("eval", "--backend", "cpu", "--cpu-precision", precision, *positions)["results"]
        return np.array([result["value"] for result in results])

    errors = values("int8") - values("fp32")
    assert 0 < np.abs(errors).mean() < 0.006
    assert abs(errors.mean()) < 0.003


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_published_layout_agrees_with_onnx_runtime(evaluate, tmp_path, name):
    model = tmp_path / f"{name}.onnx"
    onnx.save(random_model(**LAYOUTS[name]), model)
    assert_reproduces(evaluate, model, list(outputs_of_onnx_runtime(model)))


def test_every_model_reproduces_its_expected_outputs(evaluate, public_data):
    models = sorted((public_data / "models").glob("*.onnx"))
    assert models
    for model in models:
        lines = model.with_suffix(".expected.jsonl").read_text().splitlines()
        assert_reproduces(evaluate, model, list(map(json.loads, lines)))
