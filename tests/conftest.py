import importlib
import json
import os
import re
import subprocess
from pathlib import Path

import onnx
import pytest
from onnx_models import random_model

ROOT = Path(__file__).resolve().parent.parent


class Tokin:
    """Runs the built program."""

    def __init__(self, path):
        self.path = path

    def run(self, *arguments, **options):
        command = [self.path, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", timeout=300, **options)

    def json(self, *arguments, **options):
        done = self.run(*arguments, "--json", **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def error(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 1, done.stdout + done.stderr
        return done.stderr


@pytest.fixture(scope="session")
def build():
    return Path(os.environ.get("TOKIN_BUILD", ROOT / "build")).resolve()


@pytest.fixture(scope="session")
def cmake_variable(build):
    """A variable's value in the build's cache."""
    cache = (build / "CMakeCache.txt").read_text(encoding="utf-8")
    return lambda name: re.search(f"^{name}:[A-Z]+=(.*)", cache, re.MULTILINE)[1]


@pytest.fixture(scope="session")
def tokin(build):
    return Tokin(build / "tokin")


@pytest.fixture(scope="module")
def package(build):
    """`import tokin`, from the build folder."""
    if not list((build / "python" / "tokin").glob("_core*.so")):
        pytest.skip("the Python module is not built")
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(build / "python")
        yield importlib.import_module("tokin")


@pytest.fixture(scope="session")
def public_data():
    """Public test files, which the repository does not contain."""
    folder = Path(os.environ.get("TOKIN_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("no public test files: TOKIN_TEST_DATA names their folder")
    return folder


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Random weights, and fast enough to play whole games on the CPU."""
    path = tmp_path_factory.mktemp("model") / "tiny.onnx"
    onnx.save(random_model(blocks=1, channels=8), path)
    return path
