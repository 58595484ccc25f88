import os
import shutil
import subprocess
from pathlib import Path

import cshogi
import pytest


@pytest.fixture
def converse(tokin, tmp_path):
    """Sends each line to a new engine, and after a go waits for its answer. Returns all that it said."""

    def run(*commands):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
        with subprocess.Popen(tokin.path, cwd=tmp_path, env=environment, encoding="utf-8", **pipes) as engine:
            lines = []
            for command in commands:
                print(command, file=engine.stdin, flush=True)
                while command.startswith("go") and (line := engine.stdout.readline()):
                    lines.append(line.strip())
                    if line.startswith("bestmove"):
                        break
            rest, errors = engine.communicate()
        assert (engine.returncode, errors) == (0, "")
        return lines + rest.splitlines()

    return run


def test_it_plays_from_any_folder_and_says_where_it_runs(converse):
    lines = converse("usi", "isready", "position startpos", "go nodes 8")
    assert any("falling back to the CPU" in line for line in lines)
    assert lines.index("usiok") < lines.index("readyok")
    assert " nodes 8 " in lines[-2]
    assert lines[-1].split()[1] in map(cshogi.move_to_usi, cshogi.Board().legal_moves)


def test_a_missing_network_is_named_and_can_be_corrected(converse, tiny_model):
    model = "setoption name DNN_Model value "
    lines = converse(model + "no such.onnx", "isready", "go nodes 1", model + str(tiny_model), "go nodes 1")
    assert "no such.onnx" in lines[0]
    assert [line == "bestmove resign" for line in lines if line.startswith("bestmove")] == [True, False]


def test_settings_beside_a_network_apply_unless_the_user_chose(converse, tiny_model, tmp_path):
    shutil.copy(tiny_model, tmp_path / "net.onnx")
    (tmp_path / "net.onnx.ini").write_text("\ufeffConst_Playout=7\r\n\r\nDNN_Other=1\r\nSearch_Extension=false\r\n")
    lines = converse(
        "setoption name DNN_Model value net.onnx", "isready", "go", "setoption name Const_Playout value 9", "go"
    )
    last_infos = [lines[index - 1] for index, line in enumerate(lines) if line.startswith("bestmove")]
    assert [line.split(" nodes ")[1].split()[0] for line in last_infos] == ["7", "9"]

    (tmp_path / "net.onnx.ini").write_text("C_init=100\nC_base=many\n")
    lines = converse("setoption name DNN_Model value net.onnx", "isready")
    assert "net.onnx.ini: line 2: C_base must be" in lines[0]
    assert "1x8 relu on CPU" in lines[-2]

    (tmp_path / "net.onnx.ini").write_text("C_init 100\n")
    lines = converse("setoption name DNN_Model value net.onnx", "isready")
    assert "net.onnx.ini: line 1: " in lines[0] and "is not Name=value" in lines[0]


@pytest.mark.parametrize("name", ["book.db", "book.bin"])
def test_it_plays_from_a_book_up_to_the_ply_limit(converse, tokin, tiny_model, tmp_path, name):
    (tmp_path / "games.usi").write_text("startpos moves 1g1f 9c9d 9g9f resign\n")
    tokin.json("book", "build", tmp_path / "games.usi", "--out", tmp_path / name)
    options = {"DNN_Model": tiny_model, "OwnBook": "true", "Book_File": name, "Max_Book_Ply": 2}
    lines = converse(
        *(f"setoption name {option} value {value}" for option, value in options.items()),
        *("position startpos moves 1g1f", "go nodes 5", "position startpos moves 1g1f 9c9d", "go nodes 5"),
    )
    assert " nodes 0 " in lines[lines.index("bestmove 9c9d") - 1]
    assert " nodes 5 " in lines[-2]


def test_a_missing_book_is_named_and_play_goes_on(converse, tiny_model):
    lines = converse(f"setoption name DNN_Model value {tiny_model}", "setoption name OwnBook value true", "go nodes 3")
    assert "book.bin" in lines[0]
    assert " nodes 3 " in lines[-2]


def test_the_manual_lists_every_option(tokin):
    manual = Path(__file__).parents[2] / "docs" / "engine.md"
    assert tokin.run("options").stdout in manual.read_text(encoding="utf-8")
