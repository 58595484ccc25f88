"""scripts/run's choice of a compiler for the GPU kernels, with stand-ins for the programs that it calls."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).resolve().parent.parent / "scripts"
PIP = """
while [ "$1" != --target ]; do shift; done
echo "$3" >> "$ROOT/fetched"
mkdir -p "$2/nvidia/cuda_nvrtc/lib" && touch "$2/nvidia/cuda_nvrtc/lib/libnvrtc.so.12"
"""
CMAKE = """
case $3 in -DTOKIN_NVRTC=*) echo "TOKIN_NVRTC:FILEPATH=${3#*=}" > build/CMakeCache.txt ;; esac
"""


class Checkout:
    def __init__(self, root, driver, toolkit=None, cache="", pip=PIP):
        self.root = root
        shutil.copytree(SCRIPTS, root / "scripts")
        self.program("build/tokin", 'echo "started $1"')
        self.program("bin/dpkg-query", "echo install ok installed")
        self.program("bin/cmake", CMAKE)
        self.program("bin/python3", pip)
        header = f"| NVIDIA-SMI 1.2.3    Driver Version: 1.2.3    CUDA Version: {driver}     |"
        self.program("bin/nvidia-smi", f"echo '{header}'" if driver else "exit 9")
        library = "TOKIN_NVRTC-NOTFOUND"
        if toolkit:
            (root / f"libnvrtc.so.{toolkit}").touch()
            (library := root / "libnvrtc.so").symlink_to(f"libnvrtc.so.{toolkit}")
        (root / "build/CMakeCache.txt").write_text(f"{cache}\nTOKIN_NVRTC:FILEPATH={library}\n")
        (root / "build/build.ninja").touch()
        (root / "build-libraries/python/nanobind").mkdir(parents=True)
        (root / "fetched").touch()

    def program(self, name, text):
        path = self.root / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)

    def run(self):
        environment = {"PATH": f"{self.root}/bin:/usr/bin:/bin", "ROOT": str(self.root)}
        done = subprocess.run([self.root / "scripts/run", "usi"], env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, "started usi\n"), done.stderr
        return done.stderr

    def fetched(self):
        return (self.root / "fetched").read_text().split()


@pytest.mark.parametrize(
    ("driver", "toolkit", "version"),
    [
        ("12.0", None, "12.0"),
        ("12.4", "13.0.88", "12.4"),
        ("12.7", None, "12.6"),
        ("12.9", None, "12.9"),
        ("13.1", None, "12.9"),
    ],
)
def test_a_compiler_that_the_driver_accepts_is_fetched_once(tmp_path, driver, toolkit, version):
    checkout = Checkout(tmp_path / "a checkout", driver, toolkit)
    checkout.run()
    checkout.run()
    assert checkout.fetched() == [f"nvidia-cuda-nvrtc-cu12=={version}.*"]
    library = Path(re.search("TOKIN_NVRTC:FILEPATH=(.*)", (checkout.root / "build/CMakeCache.txt").read_text())[1])
    assert library.name == "libnvrtc.so.12"
    assert library.is_file()


@pytest.mark.parametrize(
    "machine",
    [
        {"driver": None},
        {"driver": "13.0", "toolkit": "13.0.88"},
        {"driver": "12.2", "toolkit": "12.6.85"},
        {"driver": "12.4", "cache": "TOKIN_CUDA:STRING=OFF"},
    ],
)
def test_no_compiler_is_fetched_unless_one_is_needed(tmp_path, machine):
    checkout = Checkout(tmp_path, **machine)
    assert checkout.run() == ""
    assert checkout.fetched() == []


@pytest.mark.parametrize(
    ("machine", "cause"),
    [({"driver": "11.8"}, "update it to 525"), ({"driver": "12.4", "pip": "exit 1"}, "could not be fetched")],
)
def test_it_says_why_there_is_no_compiler_and_still_starts(tmp_path, machine, cause):
    assert cause in Checkout(tmp_path, **machine).run()
