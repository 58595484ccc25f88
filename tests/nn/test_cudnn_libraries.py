"""How the program finds cuDNN and cuBLAS, with stand-ins for them and for the driver."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PARTS = ["", "_graph", "_engines_precompiled", "_engines_runtime_compiled", "_heuristic"]
CUDNN = [f"libcudnn{part}.so.9" for part in PARTS]
CUBLAS = ["libcublasLt.so.12", "libcublas.so.12"]


@pytest.fixture(autouse=True)
def needs_the_back_end(cmake_variable):
    if not cmake_variable("TOKIN_CUDNN_HEADERS"):
        pytest.skip("built without the cuDNN back end")


@pytest.fixture
def install(build):
    def copy_stand_in(folder, names):
        folder.mkdir(parents=True, exist_ok=True)
        for name in names:
            shutil.copy(build / "stand-in" / "libstand_in_cudnn.so", folder / name)

    return copy_stand_in


@pytest.fixture
def environment(build):
    return {**os.environ, "LD_LIBRARY_PATH": str(build / "stand-in")}


@pytest.fixture
def run(tokin, tiny_model, environment, tmp_path):
    """Runs a copy of the program that lies in `tmp_path`."""
    program = type(tokin)(shutil.copy(tokin.path, tmp_path))
    flags = ["--model", tiny_model, "--kernel", "cudnn"]
    return lambda *command, **more: program.run(*command, *flags, env={**environment, **more})


def test_libraries_beside_the_program_are_used(run, install, tmp_path):
    install(tmp_path, CUDNN + CUBLAS)
    assert "cuDNN 9.99, fp16-tc" in run("eval").stderr


def test_nvidias_packages_beside_the_program_are_used(run, install, tmp_path):
    install(tmp_path / "nvidia/cudnn/lib", CUDNN)
    install(tmp_path / "nvidia/cublas/lib", CUBLAS)
    assert "cuDNN 9.99, fp16-tc" in run("eval").stderr


def test_the_python_package_uses_nvidias_packages_beside_it(package, install, environment, tiny_model, tmp_path):
    shutil.copytree(Path(package.__file__).parent, tmp_path / "tokin")
    install(tmp_path / "nvidia/cudnn/lib", CUDNN)
    install(tmp_path / "nvidia/cublas/lib", CUBLAS)
    script = f"import tokin; print(tokin.Engine({str(tiny_model)!r}, kernel='cudnn', backend='cuda'))"
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, encoding="utf-8")
    assert "cuDNN 9.99" in said


@pytest.mark.parametrize("damaged", ["libcudnn.so.9", "libcudnn_heuristic.so.9", "libcublas.so.12"])
def test_the_doctor_names_the_file_and_where_to_get_it(run, install, tmp_path, damaged):
    install(tmp_path, CUDNN + CUBLAS)
    # A missing one might be found in the system's folders.
    (tmp_path / damaged).write_text("not a library")
    checks = json.loads(run("doctor", "--json").stdout)["checks"]
    for check in ("cudnn", "gpu"):
        assert f"{damaged} cannot be loaded" in checks[check]["finding"]
    assert f'pip install --target "{tmp_path}" nvidia-cudnn-cu12' in checks["gpu"]["remedy"]
    assert checks["evaluator"]["finding"].startswith("CPU")


def test_libraries_for_a_later_cuda_than_the_drivers_are_refused(run, install, tmp_path):
    install(tmp_path, CUDNN + CUBLAS)
    assert "the driver is too old" in run("eval", STAND_IN_CUDA="11080").stderr


def test_each_step_names_a_kernel():
    folder = ROOT / "nn/backends/cudnn"
    steps = re.findall(
        r'struct (\w+) \{\s*static constexpr const char\* kKernel = "(\w+)"', (folder / "steps.h").read_text()
    )
    kernels = re.findall(r'extern "C" __global__ void (\w+)\((\w+) step\)', (folder / "kernel.cu").read_text())
    assert len(steps) > 5 and sorted(steps) == sorted((step, name) for name, step in kernels)
