import json

import pytest


def test_every_model_reproduces_its_expected_outputs(evaluate, public_data):
    models = sorted((public_data / "models").glob("*.onnx"))
    assert models
    for model in models:
        expected = [json.loads(line) for line in model.with_suffix(".expected.jsonl").read_text().splitlines()]
        for ours, theirs in zip(evaluate(model, [case["sfen"] for case in expected]), expected, strict=True):
            place = (model.name, theirs["sfen"])
            assert ours["value"] == pytest.approx(theirs["value"], abs=1e-4), place
            assert ours["logits"] == pytest.approx(theirs["logits"], abs=1e-3), place
