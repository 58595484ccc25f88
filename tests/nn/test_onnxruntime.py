"""Models that only ONNX Runtime can run. The library is the one in Python's package, which is also the oracle."""

import json
import os
import re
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
# Behaves as ONNX Runtime 1.MINOR does: it offers no later interface than its own.
OLD_RUNTIME = """
struct Base { const void* (*get_api)(unsigned); const char* (*version)(void); };
static const void* get_api(unsigned version) {
  const struct Base* (*real)(void) = dlsym(dlopen(LIBRARY, RTLD_NOW), "OrtGetApiBase");
  return version <= MINOR ? real()->get_api(version) : 0;
}
static const char* version(void) { return VERSION; }
const struct Base* OrtGetApiBase(void) { static const struct Base base = {get_api, version}; return &base; }
"""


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


def search_over_usi(tokin, model, library):
    """Returns the engine's lines up to its bestmove."""
    options = f"setoption name DNN_Model value {model}\nsetoption name DNN_Runtime_File value {library}\n"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(tokin.path, encoding="utf-8", **pipes) as engine:
        print(options + "isready\ngo nodes 100", file=engine.stdin, flush=True)
        lines = [engine.stdout.readline()]
        while lines[-1] and not lines[-1].startswith("bestmove"):
            lines.append(engine.stdout.readline())
        assert engine.communicate() == ("", "")
    return lines


def test_it_searches_over_usi(tokin, tmp_path):
    lines = search_over_usi(tokin, saved(tmp_path), LIBRARY)
    assert "attention.onnx on ONNX Runtime" in lines[0] and " nodes 100 " in lines[-2]
    assert lines[-1].split()[1] in map(cshogi.move_to_usi, cshogi.Board().legal_moves)


def test_it_plays_itself_and_gives_the_same_values_at_any_batch_size(tokin, tmp_path):
    flags = ["--model", saved(tmp_path), *RUNTIME]
    tokin.json("selfplay", *flags, "--games", 4, "--playouts", 4, "--max-moves", 50, "--out", tmp_path / "a.hcpe3")
    alone, together = (tokin.json("agree", tmp_path / "a.hcpe3", *flags, "--batch-size", size) for size in (1, 7))
    assert alone["positions"] > 20 and alone["value_mse"] == pytest.approx(together["value_mse"], 1e-3)
    assert tokin.json("doctor", *flags)["ok"]


def old_runtime(folder, minor):
    library = folder / f"libonnxruntime.so.1.{minor}"
    macros = [f"-DMINOR={minor}", f'-DVERSION="1.{minor}.1"', f'-DLIBRARY="{LIBRARY}"']
    command = ["cc", "-shared", "-fPIC", "-include", "dlfcn.h", *macros, "-o", library, "-xc", "-"]
    subprocess.run(command, input=OLD_RUNTIME, encoding="utf-8", check=True)
    return library


def test_the_oldest_runtime_is_1_14(tokin, tmp_path):
    command = ["eval", "--model", saved(tmp_path), "--runtime-file"]
    assert tokin.json(*command, old_runtime(tmp_path, 14))["value"] == tokin.json(*command, LIBRARY)["value"]
    error = tokin.error(*command, old_runtime(tmp_path, 13))
    assert "its version, 1.13.1, is too old" in error and "1.14 or later" in error


def test_only_functions_of_1_14_are_called(cmake_variable):
    header = Path(cmake_variable("TOKIN_ONNXRUNTIME_HEADER")).read_text(encoding="utf-8")
    # Each version appends to this table, and notes the version before each function that it adds.
    table = header.split("struct OrtApi {")[1].split(r"\since Version 1.15")[0]
    table = re.sub(r"/\*.*?(\*/|\Z)|//[^\n]*", "", table, flags=re.DOTALL)
    offered = set(re.findall(r"\w+", re.sub(r"ORT_CLASS_RELEASE\(", "Release", table)))
    assert "Run" in offered and "RunAsync" not in offered
    sources = (Path(__file__).parents[2] / "nn/backends/onnxruntime").glob("*.cpp")
    code = "".join(source.read_text(encoding="utf-8") for source in sources)
    called = set(re.findall(r"\b(?:api_?|functions_)->(\w+)", code))
    assert {"Run", "ReleaseStatus"} <= called <= offered


def test_a_refusal_says_what_to_do(tokin, tmp_path):
    model = ["eval", "--model", saved(tmp_path)]
    error = tokin.error(*model, "--runtime-file", tmp_path / "none.so")
    assert "unsupported layout" in error and "cannot be loaded" in error and "onnxruntime-cpp" in error
    assert "the onnxruntime back end may run it" in tokin.error(*model, "--backend", "cpu")
    assert "on directml: this build of it lacks" in tokin.error(*model, *RUNTIME, "--provider", "directml")
    assert "no input2 of 57 or 119" in tokin.error("eval", "--model", saved(tmp_path, flags=5), *RUNTIME)
    model[-1].write_bytes(b"damaged")
    assert "ONNX Runtime" not in tokin.error(*model, *RUNTIME)


def test_a_gui_and_the_doctor_also_say_how_to_install_it(tokin, tmp_path):
    model, missing = saved(tmp_path), tmp_path / "none.so"
    assert re.match("info string .*cannot be loaded.*onnxruntime-cpp", search_over_usi(tokin, model, missing)[0])
    checks = json.loads(tokin.run("doctor", "--json", "--model", model, "--runtime-file", missing).stdout)["checks"]
    assert "onnxruntime-cpp" in checks["evaluator"]["remedy"]
