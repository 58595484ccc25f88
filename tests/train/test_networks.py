"""Networks on their way out to ONNX and back in, beside ONNX Runtime and Tokin."""

import numpy as np
import onnx
import onnxruntime
import pytest
from network_inputs import input_planes, move_label
from onnx_models import random_model
from record_samples import Sample

pytest.importorskip("torch", reason="needs PyTorch")

import torch
from tokin_train.batches import Batch
from tokin_train.dataset import load_dataset
from tokin_train.errors import Error
from tokin_train.first_network import random_network
from tokin_train.layout import Layout
from tokin_train.network import Network
from tokin_train.onnx_export import export_onnx
from tokin_train.onnx_import import fit_norms, import_onnx

GAME = Sample.random(4, 120)
ATTENTION = Layout(2, 40, "swish", flags=119, heads=2, feed_forward_width=50)
SFENS = [board.sfen() for board, _, _ in GAME.replay()][::7]


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    path = tmp_path_factory.mktemp("game") / "game.hcpe"
    path.write_bytes(GAME.hcpe())
    batch = Batch.empty(len(SFENS), 1)
    batch.fill(load_dataset([path]).take(7 * np.arange(len(SFENS))), np.zeros(len(SFENS), bool))
    return batch.features


def onnx_runtime_outputs(path, flags):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    first, second = map(np.stack, zip(*(input_planes(sfen, flags) for sfen in SFENS), strict=True))
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    policy, value = session.run(["output_policy", "output_value"], {"input1": first, "input2": second})
    return policy, value[:, 0]


def pytorch_outputs(network, features):
    with torch.no_grad():
        policy, value = network(features)
    assert value.std() > 0.001 and value.abs().max() < 6, "a flat or saturated value would hide a fault"
    return policy.numpy(), value.sigmoid().numpy()


def assert_same(outputs, expected, tolerance):
    np.testing.assert_allclose(outputs[0], expected[0], atol=tolerance)
    np.testing.assert_allclose(outputs[1], expected[1], atol=tolerance / 10)


@pytest.mark.parametrize(
    ("layout", "weights", "tolerance"),
    [
        (Layout(2, 32), "fp32", 1e-4),
        (Layout(1, 21, "swish", flags=119), "fp32", 1e-4),
        (Layout(2, 24, "swish", se_channels=3), "fp32", 1e-4),
        (Layout(2, 32), "fp16", 2e-2),
        (ATTENTION, "fp32", 1e-4),
        (ATTENTION, "fp16", 2e-2),
    ],
    ids=str,
)
def test_the_export_computes_what_pytorch_does(tokin, tmp_path, features, layout, weights, tolerance):
    torch.manual_seed(1)
    network = Network(layout)
    with torch.no_grad():
        for parameter in network.parameters():
            parameter += 0.2 * torch.randn_like(parameter) * (parameter.ndim == 1 or not parameter.any())
        for _ in range(20):
            network(features)
    policy, value = expected = pytorch_outputs(network.eval(), features)
    path = tmp_path / "ネット.onnx"
    export_onnx(network, path, weights)
    onnx.checker.check_model(path, full_check=True)

    assert_same(onnx_runtime_outputs(path, layout.flags), expected, tolerance)
    results = tokin.json("eval", "--model", path, "--backend", "cpu", *(f"--sfen={sfen}" for sfen in SFENS))["results"]
    for row, (sfen, result) in enumerate(zip(SFENS, results, strict=True)):
        assert result["value"] == pytest.approx(value[row], abs=tolerance / 10)
        logits = {move: policy[row, move_label(sfen, move)] for move in result["logits"]}
        assert result["logits"] == pytest.approx(logits, abs=tolerance)
    imported = import_onnx(path)
    assert imported.layout == layout
    fit_norms(imported, features)
    assert_same(pytorch_outputs(imported, features), expected, 10 * tolerance)


@pytest.mark.parametrize(
    "layout",
    [{}, {"folded_norms": False, "half_weights": True}, {"gated": True, "swish": True}, {"flags": 119, "channels": 9}],
    ids=str,
)
def test_an_onnx_network_starts_training_with_the_outputs_that_it_had(tmp_path, features, layout):
    onnx.save(random_model(**layout), tmp_path / "model.onnx")
    expected = onnx_runtime_outputs(tmp_path / "model.onnx", layout.get("flags", 57))
    network = import_onnx(tmp_path / "model.onnx")
    fit_norms(network, features)
    assert_same(pytorch_outputs(network, features), expected, 1e-3)
    # In training a norm divides by the number of squares, not by one less.
    assert_same(pytorch_outputs(network.train(), features), expected, 5e-2)


@pytest.mark.parametrize(("layout", "cause"), [({"pre_activation": True}, "pre-activation"), ({"blocks": 0}, "blocks")])
def test_layouts_that_cannot_be_trained(tmp_path, layout, cause):
    onnx.save(random_model(**layout), tmp_path / "model.onnx")
    with pytest.raises(Error, match=f"cannot train .*model.onnx.*{cause}"):
        import_onnx(tmp_path / "model.onnx")


@pytest.mark.parametrize("layout", ["resnet", "attention"])
def test_each_default_layout_with_fp16_weights_is_under_16_mib(tmp_path, layout):
    export_onnx(random_network({"layout": layout}), tmp_path / "model.onnx", "fp16")
    assert (tmp_path / "model.onnx").stat().st_size < 16 << 20


def test_a_weight_beyond_fp16_is_refused(tmp_path):
    network = Network(Layout(1, 8))
    network.policy.data[0, 0] = 1e5
    with pytest.raises(Error, match="not finite"):
        export_onnx(network, tmp_path / "model.onnx", "fp16")
    assert not list(tmp_path.iterdir())
