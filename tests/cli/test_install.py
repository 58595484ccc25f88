import os
import shutil
import subprocess

import cshogi
import pytest


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8", **options).stdout


def check_that_it_plays(prefix, build, tmp_path):
    """Moves the installation to another folder, and has it play when started through a link on the PATH."""
    moved = prefix.rename(tmp_path / "将棋 engine")
    links = tmp_path / "links"
    links.mkdir()
    (links / "tokin").symlink_to(moved / "bin" / "tokin")
    options = {"cwd": links, "env": {"PATH": str(links), "CUDA_VISIBLE_DEVICES": ""}, "encoding": "utf-8"}
    with subprocess.Popen("tokin", stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as engine:
        print("usi\nisready\nposition startpos\ngo nodes 2", file=engine.stdin, flush=True)
        move = next(line for line in engine.stdout if line.startswith("bestmove")).split()[1]
        engine.communicate()
    assert move in map(cshogi.move_to_usi, cshogi.Board().legal_moves)
    home = moved / "lib" / "tokin"
    assert (home / "book" / "openings.sfen").read_bytes() == (build / "book" / "openings.sfen").read_bytes()


def test_an_installation_can_be_moved(build, tmp_path):
    # DESTDIR is how CPack and distributions install.
    output_of("cmake", "--install", build, "--prefix", "/opt", env={**os.environ, "DESTDIR": str(tmp_path)})
    check_that_it_plays(tmp_path / "opt", build, tmp_path)


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_deb_plays_and_depends_on_no_nvidia_package(build, tmp_path):
    quick = "CPACK_DEBIAN_COMPRESSION_TYPE=zstd"
    output_of("cpack", "-G", "DEB", "-D", quick, "-B", tmp_path, cwd=build)
    (package,) = tmp_path.glob("*.deb")
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert "libarchive" in depends
    assert not any(word in depends for word in ("cuda", "cudnn", "cublas", "nvidia"))
    output_of("dpkg-deb", "--extract", package, tmp_path / "root")
    check_that_it_plays(tmp_path / "root" / "usr", build, tmp_path)
