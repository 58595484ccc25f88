import html
import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import cshogi
import pytest
from browser import needs_browser, page_after

RESIGNS = "script=resign"


def openings_played(arena):
    return [tuple(arena.replay(path)[0].moves[:2]) for path in arena.games()]


def test_parallel_games_replay_to_the_same_result(arena):
    arena.write_openings(10)
    result = arena.play(
        "--concurrency", 2, first="greed=1 name=強い", second="greed=0.3 name=弱い encoding=cp932", games=12
    )
    first_colors = ["Black", "White"] * 6
    assert result["wins"] == sum(map(str.__eq__, first_colors, map(str, arena.winners()))) > result["losses"]
    assert result["draws"] == arena.winners().count(None)
    assert result["elo_low"] < result["elo"] and result["games"] == 12
    for number, path in enumerate(arena.games()):
        game, board = arena.replay(path)
        assert (game.names[number % 2], game.names[1 - number % 2]) == ("強い", "弱い")
        assert board.is_game_over() == ("checkmate" in path.read_text())
    openings = openings_played(arena)
    assert openings[0::2] == openings[1::2] and len(set(openings)) == 6
    assert set(arena.heard("first", "pipes") + arena.heard("second", "pipes")) <= {"pipes 3"}
    arena.assert_no_survivors()


def test_scores_are_saved_from_blacks_view(arena):
    arena.play(first="score=30", second="score=-40", games=1)
    assert re.findall(r"^'\*\* (\S+)", arena.games()[0].read_text(), re.M) == ["30", "40"] * 6


def test_the_seed_chooses_the_openings(arena):
    arena.write_openings(20)
    orders = []
    for seed in (1, 1, 2):
        arena.play("--seed", seed, "--opening-plies", 1, first=RESIGNS, second=RESIGNS, games=8)
        orders.append(openings_played(arena))
        shutil.rmtree(arena.out)
    assert orders[0] == orders[1] != orders[2]
    assert {len(moves) for moves in orders[0]} == {1}


@pytest.mark.parametrize("name", ["book.db", "book.bin"])
def test_openings_drawn_from_a_book_stay_the_same_as_the_match_grows(arena, name):
    arena.write_openings(20)
    lines = {tuple(line.split()[3:]) for line in arena.openings.read_text().splitlines()}
    arena.play(first=RESIGNS, second=RESIGNS, games=40)
    arena.openings = arena.folder / name
    arena.tokin.json("book", "build", arena.out / "games", "--out", arena.openings)
    shutil.rmtree(arena.out)

    for games in (4, 16):
        arena.play(first=RESIGNS, second=RESIGNS, games=games)
    played = [tuple(map(cshogi.move_to_usi, moves)) for moves in openings_played(arena)]
    assert played[0::2] == played[1::2] and len(set(played)) == 8 and set(played) <= lines


def test_the_default_openings_are_beside_the_program(arena):
    program = Path(shutil.copy(arena.tokin.path, arena.folder))
    arena.tokin = type(arena.tokin)(program)
    arena.openings = None
    assert str(arena.folder / "book" / "openings.sfen") in arena.error()
    (arena.folder / "book").mkdir()
    (arena.folder / "book" / "openings.sfen").write_bytes(b"\xef\xbb\xbfstartpos moves 9g9f 1c1d\r\n\r\n")
    assert arena.tokin.json(*arena.arguments(), cwd="/")["games"] == 2
    assert {tuple(map(cshogi.move_to_usi, moves)) for moves in openings_played(arena)} == {("9g9f", "1c1d")}


@pytest.mark.parametrize(
    ("flags", "first", "second"),
    [
        ("--first-nodes 7", "go nodes 7", "go btime 0 wtime 0 byoyomi 1000"),
        ("--byoyomi 900 --first-bare-go", "go", "go btime 0 wtime 0 byoyomi 900"),
        (
            "--time 9000 --increment 20 --second-time 5000",
            "go btime 9000 wtime 5000 binc 20 winc 20",
            r"go btime \d+ wtime 5000 binc 20 winc 20",
        ),
    ],
)
def test_limits_for_each_side(arena, flags, first, second):
    arena.play(*flags.split(), games=1)
    assert arena.heard("first", "go")[0] == first
    assert re.fullmatch(second, arena.heard("second", "go")[0])


def install_mock(arena, name):
    program = arena.folder / "将棋 engines" / name
    program.parent.mkdir()
    program.write_text(f"#!{sys.executable}\n{arena.mock.read_text()}")
    program.chmod(0o755)
    return program


def test_commands_and_options(arena):
    program = install_mock(arena, "my engine")
    (arena.folder / "my net.onnx").touch()
    command = f"{program.relative_to(arena.folder)} 'log={arena.folder}/first' \"name=A 'B'\""
    options = ["search depth=5", "Model=my net.onnx", "Clear", "Typo=1"]
    flags = [word for option in options for word in ("--first-option", option)]
    done = arena.tokin.run(*arena.arguments("--first", command, *flags), cwd=arena.folder)
    assert "A 'B' against Mock: 1 of 2 points" in done.stdout
    assert "declares no option 'Typo'" in done.stderr and "2/2: +0 =2 -0" in done.stderr
    assert arena.heard("first", "folder") == [f"folder {program.parent}"]
    assert arena.heard("first", "setoption")[:3] == [
        "setoption name Search Depth value 5",
        f"setoption name Model value {arena.folder}/my net.onnx",
        "setoption name Clear",
    ]
    assert json.loads((arena.out / "match.json").read_text())["second"]["options"]["Search Depth"] == "3"
    assert "'white_option:Search Depth=5\n" in arena.games()[1].read_text()


