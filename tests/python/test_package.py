import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import cshogi
import numpy as np
import pytest
from record_samples import Sample

MATE_IN_3 = "3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1"
GAME = Sample.random(4, 90)
SFENS = [board.sfen() for board, _, _ in GAME.replay()]


@pytest.fixture(scope="module")
def engine(package, tiny_model):
    return package.Engine(tiny_model, backend="cpu")


def test_evaluations_are_the_programs(engine, tokin, tiny_model):
    result = engine.evaluate(iter(SFENS * 20))
    assert (result.values.dtype, result.values.shape, len(result.logits)) == (np.float32, (1800,), result.offsets[-1])
    flags = [word for sfen in SFENS for word in ("--sfen", sfen)]
    for index, expected in enumerate(tokin.json("eval", "--model", tiny_model, "--backend", "cpu", *flags)["results"]):
        own = slice(*result.offsets[900 + index : 902 + index])
        logits = dict(zip(map(cshogi.move_to_usi, result.moves[own].tolist()), result.logits[own], strict=True))
        assert (result.values[900 + index], logits) == (
            pytest.approx(expected["value"]),
            pytest.approx(expected["logits"]),
        )
        assert next(iter(result.policy(index))) == next(iter(expected["logits"]))
    assert sum(result.policy(-1).values()) == pytest.approx(1) and len(engine.evaluate([])) == 0


def test_a_position_may_come_in_any_form(engine):
    board = cshogi.Board()
    board.push_usi("7g7f")
    forms = [board, board.sfen(), f"sfen {board.sfen()}", "startpos moves 7g7f", "position startpos moves 7g7f"]
    assert set(engine.evaluate(forms).values) == set(engine.evaluate(board).values)


def test_a_search_gives_each_moves_visits_prior_value_and_line(engine):
    for sfen, moves in [
        (SFENS[9], engine.search(SFENS[9], 60)),
        *zip(SFENS, engine.search_many(SFENS[:30], 60), strict=False),
    ]:
        assert {move.move for move in moves} == set(map(cshogi.move_to_usi, cshogi.Board(sfen).legal_moves))
        assert (sum(move.visits for move in moves), sum(move.prior for move in moves)) == (60, pytest.approx(1, 1e-4))
        board = cshogi.Board(sfen)
        assert 0 <= moves[0].value <= 1 and moves[0].line[0] == moves[0].move
        assert all(board.is_legal(move := board.move_from_usi(usi)) and not board.push(move) for usi in moves[0].line)
    assert [(move.move, move.mate) for move in engine.search(MATE_IN_3)] == [("1f5b+", 3)]
    assert engine.search("4k4/4G4/4P4/9/9/9/9/9/K8 w - 1") == []


def test_a_boards_history_counts(engine):
    board = cshogi.Board()
    for usi in (["5i5h", "5a5b", "5h5i", "5b5a"] * 3)[:-1]:
        board.push_usi(usi)
    assert {move.move: move.value for move in engine.search(board, 400)}["5b5a"] == 0.5
    assert len(board.history) == 11


def test_other_threads_run_during_a_search_and_ctrl_c_ends_it(engine):
    # A shell starts background jobs with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        engine.search("startpos", 3_000_000)
    signal.signal(signal.SIGINT, inherited)
    assert engine.search("startpos", 5)


