"""Input past each limit of docs/limits.md is refused, in little memory and processor time."""

import lzma
import subprocess
import sys
import zipfile

import onnx
import pytest
from onnx import TensorProto, helper

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's resource limits")

# The time is there only to stop a reader that would never end.
CAPPED = ["sh", "-c", 'ulimit -v 200000; ulimit -t 60; exec "$@"', "sh"]


@pytest.fixture
def refusal(tokin, tmp_path):
    def run(*arguments):
        done = subprocess.run([*CAPPED, tokin.path, *arguments], cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 1, done.stderr
        return done.stderr

    return run


def zeros(path, size):
    """A sparse file, which takes no room."""
    with path.open("wb") as file:
        file.truncate(size)
    return path


@pytest.mark.parametrize(
    ("name", "command"),
    [
        *((name, ["convert", "--out", "out.usi"]) for name in ["a.csa", "a.kif", "a.usi"]),
        ("a.sfen", ["mate", "--file"]),
        *((name, ["selfplay", "--games", "1", "--out", "out.hcpe3", "--openings"]) for name in ["a.sfen", "a.db"]),
    ],
)
def test_a_line_larger_than_the_memory(refusal, tmp_path, name, command):
    path = zeros(tmp_path / name, 250_000_000)
    assert f"{name}: line 1: the line is longer than 1048576 bytes" in refusal(*command, path)


def test_the_engine_goes_on_after_a_line_larger_than_its_memory(tokin, tmp_path):
    path = zeros(tmp_path / "commands", 250_000_000)
    with path.open("ab") as file:
        file.write(b"\nusi\n")
    with path.open("rb") as file:
        lines = subprocess.check_output([*CAPPED, tokin.path], stdin=file, text=True).splitlines()
    assert (lines[0], lines[-1]) == ("info string error: the line is longer than 1048576 bytes", "usiok")


@pytest.mark.parametrize("kind", ["usi", "csa", "kif"])
def test_the_longest_game_is_read_and_a_longer_one_is_not(tokin, refusal, tmp_path, kind):
    def saved(plies):
        start, moves = {
            "usi": ("startpos moves", [" 5i5h", " 5a5b", " 5h5i", " 5b5a"]),
            "csa": ("PI\n+", ["\n+5958OU", "\n-5152OU", "\n+5859OU", "\n-5251OU"]),
            "kif": ("手合割：平手", ["\n{} ５八玉(59)", "\n{} ５二玉(51)", "\n{} ５九玉(58)", "\n{} ５一玉(52)"]),
        }[kind]
        path = tmp_path / f"a.{kind}"
        path.write_text(start + "".join(moves[ply % 4].format(ply + 1) for ply in range(plies)), "utf-8")
        return path

    assert tokin.json("convert", saved(10_000), "--out", tmp_path / "out.usi")["positions"] == 10_000
    assert "more than 10000 moves" in refusal("convert", saved(10_001), "--out", "out.usi")


def test_the_engine_refuses_a_game_that_is_too_long(tokin):
    done = tokin.run(input="position startpos moves" + " 5i5h 5a5b 5h5i 5b5a" * 2500 + " 5i5h\n")
    assert done.stdout == "info string error: the game has more than 10000 moves\n"


@pytest.mark.parametrize(
    ("name", "piece", "count", "cause"),
    [
        ("a.hcpe3", b"\xff", 100, "65535 moves, more than 10000"),
        ("a.csa", b"'" + b"x" * 9999 + b"\n", 2000, "the game is longer than 16777216 bytes"),
        ("a.csa", b"'\n'\n'\nV2\n", 1_500_000, "more than 10000 comments"),
        ("a.kif", b"*\n", 5_000_000, "more than 10000 comments"),
        ("a.kif", b"x\n", 5_000_000, "more than 1000 faults"),
    ],
    ids=["moves", "bytes", "csa-comments", "kif-comments", "kif-warnings"],
)
def test_a_game_that_is_too_large(refusal, tmp_path, name, piece, count, cause):
    (tmp_path / name).write_bytes(piece * count)
    assert cause in refusal("convert", name, "--out", "out.usi")


def test_an_archive_that_expands_to_eight_gigabytes(refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.usi.xz", lzma.compress((b"#" * 65535 + b"\n") * 128, preset=1) * 1000)
    assert "more than 1000 times its size" in refusal("convert", "a.zip", "--out", "out.usi")


class TestModels:
    @pytest.fixture
    def load(self, refusal):
        return lambda: refusal("eval", "--backend", "cpu", "--model", "a.onnx")

    @staticmethod
    def save(folder, nodes, tensors):
        onnx.save(helper.make_model(helper.make_graph(nodes, "network", [], [], tensors)), folder / "a.onnx")

    @staticmethod
    def external(name, size):
        tensor = TensorProto(name=name, dims=[size], data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="weights")
        return tensor

    @pytest.mark.parametrize(("size", "cause"), [(2 * 10**9 + 1, "the limit is 2000000000"), (10**9, "not an ONNX")])
    def test_a_large_file(self, load, tmp_path, size, cause):
        zeros(tmp_path / "a.onnx", size)
        assert cause in load()

    @pytest.mark.parametrize(("count", "cause"), [(2**17, "more than 100000 nodes"), (2**22, "far more parts")])
    def test_too_many_nodes(self, load, tmp_path, count, cause):
        # Protocol Buffers merge the messages that follow each other.
        thousand = onnx.ModelProto(graph=onnx.GraphProto(node=[onnx.NodeProto()] * 1024)).SerializeToString()
        (tmp_path / "a.onnx").write_bytes(thousand * (count // 1024))
        assert cause in load()

    def test_tensors_that_share_their_bytes(self, load, tmp_path):
        zeros(tmp_path / "weights", 40_000_000)
        self.save(tmp_path, [], [self.external(f"w{number}", 10**7) for number in range(51)])
        assert "more than 500000000 weights" in load()

    def test_layers_that_share_a_tensor(self, load, tmp_path):
        zeros(tmp_path / "weights", 40_000_000)
        nodes = [helper.make_node("Conv", [f"x{number}", "v"], [f"x{number + 1}"]) for number in range(51)]
        self.save(tmp_path, [helper.make_node("Identity", ["w"], ["v"]), *nodes], [self.external("w", 10**7)])
        assert "more than 500000000 weights" in load()

    def test_a_weights_file_far_larger_than_its_tensor(self, load, tmp_path):
        zeros(tmp_path / "weights", 10**9)
        self.save(tmp_path, [], [self.external("w", 5)])
        assert "too many for its shape" in load()