def test_gpsfish_is_set_up_fairly(arena):
    command = f"{install_mock(arena, 'gpsfish')} log={arena.folder}/second"
    arena.play("--second", command, "--second-option", "Threads=4")
    settings = [line.removeprefix("setoption name ") for line in arena.heard("second", "setoption")]
    assert settings == ["OwnBook value false", "Threads value 1", "Threads value 4"]


def test_gpsusi_gets_only_limits_that_it_can_keep(arena):
    flags = ["--second", f"{install_mock(arena, 'gpsusi')} log={arena.folder}/second"]
    for limit in ("--increment", "--nodes"):
        assert "give it --second-byoyomi" in arena.error(*flags, limit, 100)
    result = arena.play(*flags, "--byoyomi", 250)
    assert [result[side]["limit"] for side in ("first", "second")] == ["0.25 s byoyomi", "1 s byoyomi"]
    assert arena.heard("second", "go")[-1].endswith("byoyomi 1000")
    assert arena.heard("second", "setoption") == ["setoption name USI_Hash value 1024"]


@pytest.mark.skipif(not Path("/usr/games/gpsusi").exists(), reason="needs Debian's gpsshogi")
def test_the_real_gpsusi_plays_without_its_book(arena, monkeypatch):
    # It saves its options in this folder.
    monkeypatch.setenv("GPSSHOGI_HOME", str(arena.folder))
    (arena.folder / "data").symlink_to("/usr/share/gpsshogi-data/data")
    flags = ["--second", "gpsusi", "--time-margin", 60_000, "--max-moves", 2]
    result = arena.play(*flags, games=1)
    assert list(result["endings"]) == ["move_limit"] and result["second"]["nodes_per_second"] > 0
    options = json.loads((arena.out / "match.json").read_text())["second"]["options"]
    assert (options["BookDepth"], options["Thread"]) == ("0", "1")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--second", "missing/gpsfish"], "Get GPSFish from Team GPS"),
        (["--second", "missing/gpsusi"], "apt install gpsshogi"),
        (["--first", "no-such-engine -x"], "--first: there is no program 'no-such-engine'"),
        (["--first", "openings.sfen"], "the first engine cannot be started"),
        (["--first", "'open"], "quote is not closed"),
        (["--first-option", "A=1\nquit"], "not NAME=VALUE on one line"),
        (["--byoyomi", 1, "--increment", 1], "exclude each other"),
        (["--second-byoyomi", 0], "for no limit use --second-bare-go"),
        (["--sprt", "5,0"], "two rising Elo differences"),
    ],
)
def test_refusals(arena, flags, message):
    assert message in arena.error(*flags)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_match_leaves_no_child_and_resumes(arena, stop):
    settings = {"second": "fault=hang from_game=3", "games": 6}
    flags = ["--concurrency", 2, "--byoyomi", 60_000]
    with arena.start(*flags, **settings) as match:
        arena.wait_until(lambda: len(arena.heard("second", "hanging")) == 2)
        assert "another match is running" in arena.error(*flags, **settings)
        match.send_signal(stop)
        messages = match.communicate(timeout=30)[1]
    arena.assert_no_survivors()
    assert ("interrupted after 4 of 6 games" in messages) == (arena.out / "report.html").exists()
    assert (arena.out / "report.html").exists() == (stop != signal.SIGKILL)
    saved = {path: path.stat().st_mtime_ns for path in arena.games()}

    assert arena.play(*flags, **settings)["draws"] == 6
    assert len(saved) == 4 and len(arena.games()) == 6
    assert saved == {path: path.stat().st_mtime_ns for path in saved}


def test_resuming_checks_the_folder(arena):
    result = arena.play()
    assert arena.play() == result and len(arena.heard("first", "pid")) == 1
    assert "holds a match with --first-byoyomi 1000, not 5" in arena.error("--byoyomi", 5)
    arena.games()[0].write_text("")
    assert re.search("000001.csa: .* remove the file", arena.error())
    arena.games()[0].unlink()
    assert arena.play(games=3)["games"] == 3
    arena.openings.write_text("startpos moves 1g1f")
    assert "began with another opening" in arena.error()
    stored = arena.out / "match.json"
    stored.write_text(stored.read_text().replace('"version": 1', '"version": 99'))
    assert "has version 99" in arena.error()


