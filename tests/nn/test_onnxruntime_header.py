"""How the build finds ONNX Runtime's header, in a small project of that back end alone. A folder plays conda-forge."""

import hashlib
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
HEADER = "onnxruntime_c_api.h"
PROJECT = f"""
cmake_minimum_required(VERSION 3.22)
project(trial LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_FIND_ROOT_PATH ${{PROJECT_SOURCE_DIR}}/system)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
file(GLOB sources onnxruntime/*.cpp)
add_executable(tokin_nn main.cpp ${{sources}})
target_include_directories(tokin_nn PRIVATE "{ROOT}")
target_link_libraries(tokin_nn fmt)
include("{ROOT}/cmake/conda_headers.cmake")
include(onnxruntime/header.cmake)
"""
MAIN = """
#include "io/error.h"
#include "nn/backends/onnxruntime/api.h"
int main() try { tokin::nn::onnxruntime::Api api(""); } catch (const tokin::Error& error) {
  fmt::print("{}\\n{}\\n", error.what(), error.remedy());
}
"""


def write_header(folder, version):
    folder.mkdir(parents=True)
    (folder / HEADER).write_text(f"#define ORT_API_VERSION {version}\n")
    return folder / HEADER


class Checkout:
    def __init__(self, folder):
        self.root = folder / "a checkout"
        self.mirror = folder / "mirror"
        shutil.copytree(ROOT / "nn/backends/onnxruntime", self.root / "onnxruntime")
        (self.root / "CMakeLists.txt").write_text(PROJECT)
        (self.root / "main.cpp").write_text(MAIN)

        # The mirror gets a package of our own, and the script that package's checksum.
        script = self.root / "onnxruntime/header.cmake"
        name = re.search(r"set\(onnxruntime_package linux-64/(.*)\)", script.read_text())[1]
        self.package = self.mirror / "linux-64" / f"{name}.conda"
        write_header(self.package.parent / "include/onnxruntime/core/session", 24)
        inner = f"pkg-{name}.tar.zst"
        for archive in ([inner, "--zstd", "include"], [self.package, "--format=zip", inner]):
            subprocess.run(["cmake", "-E", "tar", "c", *archive], cwd=self.package.parent, check=True)
        checksum = hashlib.sha256(self.package.read_bytes()).hexdigest()
        script.write_text(re.sub("[0-9a-f]{64}", checksum, script.read_text()))

    def configure(self, build="build", wish="AUTO"):
        """Returns the exit status, and the warnings and errors on one line."""
        variables = [f"-DTOKIN_ONNXRUNTIME={wish}", f"-DTOKIN_CONDA_FORGE={self.mirror.as_uri()}"]
        command = ["cmake", "-G", "Ninja", "-B", build, *variables]
        done = subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8")
        return done.returncode, " ".join(done.stderr.split())

    def header(self, build="build"):
        cache = (self.root / build / "CMakeCache.txt").read_text()
        return re.search("TOKIN_ONNXRUNTIME_HEADER:INTERNAL=(.*)", cache)[1]


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def test_one_download_serves_every_build_folder(checkout):
    assert checkout.configure() == (0, "")
    checkout.package.unlink()
    assert checkout.configure("another") == (0, "")
    (kept,) = (checkout.root / "build-libraries").glob("*/*")
    assert checkout.header() == checkout.header("another") == str(kept)


def test_the_systems_header_is_taken_unless_it_is_too_old(checkout):
    installed = write_header(checkout.root / "system/usr/include/onnxruntime", 14)
    assert checkout.configure() == (0, "")
    assert checkout.header() == str(installed) and not (checkout.root / "build-libraries").exists()
    installed.write_text("#define ORT_API_VERSION 13\n")
    assert checkout.configure() == (0, "")
    assert "build-libraries" in checkout.header()


def test_a_checkout_that_cannot_keep_the_header_leaves_it_in_the_build_folder(checkout):
    # Unlike missing permissions, a file in the folder's place also stops root.
    (checkout.root / "build-libraries").touch()
    assert checkout.configure() == (0, "")
    assert Path(checkout.header()).is_relative_to(checkout.root / "build")


def test_a_package_with_another_checksum_is_not_used_and_the_next_run_tries_again(checkout):
    package = checkout.package.read_bytes()
    checkout.package.write_bytes(package[:-1])
    status, warning = checkout.configure()
    assert status == 0 and "has the SHA-256" in warning
    assert checkout.header() == "" and not list((checkout.root / "build-libraries").iterdir())
    checkout.package.write_bytes(package)
    assert checkout.configure(wish="OFF") == (0, "") and checkout.header() == ""
    assert checkout.configure(wish="ON") == (0, "") and checkout.header().endswith(HEADER)


def test_offline_it_builds_and_the_back_end_says_what_to_do(checkout):
    checkout.package.unlink()
    status, error = checkout.configure(wish="ON")
    assert status == 1 and "could not be downloaded" in error
    status, warning = checkout.configure()
    assert status == 0 and "Building without the ONNX Runtime back end" in warning
    subprocess.run(["cmake", "--build", checkout.root / "build"], check=True)
    said = subprocess.check_output(checkout.root / "build/tokin_nn", encoding="utf-8")
    assert "built without that back end" in said and "-DTOKIN_ONNXRUNTIME=ON" in said
