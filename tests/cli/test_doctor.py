import json
import os
import shutil

import pytest

NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


def examine(program, *arguments, env=NO_GPU):
    done = program.run("doctor", "--json", *arguments, env=env)
    report = json.loads(done.stdout)
    assert done.returncode == (0 if report["ok"] else 1)
    assert all(("remedy" in check) == (check["status"] != "ok") for check in report["checks"].values())
    return report["ok"], report["checks"]


@pytest.fixture
def bare(tokin, tmp_path):
    """The program without the files that come with it."""
    return type(tokin)(shutil.copy(tokin.path, tmp_path))


def test_a_machine_without_a_gpu_is_only_warned(tokin, tiny_model):
    ok, checks = examine(tokin, "--model", tiny_model, "--batch-size", 3)
    assert ok
    assert {name for name, check in checks.items() if check["status"] != "ok"} == {"gpu"}
    assert "1x8" in checks["model"]["finding"]
    assert "DNN_Batch_Size=3" in checks["settings"]["finding"]
    assert "8 positions" in checks["outputs"]["finding"]


def test_a_missing_gpu_is_a_fault_only_when_asked_for(tokin, tiny_model):
    ok, checks = examine(tokin, "--model", tiny_model, "--backend", "cuda")
    assert (ok, checks["gpu"]["status"]) == (False, "fault")
    assert "falling back" not in checks["gpu"]["finding"]
    ok, checks = examine(tokin, "--model", tiny_model, "--backend", "cpu")
    assert ok
    assert "gpu" not in checks


@pytest.mark.parametrize(
    ("machine", "flags", "remedy"),
    [
        ({"STAND_IN_FAULT": "cuInit"}, [], "CUDA_VISIBLE_DEVICES"),
        ({"STAND_IN_GPUS": "GTX 1080,61,20,2"}, [], "older than Turing"),
    ],
)
def test_each_obstacle_to_a_gpu_has_its_remedy(bare, build, tiny_model, tmp_path, machine, flags, remedy):
    (tmp_path / "libcudnn.so.9").write_text("not a library")
    environment = {"LD_LIBRARY_PATH": str(build / "stand-in"), **machine}
    assert remedy in examine(bare, "--model", tiny_model, *flags, env=environment)[1]["gpu"]["remedy"]


def test_a_gpu_that_computes_wrongly_is_a_fault(bare, build, tiny_model):
    ok, checks = examine(bare, "--model", tiny_model, env={"LD_LIBRARY_PATH": str(build / "stand-in")})
    if "built without CUDA" in checks.get("gpu", {}).get("finding", ""):
        assert "-DTOKIN_CUDA=ON" in checks["gpu"]["remedy"]
    else:
        assert (ok, checks["outputs"]["status"]) == (False, "fault")


def test_missing_shipped_files_are_named(bare):
    ok, checks = examine(bare)
    assert not ok
    assert "default.onnx" in checks["model"]["finding"]
    assert "Install Tokin again" in checks["model"]["remedy"]
    assert "openings.sfen" in checks["openings"]["finding"]


def test_a_missing_model_is_told_from_a_broken_one(tokin, tiny_model, tmp_path):
    model = tmp_path / "net.onnx"
    assert "Correct the path" in examine(tokin, "--model", model)[1]["model"]["remedy"]
    model.write_bytes(tiny_model.read_bytes()[:1000])
    done = tokin.run("doctor", "--model", model)
    assert done.returncode == 1
    assert "export the network again" in done.stdout
