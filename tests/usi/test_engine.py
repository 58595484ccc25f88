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

    def run(*commands, encoding="utf-8", **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        environment = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
        with subprocess.Popen(
            tokin.path, cwd=tmp_path, env=environment, encoding=encoding, **pipes | options
        ) as engine:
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


def test_a_networks_ini_applies_though_the_gui_sends_every_default(converse, tiny_model, tmp_path):
    shutil.copy(tiny_model, tmp_path / "net.onnx")
    (tmp_path / "net.onnx.ini").write_text("Eval_Coef=10000\n")
    defaults = re.findall(r"option name (\S+) type \S+ default (\S+)", "\n".join(converse("usi")))
    lines = converse(
        *(f"setoption name {name} value {value}" for name, value in defaults),
        *("setoption name DNN_Model value net.onnx", "isready", "go nodes 1"),
        *(f"setoption name DNN_Model value {tiny_model}", "go nodes 1"),
        *("setoption name Eval_Coef value 1", "setoption name DNN_Model value net.onnx", "go nodes 1"),
    )
    from_ini, by_default, chosen = map(int, re.findall(r" cp -?(\d+) .*\nbestmove", "\n".join(lines)))
    assert from_ini > 10 * by_default > 10 * chosen


def test_a_networks_ini_names_no_library_and_no_file(converse, tiny_model, tmp_path):
    shutil.copy(tiny_model, tmp_path / "net.onnx")
    settings = {"DNN_Backend": "onnxruntime", "DNN_Runtime_File": "./other.so", "Log_File": "log", "OwnBook": "true"}
    (tmp_path / "net.onnx.ini").write_text("".join(f"{name}={value}\n" for name, value in settings.items()))
    lines = converse("setoption name DNN_Model value net.onnx", "isready", "go nodes 1")
    for number, name in enumerate(settings):
        assert lines[number].startswith(f"info string warning: net.onnx.ini: line {number + 1}: {name} is ignored")
    assert "1x8 relu on CPU" in str(lines) and "error" not in str(lines) and not (tmp_path / "log").exists()


@pytest.mark.parametrize("on_disk", ["utf-8", "cp932"])
def test_files_named_in_shift_jis_open(converse, tiny_model, tmp_path, on_disk):
    def named(name):
        return tmp_path / os.fsdecode(name.encode(on_disk))

    named("ソフト").mkdir()
    shutil.copy(tiny_model, named("ソフト/評価 表.onnx"))
    named("ソフト/評価 表.onnx.ini").write_text("Other=1\n")
    named("ソフト/定跡.db").write_text(f"sfen {cshogi.STARTING_SFEN}\n1g1f\n")
    options = {"DNN_Model": "評価 表.onnx", "Book_File": "定跡.db", "Log_File": "記録.txt"}
    lines = converse(
        *(f"setoption name {option} value ソフト/{name}" for option, name in options.items()),
        *("setoption name OwnBook value true", "isready", "go nodes 1"),
        encoding="cp932",
    )
    assert "there is no option 'Other'" in lines[0] and "error" not in str(lines)
    assert lines[-1] == "bestmove 1g1f" and named("ソフト/記録.txt").exists()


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


@pytest.mark.parametrize("name", ["book.db", "book.bin"])
def test_a_book_move_without_a_score_shows_none(converse, tokin, tiny_model, tmp_path, name):
    (tmp_path / "games.usi").write_text("startpos moves 1g1f resign\n")
    tokin.json("book", "build", tmp_path / "games.usi", "--out", tmp_path / name)
    (tmp_path / "even.db").write_text(f"sfen {cshogi.STARTING_SFEN}\n1g1f none 0 0 1\n")
    lines = converse(
        *(f"setoption name DNN_Model value {tiny_model}", "setoption name OwnBook value true"),
        *(f"setoption name Book_File value {name}", "go", "setoption name Book_File value even.db", "go"),
    )
    assert lines[-4::2] == ["info nodes 0 pv 1g1f", "info nodes 0 score cp 0 pv 1g1f"]


def test_a_position_pasted_into_a_large_book_is_found(converse, tiny_model, tmp_path):
    with (tmp_path / "book.db").open("w") as book:
        for index, hands in enumerate(sorted(f"{own}P{other}p" for own in range(2, 10) for other in range(2, 10))):
            book.write(f"sfen 4k4/9/9/9/9/9/9/9/4K4 b {hands} 1\nP*5e none 7 0 1\n" + f"# {'x' * 1000}\n" * 550)
            if index == 21:
                book.write(f"sfen {cshogi.STARTING_SFEN}\n1g1f none 5 0 1\n")
        assert book.tell() > 32 << 20
    options = {"DNN_Model": tiny_model, "OwnBook": "true", "Book_File": "book.db"}
    lines = converse(
        *(f"setoption name {option} value {value}" for option, value in options.items()),
        *("go nodes 1", "position sfen 4k4/9/9/9/9/9/9/9/4K4 b 9P2p 1", "go nodes 1"),
    )
    assert lines[-4::2] == ["info nodes 0 score cp 5 pv 1g1f", "info nodes 0 score cp 7 pv P*5e"]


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
