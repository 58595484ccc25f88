"""Models that only ONNX Runtime can run. The library is the one in Python's package, which is also the oracle."""

import os
import subprocess
from pathlib import Path

import cshogi
import onnx
import onnxruntime
import pytest
from onnx_models import random_model
from onnx_oracle import assert_agrees_with_onnx_runtime

LIBRARY = os.environ.get("TOKIN_TEST_ONNXRUNTIME") or next(
    (Path(onnxruntime.__file__).parent / "capi").glob("libonnxruntime.so*")
)
RUNTIME = ["--runtime-file", LIBRARY]


def saved(folder, **layout):
    onnx.save(random_model(**{"blocks": 1, "channels": 8, "attention": True} | layout), folder / "attention.onnx")
    return folder / "attention.onnx"


@pytest.mark.parametrize("layout", [{}, {"flags": 119}, {"batch": 3}, {"attention": False}])
def test_eval_agrees_with_python(tokin, tmp_path, layout):
    def evaluate(model, sfens):
        backend = "auto" if layout.get("attention", True) else "onnxruntime"
        flags = [*RUNTIME, "--backend", backend, *(f"--sfen={sfen}" for sfen in sfens)]
        return tokin.json("eval", "--model", model, *flags)["results"]

    assert_agrees_with_onnx_runtime(evaluate, saved(tmp_path, **layout))


def test_it_searches_over_usi(tokin, tmp_path):
    options = f"setoption name DNN_Model value {saved(tmp_path)}\nsetoption name DNN_Runtime_File value {LIBRARY}\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(tokin.path, encoding="utf-8", **pipes) as engine:
        print(options + "isready\ngo nodes 100", file=engine.stdin, flush=True)
        lines = [engine.stdout.readline()]
        while lines[-1] and not lines[-1].startswith("bestmove"):
            lines.append(engine.stdout.readline())
        assert engine.communicate() == ("", "")
    assert "attention.onnx on ONNX Runtime" in lines[0] and " nodes 100 " in lines[-2]
    assert lines[-1].split()[1] in map(cshogi.move_to_usi, cshogi.Board().legal_moves)


def test_self_play_and_a_position_in_any_place_of_a_batch(tokin, tmp_path):
    flags = ["--model", saved(tmp_path), *RUNTIME]
    tokin.json("selfplay", *flags, "--games", 4, "--playouts", 4, "--max-moves", 50, "--out", tmp_path / "a.hcpe3")
    alone, together = (tokin.json("agree", tmp_path / "a.hcpe3", *flags, "--batch-size", size) for size in (1, 7))
    assert alone["positions"] > 20 and alone["value_mse"] == pytest.approx(together["value_mse"], 1e-3)
    assert tokin.json("doctor", *flags)["ok"]


def test_a_refusal_says_what_to_do(tokin, tmp_path):
    model = ["eval", "--model", saved(tmp_path)]
    error = tokin.error(*model, "--runtime-file", tmp_path / "none.so")
    assert "unsupported operator" in error and "cannot be loaded" in error and "onnxruntime-cpp" in error
    assert "the onnxruntime back end may run it" in tokin.error(*model, "--backend", "cpu")
    assert "on directml: this build of it lacks" in tokin.error(*model, *RUNTIME, "--provider", "directml")
    assert "no input2 of 57 or 119" in tokin.error("eval", "--model", saved(tmp_path, flags=5), *RUNTIME)
    model[-1].write_bytes(b"damaged")
    assert "ONNX Runtime" not in tokin.error(*model, *RUNTIME)
