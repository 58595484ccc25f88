"""ONNX Runtime's providers for GPUs. A wrapper of Python's library claims to have CUDA's, and notes each run's size."""

import os
import subprocess
from itertools import takewhile
from pathlib import Path

import onnxruntime
import pytest
from onnx_oracle import assert_agrees_with_onnx_runtime

LIBRARY = next((Path(onnxruntime.__file__).parent / "capi").glob("libonnxruntime.so*"))
WRAPPER = """
#include <dlfcn.h>
#include <onnxruntime_c_api.h>
#include <stdio.h>

static const OrtApi* real;
static OrtApi api;
static char* names[] = {"CUDAExecutionProvider"};

static OrtStatus* list(char*** found, int* count) { *found = names; *count = 1; return 0; }
static OrtStatus* release(char** found, int count) { return 0; }
static OrtStatus* make_tensor(const OrtMemoryInfo* memory, void* data, size_t bytes, const int64_t* shape, size_t rank,
                              ONNXTensorElementDataType type, OrtValue** out) {
  FILE* sizes = fopen(SIZES, "a");
  fprintf(sizes, "%d\\n", (int)shape[0]);
  fclose(sizes);
  return real->CreateTensorWithDataAsOrtValue(memory, data, bytes, shape, rank, type, out);
}
static const OrtApi* get_api(uint32_t version) {
  const OrtApiBase* (*base)(void) = dlsym(dlopen(LIBRARY, RTLD_NOW), "OrtGetApiBase");
  api = *(real = base()->GetApi(version));
  api.GetAvailableProviders = list;
  api.ReleaseAvailableProviders = release;
  api.CreateTensorWithDataAsOrtValue = make_tensor;
  return &api;
}
static const char* version(void) { return "1.99"; }
const OrtApiBase* OrtGetApiBase(void) { static const OrtApiBase base = {get_api, version}; return &base; }
OrtStatus* OrtSessionOptionsAppendExecutionProvider_CUDA(OrtSessionOptions* options, int device) { return 0; }
"""
NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


@pytest.fixture
def wrapper(cmake_variable, tmp_path):
    header = cmake_variable("TOKIN_ONNXRUNTIME_HEADER")
    if not header:
        pytest.skip("built without the ONNX Runtime back end")
    macros = [f'-DLIBRARY="{LIBRARY}"', f'-DSIZES="{tmp_path}/sizes"', f"-I{Path(header).parent}"]
    command = ["cc", "-shared", "-fPIC", *macros, "-o", tmp_path / "wrapper.so", "-x", "c", "-"]
    subprocess.run(command, input=WRAPPER, encoding="ascii", check=True)
    return tmp_path / "wrapper.so"


def test_they_come_before_the_cpu_and_padding_changes_no_result(tokin, wrapper, tiny_model):
    def evaluate(model, sfens):
        flags = ["--runtime-file", wrapper, *(f"--sfen={sfen}" for sfen in sfens)]
        return tokin.json("eval", "--model", model, *flags, env=NO_GPU)["results"]

    assert_agrees_with_onnx_runtime(evaluate, tiny_model)
    said = tokin.run("eval", "--model", tiny_model, "--runtime-file", wrapper, env=NO_GPU).stderr
    assert "cuda provider" in said and "warning" not in said
    assert "on CPU" in tokin.run("eval", "--model", tiny_model, "--runtime-file", LIBRARY, env=NO_GPU).stderr


def test_a_search_meets_no_size_that_was_not_run_at_load(tokin, wrapper, tiny_model):
    sizes = wrapper.with_name("sizes")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(tokin.path, env=NO_GPU, **pipes) as engine:

        def sizes_until(answer, command):
            sizes.write_text("")
            print(command, file=engine.stdin, flush=True)
            list(takewhile(lambda line: not line.startswith(answer), engine.stdout))
            return set(map(int, sizes.read_text().split()))

        options = f"setoption name DNN_Model value {tiny_model}\nsetoption name DNN_Runtime_File value {wrapper}\n"
        at_load = sizes_until("readyok", options + "isready")
        in_search = sizes_until("bestmove", "go nodes 1000")
        engine.communicate()
    assert at_load == {8, 16, 32, 64}
    assert len(in_search) > 1 and in_search <= at_load
