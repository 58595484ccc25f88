import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import cshogi
import pytest

FAULTS = Path(__file__).parents[1] / "cli" / "faults"


@pytest.fixture
def converse(tokin, tmp_path):
    """Sends each line to a new engine, and after a go waits for its answer. Returns all that it said."""

    def run(*commands, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
        with subprocess.Popen(tokin.path, cwd=tmp_path, env=environment, encoding="utf-8", **pipes | options) as engine:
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
    assert not re.search("No such file|not found|Permission denied", str(lines)), "xboard would give up"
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


def test_settings_beside_a_network_as_people_write_them(converse, tiny_model, tmp_path):
    texts = {
        "a.onnx": "[search]\n; one\n# two\nC_inti=100\nMate_Root_Search=33\nConst_Playout = 7 ; few\n",
        "b.onnx": "C_base=many\nConst_Playout=9\n",
    }
    commands = ["setoption name Search_Extension value 0"]
    for name, text in texts.items():
        shutil.copy(tiny_model, tmp_path / name)
        (tmp_path / f"{name}.ini").write_text(text)
        commands += [f"setoption name DNN_Model value {name}", "go"]
    lines = converse(*commands)
    notices = [line for line in lines if ".ini" in line]
    assert notices[0] == "info string warning: a.onnx.ini: line 4: there is no option 'C_inti'"
    assert len(notices) == 2 and notices[1].startswith("info string error: b.onnx.ini: line 1: ")
    assert re.findall(r" nodes (\d+) .*\nbestmove", "\n".join(lines)) == ["7", "9"]


def test_each_line_of_a_multipv_has_its_own_score(converse):
    lines = converse(
        *("setoption name MultiPV value 10", "setoption name PV_Interval value 0"),
        *("position startpos moves 7g7f 3c3d 8h2b+", "go nodes 100"),
    )
    scores = {move: int(score) for score, move in re.findall(r" score cp (\S+) pv (\S+)", "\n".join(lines))}
    assert len(scores) == 10
    assert all(score < scores["3a2b"] - 300 for move, score in scores.items() if not move.endswith("2b")), scores


@pytest.mark.parametrize("threads", range(7))
def test_go_is_answered_when_threads_cannot_start(converse, tiny_model, threads):
    def leave_room_for_stacks():
        stack = 4 << 30
        resource.setrlimit(resource.RLIMIT_STACK, (stack, stack))
        resource.setrlimit(resource.RLIMIT_AS, (threads * stack + stack // 2,) * 2)

    lines = converse(
        *(f"setoption name DNN_Model value {tiny_model}", "setoption name DNN_Backend value cpu"),
        *("setoption name USI_Hash value 8", "go nodes 5", "go infinite\nstop", "go ponder byoyomi 50\nponderhit"),
        preexec_fn=leave_room_for_stacks,
    )
    assert sum(line.startswith("bestmove") for line in lines) == 3
    assert threads > 2 or any("error: cannot start a thread" in line for line in lines)


@pytest.mark.parametrize("last", [b"quit\n", b""])
def test_it_ends_though_nobody_reads_its_output(tokin, tiny_model, last):
    with subprocess.Popen(tokin.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
        try:
            engine.stdin.write(f"setoption name DNN_Model value {tiny_model}\n".encode())
            engine.stdin.write(b"usi\n" * 200 + b"go infinite\n" + last)
            engine.stdin.flush() if last else engine.stdin.close()
            assert engine.wait(timeout=60) == 0
        finally:
            engine.kill()


def test_a_book_move_that_loses_by_perpetual_check_is_not_played(converse, tiny_model):
    options = {"DNN_Model": tiny_model, "OwnBook": 1, "Book_File": FAULTS / "book-repeat.db"}
    start, cycle = "position sfen 7k1/9/7R1/9/9/9/9/9/K8 w - 1 moves", " 2a1a 2c1c 1a2a 1c2c"
    lines = converse(
        *(f"setoption name {option} value {value}" for option, value in options.items()),
        *(f"{start} 2a1a", "go nodes 50", f"{start}{cycle * 2} 2a1a 2c1c 1a2a", "go nodes 50"),
    )
    assert " nodes 0 " in lines[lines.index("bestmove 2c1c") - 1]
    assert " nodes 50 " in lines[-2] and lines[-1] not in ("bestmove 1c2c", "bestmove resign")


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


def test_the_log_has_each_line_with_its_time(converse, tiny_model, tmp_path):
    log = "setoption name Log_File value "
    lines = converse(log + ".", log + "logs/a.txt", f"setoption name DNN_Model value {tiny_model}", "go nodes 1")
    assert lines[0].startswith("info string error: cannot open the log")
    logged = re.findall(
        r"^\d{4}-\d\d-\d\d [\d:]{8}\.\d{3} (.*)", (tmp_path / "logs" / "a.txt").read_text(), re.MULTILINE
    )
    assert logged[1:] == ["> go nodes 1", *(f"< {line}" for line in lines[1:])]


def test_the_manual_lists_every_option(tokin):
    manual = Path(__file__).parents[2] / "docs" / "engine.md"
    assert tokin.run("options").stdout in manual.read_text(encoding="utf-8")