@pytest.mark.skipif(sys.platform != "linux", reason="needs arguments and file names that are not UTF-8")
def test_a_folder_with_question_marks_for_shift_jis_resumes(arena):
    name = os.fsdecode("将棋".encode("cp932"))
    (arena.folder / "eval").mkdir()
    (arena.folder / "eval" / name).write_text("weights")
    flags = ["--first-option", f"EvalDir={arena.folder}/eval"]
    arena.play(*flags, first=f"unused={name}", games=1)
    stored = arena.out / "match.json"
    assert stored.read_text().count("将棋") == 2
    stored.write_text(stored.read_text().replace("将棋", "????"))
    assert "holds a match with --first " in arena.error(*flags, first="unused=abcd")
    assert arena.play(*flags, first=f"unused={name}")["games"] == 2


@pytest.mark.parametrize(
    ("changed", "part"),
    [("将棋 engines/mock", "program"), ("net", "Model"), ("net.ini", "Model.ini"), ("eval/nn.bin", "EvalDir/nn.bin")],
)
def test_resuming_with_another_program_or_network_is_refused(arena, changed, part):
    (arena.folder / "eval").mkdir()
    for name in ("net", "net.ini", "eval/nn.bin", "notes"):
        (arena.folder / name).write_text("old")
    options = ["Model=net", f"EvalDir={arena.folder}/eval", "LogFile=notes"]
    flags = ["--first", install_mock(arena, "mock"), *(f"--first-option={option}" for option in options)]
    arena.play(*flags, games=1)
    original = (arena.folder / changed).read_bytes()
    (arena.folder / changed).write_bytes(original + b"\n")
    assert f"the first engine's {part} has changed" in arena.error(*flags)
    assert len(arena.games()) == 1

    (arena.folder / changed).write_bytes(original)
    (arena.folder / "notes").write_text("longer")
    assert arena.play(*flags)["games"] == 2


@pytest.mark.parametrize("options", [[], ["--first-option", "DNN_Model=<empty>"]])
def test_resuming_with_another_default_network_is_refused(arena, tiny_model, options):
    (arena.folder / "models").mkdir()
    network = Path(shutil.copy(tiny_model, arena.folder / "models" / "default.onnx"))
    flags = ["--first", shutil.copy(arena.tokin.path, arena.folder), "--nodes", 2, "--max-moves", 1, *options]
    arena.play(*flags, games=1)
    network.write_bytes(network.read_bytes() + b"\x32\x01x")
    assert "DNN_Model has changed" in arena.error(*flags)


def test_a_match_resumes_after_an_upgrade_of_tokin_and_says_so(arena, tiny_model):
    (arena.folder / "models").mkdir()
    shutil.copy(tiny_model, arena.folder / "models" / "default.onnx")
    flags = ["--first", shutil.copy(arena.tokin.path, arena.folder), "--nodes", 2, "--max-moves", 1]
    arena.play(*flags, games=1)
    path = arena.out / "match.json"
    stored = json.loads(path.read_text())
    stored["first"]["files"] = {"program": "0", "DNN_Model": "0"}
    path.write_text(json.dumps(stored))
    assert "report.html" in arena.error(*flags), "another build of the same release is refused"

    del stored["first"]["id"], stored["first"]["games_before_upgrade"]
    path.write_text(json.dumps(stored))
    for games in (2, 3):
        result = arena.play(*flags, games=games)
        assert result["games"] == games
        assert any("first engine was upgraded after 1 game" in warning for warning in result["warnings"])


def test_sprt_stops_the_match(arena):
    result = arena.play("--sprt", "0,50", second=RESIGNS, games=500)
    assert result["sprt"]["decision"] == "elo1" and result["sprt"]["llr"] >= result["sprt"]["bound"]
    assert result["wins"] == result["games"] < 100 and result["elo_high"] is None
    assert arena.play("--sprt", "0,50", second=RESIGNS, games=500) == result


@needs_browser
def test_the_report_in_a_browser(arena):
    name = "</script><b>/* data */&"
    result = arena.play("--first-name", name, "--max-moves", 90, first="greed=0.5", second="greed=0.5")
    steps = """
        document.querySelectorAll("#game-list button")[1].click();
        document.getElementById("back").click();
        document.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowLeft"}));
    """
    page = page_after(result["report"], steps, arena.folder)
    assert f'<span class="side-0">{html.escape(name)}</span>' in page
    assert result["warnings"] and all(f"</b>{warning}</p>" in page for warning in result["warnings"])

    board = arena.replay(arena.games()[1])[1]
    board.pop()
    board.pop()
    assert f"Move {board.move_number - 1}: " in page and ">Game 2: " in page
    kanji = " 歩香桂銀角飛金玉と杏圭全馬龍"
    pieces = [board.piece(file * 9 + rank) for rank in range(9) for file in reversed(range(9))]
    drawn = re.findall(r"rotate\((\d+)\).*?>(.)</text>", page)
    assert drawn == [(str(piece // 16 * 180), kanji[piece % 16]) for piece in pieces if piece]
    hands = re.findall(r'<div class="hand" lang="ja">(.*?)</div>', page)
    for hand, color in zip(hands, (cshogi.WHITE, cshogi.BLACK), strict=True):
        held = {word[0]: int(word[1:] or 1) for word in hand.split()}
        assert [held.get(kind, 0) for kind in "歩香桂銀金角飛"] == board.pieces_in_hand[color]