@pytest.mark.usefixtures("package")
def test_python_exits_cleanly_while_daemon_threads_call_it(build, tiny_model, tmp_path):
    (tmp_path / "a.csa").write_text(GAME.csa())
    script = f"""
import threading, time, tokin
load = lambda: tokin.Engine({str(tiny_model)!r}, backend="cpu")
first, second = load(), load()
started = threading.Barrier(7)

def repeat(call):
    started.wait()
    while True:
        call()

class SlowToFree:
    def __del__(self, sleep=time.sleep):
        sleep(0.3)  # The calls end while Python is shutting down.

tokin.slow = SlowToFree()
for call in (
    load,
    lambda: first.search("startpos", 10**9),
    lambda: second.search("startpos", 20),
    lambda: second.evaluate(["startpos"] * 20),
    lambda: tokin.solve_mate({MATE_IN_3!r}),
    lambda: list(tokin.read_games({str(tmp_path / "a.csa")!r})),
):
    threading.Thread(target=repeat, args=[call], daemon=True).start()
started.wait()
time.sleep(0.1)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=build / "python", capture_output=True, timeout=100)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("name", ["model", "Model", "DNN_Model", "dnn_model"])
def test_the_network_may_be_named_in_any_way(package, tiny_model, tmp_path, name):
    path = Path(shutil.copy(tiny_model, tmp_path / os.fsdecode("表.onnx".encode("cp932"))))
    for value in (path, str(path)):
        assert "1x8 relu" in repr(package.Engine(**{name: value}, backend="CPU"))


def test_the_search_extension_applies_when_asked_for(package, tiny_model):
    engine = package.Engine(tiny_model, backend="cpu", search_extension_ratio=10_000, search_extension_factor=200)
    assert sum(move.visits for move in engine.search("startpos", 100)) == 200


def test_a_networks_ini_applies_unless_the_caller_chose(package, engine, tiny_model, tmp_path):
    def top_prior(searcher):
        return max(move.prior for move in searcher.search("startpos", 1))

    path = shutil.copy(tiny_model, tmp_path / "net.onnx")
    (tmp_path / "net.onnx.ini").write_text("Softmax_Temperature=20\nDNN_Batch_Size=1\n")
    with pytest.warns(package.TokinWarning, match="line 2: DNN_Batch_Size is ignored|sets Softmax_Temperature=20"):
        from_ini, chosen = (package.Engine(path, backend="cpu", **more) for more in ({}, {"softmax_temperature": 175}))
    assert top_prior(from_ini) > top_prior(chosen) == top_prior(engine)


def test_mates(package):
    mate = package.solve_mate("8k/7pp/6N2/9/9/9/9/9/R8 b r2b4g4s3n4l16p 1")
    assert mate and (len(mate.line), mate.is_shortest, mate.composed_line) == (15, True, ["9i9a+"])
    assert package.solve_mate(cshogi.Board()).answer == package.solve_mate(MATE_IN_3, max_plies=1).answer == "nomate"
    assert package.solve_mate("4k4/9/9/9/9/9/9/9/9 b B4G2S9P2rb2s4n4l9p 1", seconds=0).answer == "timeout"


def test_records_and_training_files(package, tmp_path):
    (tmp_path / "a.csa").write_text(GAME.csa())
    (tmp_path / "b.hcpe3").write_bytes(GAME.hcpe3())
    record, training = package.read_games(tmp_path)
    played = [(board.sfen(), cshogi.move_to_usi(move), score) for board, move, score in GAME.replay()]
    for game in (record, training):
        assert [(move.sfen, move.move, move.score) for move in game.moves] == played
        assert game.result == (GAME.winner == cshogi.BLACK_WIN)
    assert (record.names, record.ending, record.moves[0].milliseconds) == (["alpha", "beta"], "resignation", 2000)
    assert [move.visits for move in training.moves] == [{move: 1} for _, move, _ in played]

    (tmp_path / "a.csa").write_text("PI\n+\n+7775FU\n-3334FU\n")
    with pytest.raises(package.Error, match="a.csa: line 3: .* is illegal"):
        list(package.read_games(tmp_path))
    with pytest.warns(package.TokinWarning, match="skipped .*a.csa"):
        assert list(package.read_games(tmp_path, skip_broken=True)) == [training]


def test_arrays_of_entries_are_evaluated(package, engine):
    expected = engine.evaluate(SFENS)
    hcpe = np.frombuffer(GAME.hcpe(), cshogi.HuffmanCodedPosAndEval)
    psv = np.frombuffer(GAME.psv(), cshogi.PackedSfenValue)
    for array in (hcpe, psv, hcpe["hcp"], hcpe.view(np.uint8).reshape(-1, 38), psv.view("V40"), np.array(SFENS)):
        result = engine.evaluate(array)
        assert (result.values == expected.values).all() and (result.logits == expected.logits).all()
    assert (engine.evaluate(hcpe[::-3]).values == expected.values[::-3]).all()
    assert engine.evaluate(hcpe[7]).policy() == expected.policy(7) and len(engine.evaluate(hcpe[:0])) == 0
    broken = hcpe.copy()
    broken["hcp"][5] = 255
    with pytest.raises(package.Error, match="position 5: "):
        engine.evaluate(broken)
    with pytest.raises(package.Error, match="one entry a row"):
        engine.evaluate(hcpe.view(np.uint8))


def test_games_are_written_as_convert_writes_them(package, tokin, tmp_path):
    (tmp_path / "in.csa").write_text(GAME.csa() * 2)
    games = list(package.read_games(tmp_path / "in.csa"))
    for name in ("csa", "kif", "ki2u", "usi", "hcpe", "hcpe3", "psv"):
        assert package.write_games(tmp_path / f"ours.{name}", iter(games)) == 2
        tokin.json("convert", tmp_path / "in.csa", "--out", tmp_path / f"theirs.{name}")
        assert (tmp_path / f"ours.{name}").read_bytes() == (tmp_path / f"theirs.{name}").read_bytes()
    assert (tmp_path / "ours.hcpe").read_bytes() == GAME.hcpe() * 2


def test_a_game_is_made_from_its_moves(package, tmp_path):
    first = package.RecordedMove(move="7g7f", score=np.int16(30), visits={"7g7f": 9, "2g2f": 4}, comment="a\n+2726FU")
    game = package.Game(moves=[first, package.RecordedMove(move="3c3d", is_sample=False)], result=0.5)
    package.write_games(tmp_path / "a.hcpe3.zst", game)
    package.write_games(tmp_path / "b.csa", game)
    training, record = package.read_games(tmp_path)
    assert [(move.score, move.visits) for move in training.moves] == [(30, first.visits), (0, {})]
    assert [(move.score, move.comment) for move in record.moves] == [(30, first.comment), (None, "")]
    assert training.result == record.result == 0.5


@pytest.mark.parametrize(
    ("fields", "move", "cause"),
    [
        ({}, {"move": "7g7e"}, "game 2: move 1: 7g7e is illegal"),
        ({}, {"visits": {"1a1b": 1}}, "game 2: move 1: 1a1b is illegal"),
        ({}, {"score": 0.5}, "game 2: a field has the wrong type"),
        ({"result": None}, {}, "game 2: it has no result"),
        ({"result": 2}, {}, "game 2: the result is 2"),
        ({"ending": "boredom"}, {}, "'boredom' is not an ending"),
    ],
)
def test_a_bad_game_leaves_the_old_file(package, tmp_path, fields, move, cause):
    (path := tmp_path / "a.hcpe").write_bytes(b"old")
    bad = package.Game(**{"result": 1} | fields, moves=[package.RecordedMove(**{"move": "7g7f"} | move)])
    with pytest.raises(package.Error, match=cause):
        package.write_games(path, [package.Game(result=1), bad])
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"old")


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda package, engine: engine.evaluate(["startpos", "startpos moves 7g7e"]), "position 1: .*7g7e"),
        (lambda package, engine: engine.search("startpos", -1), "playouts must be from 0"),
        (lambda package, engine: package.Engine("none.onnx"), "none.onnx: No such file"),
        (lambda package, engine: package.Engine(c_init=-1), "c_init must be a whole number from 0 to 1000"),
        (lambda package, engine: package.Engine(precision="fp7"), "precision must be one of fp32"),
        (lambda package, engine: package.Engine("a.onnx", DNN_Model="b.onnx"), "DNN_Model is given twice"),
        (lambda package, engine: package.Engine(c_init=1, C_INIT=2), "C_init is given twice"),
        (lambda package, engine: package.Engine(c_init=2**40), "c_init must be a whole number"),
        (lambda package, engine: package.Engine(c_init=1.5), "c_init must be .*, not 1.5"),
        (lambda package, engine: package.Engine(hash=1), "'hash' is not an option"),
        (lambda package, engine: list(package.read_games("none.csa")), "none.csa"),
    ],
)
def test_errors_name_their_cause(package, engine, call, cause):
    with pytest.raises(package.Error, match=cause):
        call(package, engine)


@pytest.mark.filterwarnings("ignore:no GPU can be used")
@pytest.mark.usefixtures("package")
def test_the_manuals_example(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs" / "python.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    Path("game.csa").write_text(Sample.random(0, 6).csa())
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert capsys.readouterr().out.endswith("['1f5b+', '4a5b', 'S*4b']\n")
