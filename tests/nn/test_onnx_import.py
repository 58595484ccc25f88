"""Models of every supported layout beside ONNX Runtime, and the refusal of all others."""

import random

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from onnx_models import random_model
from onnx_oracle import SFENS, assert_agrees_with_onnx_runtime
from onnxruntime.transformers.float16 import convert_float_to_float16


def saved(model, tmp_path, **options):
    onnx.save(model, tmp_path / "model.onnx", **options)
    return tmp_path / "model.onnx"


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"blocks": 0},
        {"blocks": 7, "channels": 9},
        {"blocks": 1, "channels": 70},
        {"folded_norms": False},
        {"swish": True},
        {"swish": True, "swapped_operands": True, "folded_norms": False},
        {"gated": True, "channels": 40},
        {"gated": True, "swish": True, "operator_set": 18},
        {"gated": True, "swish": True, "swapped_operands": True, "other_operators": True},
        {"pre_activation": True, "operator_set": 9},
        {"pre_activation": True, "folded_norms": False, "channels": 24},
        {"pre_activation": True, "swish": True, "swapped_operands": True},
        {"flags": 119},
        {"flags": 119, "swapped_operands": True},
        {"half_weights": True, "folded_norms": False},
        {"other_operators": True, "batch": 1},
    ],
    ids=str,
)
def test_layouts(evaluate, tmp_path, layout):
    assert_agrees_with_onnx_runtime(evaluate, saved(random_model(**layout), tmp_path))


@pytest.mark.parametrize("layout", [{}, {"gated": True, "swish": True, "folded_norms": False}], ids=str)
@pytest.mark.parametrize("keep_io_types", [True, False])
def test_a_model_from_onnx_runtimes_fp16_converter(evaluate, tmp_path, layout, keep_io_types):
    expected = evaluate(saved(random_model(**layout), tmp_path), SFENS)
    halved = convert_float_to_float16(random_model(**layout), keep_io_types=keep_io_types)
    for ours, whole in zip(evaluate(saved(halved, tmp_path), SFENS), expected, strict=True):
        assert ours["value"] == pytest.approx(whole["value"], abs=5e-3)
        assert ours["logits"] == pytest.approx(whole["logits"], abs=5e-2)


def test_the_order_of_nodes_does_not_matter_but_a_cycle_is_refused(tokin, evaluate, tmp_path):
    model = random_model(gated=True)
    expected = evaluate(saved(model, tmp_path), SFENS)
    model.graph.node.sort(key=lambda node: random.Random(node.output[0]).random())
    assert evaluate(saved(model, tmp_path), SFENS) == expected
    relu = last_node(model, "Relu")
    relu.input[0] = relu.output[0]
    assert "its nodes form a cycle" in refusal(tokin, saved(model, tmp_path))


def test_names_and_the_order_of_inputs_and_outputs_do_not_matter(evaluate, tmp_path):
    model = random_model(gated=True)
    graph = model.graph
    names = [item.name for item in [*graph.input, *graph.initializer]] + [node.output[0] for node in graph.node]
    renamed = dict(zip(names, random.Random(1).sample(names, len(names)), strict=True))
    for item in [*graph.input, *graph.initializer, *graph.output]:
        item.name = renamed[item.name]
    for node in graph.node:
        node.input[:], node.output[:] = ([renamed[name] for name in side] for side in (node.input, node.output))
    graph.input.reverse()
    graph.output.reverse()
    assert_agrees_with_onnx_runtime(evaluate, saved(model, tmp_path))


@pytest.mark.parametrize("one_file", [True, False])
def test_external_data(evaluate, tmp_path, one_file):
    options = {"save_as_external_data": True, "all_tensors_to_one_file": one_file, "location": "重み.data"}
    path = saved(random_model(), tmp_path, **options)
    assert path.stat().st_size < 10_000
    assert_agrees_with_onnx_runtime(evaluate, path)


def test_planes_and_labels_are_cshogis_over_random_games(evaluate, tmp_path):
    cshogi, dlshogi = pytest.importorskip("cshogi"), pytest.importorskip("cshogi.dlshogi")
    rng, board, sfens = random.Random(1), cshogi.Board(), []
    while len(sfens) < 60:
        board.push(rng.choice(list(board.legal_moves)))
        if board.is_game_over():
            board.reset()
        elif rng.random() < 0.1:
            sfens.append(board.sfen())

    def planes_of(sfen, flag_count):
        first, second = np.zeros((62, 9, 9), np.float32), np.zeros((flag_count, 9, 9), np.float32)
        dlshogi.make_input_features(cshogi.Board(sfen), first, second)
        return first, second

    def label_of(sfen, move):
        position = cshogi.Board(sfen)
        return dlshogi.make_move_label(position.move_from_usi(move), position.turn)

    assert_agrees_with_onnx_runtime(evaluate, saved(random_model(), tmp_path), sfens, planes_of, label_of)


def refusal(tokin, path):
    error = tokin.error("eval", "--backend", "cpu", "--model", path)
    assert f"cannot load the model {path}: " in error
    return error


def last_node(model, operator):
    return [node for node in model.graph.node if node.op_type == operator][-1]


def replace_tensor(model, name, change):
    (tensor,) = (tensor for tensor in model.graph.initializer if tensor.name == name)
    tensor.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(tensor).copy()), name))


@pytest.mark.parametrize("fraction", [0, 0.001, 0.5, 0.999])
def test_a_truncated_model_is_refused(tokin, tmp_path, fraction):
    path = saved(random_model(), tmp_path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * fraction)])
    assert "truncated, or not an ONNX file" in refusal(tokin, path)


def test_other_files_are_refused(tokin, tmp_path):
    assert "No such file" in refusal(tokin, tmp_path / "model.onnx")
    assert "directory" in refusal(tokin, tmp_path)
    (tmp_path / "model.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    assert "not an ONNX file" in refusal(tokin, tmp_path / "model.onnx")


def test_truncated_missing_and_distant_external_data_is_refused(tokin, tmp_path):
    model = random_model()
    path, data = saved(model, tmp_path, save_as_external_data=True, location="weights"), tmp_path / "weights"
    data.write_bytes(data.read_bytes()[:-1])
    assert "weights file 'weights': it is truncated" in refusal(tokin, path)
    data.unlink()
    assert "weights file 'weights': No such file" in refusal(tokin, path)
    path.write_bytes(path.read_bytes().replace(b"weights", b"../data"))
    assert "must lie beside the model" in refusal(tokin, path)


@pytest.mark.parametrize(("number", "half"), [(np.nan, False), (np.nan, True), (-np.inf, False), (np.inf, True)])
def test_a_weight_that_is_not_finite_is_refused(tokin, tmp_path, number, half):
    model = random_model(half_weights=half)
    replace_tensor(model, "tensor_7", lambda values: np.where(values == values.max(), number, values))
    assert "tensor 'tensor_7' holds a NaN or an infinity" in refusal(tokin, saved(model, tmp_path))


def test_a_negative_variance_is_refused(tokin, tmp_path):
    model = random_model()
    replace_tensor(model, last_node(model, "BatchNormalization").input[4], np.negative)
    assert "its variance is not positive" in refusal(tokin, saved(model, tmp_path))


def test_weights_that_overflow_when_merged_are_refused(tokin, tmp_path):
    model = random_model(pre_activation=True)
    # The two convolutions of the board, which become one.
    for name in ("tensor_0", "tensor_1"):
        replace_tensor(model, name, lambda values: np.full_like(values, 3e38))
    assert "too large for FP32" in refusal(tokin, saved(model, tmp_path))


def test_weights_that_overflow_under_a_batch_norm_are_refused(tokin, tmp_path):
    model = random_model()
    for name in ("tensor_0", last_node(model, "BatchNormalization").input[1]):
        replace_tensor(model, name, lambda values: np.full_like(values, 1e30))
    assert "too large for FP32" in refusal(tokin, saved(model, tmp_path))


def test_an_unknown_operator_is_named(tokin, tmp_path):
    model = random_model()
    node = last_node(model, "Relu")
    node.op_type = "Tanh"
    assert f"unsupported operator Tanh '{node.output[0]}'" in refusal(tokin, saved(model, tmp_path))


@pytest.mark.parametrize(
    ("operator", "attribute", "value", "cause"),
    [
        ("Conv", "strides", [2, 2], "without stride, dilation or groups"),
        ("Conv", "dilations", [2, 2], "without stride, dilation or groups"),
        ("Conv", "group", 2, "without stride, dilation or groups"),
        ("Conv", "pads", [1, 1, 1, 1], "a 1x1 or a padded 3x3"),
        ("Gemm", "alpha", 0.5, "a plain dense layer"),
        ("Flatten", "axis", 2, "a flattening"),
        ("ReduceMean", "axes", [1], "a mean over the squares"),
        ("BatchNormalization", "training_mode", 1, "evaluation mode"),
    ],
)
def test_an_attribute_that_changes_the_result_is_refused(tokin, tmp_path, operator, attribute, value, cause):
    model = random_model(gated=True)
    node = last_node(model, operator)
    others = [other for other in node.attribute if other.name != attribute]
    node.ClearField("attribute")
    node.attribute.extend([*others, helper.make_attribute(attribute, value)])
    error = refusal(tokin, saved(model, tmp_path))
    assert cause in error
    assert node.output[0] in error


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda weights: weights.astype(np.int8), "must be FP32 or FP16"),
        (lambda weights: weights[:16], "a block's branch turns 81x32 numbers into 81x16 at Add"),
        (lambda weights: weights.repeat(2, 2).repeat(2, 3), "a 1x1 or a padded 3x3"),
    ],
)
def test_weights_of_another_type_or_shape_are_refused(tokin, tmp_path, change, cause):
    model = random_model(pre_activation=True, blocks=1)
    replace_tensor(model, [node for node in model.graph.node if node.op_type == "Conv"][4].input[1], change)
    assert cause in refusal(tokin, saved(model, tmp_path))


def test_other_inputs_and_outputs_are_refused(tokin, tmp_path):
    assert "62, 57 or 119 planes, not 42" in refusal(tokin, saved(random_model(flags=42), tmp_path))
    model = random_model()
    last_node(model, "Sigmoid").op_type = "Identity"
    assert "a value that ends in a Sigmoid" in refusal(tokin, saved(model, tmp_path))


def test_a_rewired_graph_is_refused_or_computed_as_it_stands(tokin, evaluate, tmp_path):
    rng, refused = random.Random(1), 0
    for _ in range(25):
        model = random_model(channels=8, gated=rng.random() < 0.5, swish=rng.random() < 0.5)
        nodes = model.graph.node
        index = rng.randrange(6, len(nodes))
        nodes[index].input[0] = nodes[index - rng.randrange(2, 5)].output[0]
        path = saved(model, tmp_path)
        if tokin.run("eval", "--backend", "cpu", "--model", path).returncode == 0:
            assert_agrees_with_onnx_runtime(evaluate, path)
        else:
            refused += "unsupported layout" in refusal(tokin, path)
    assert refused > 10
