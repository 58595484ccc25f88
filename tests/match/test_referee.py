from pathlib import Path

import pytest
from match_replay import MismatchError, judge_match

FAULTS = Path(__file__).parents[1] / "cli" / "faults"
ENTERED_KING = "sfen +R+B+S+N+L+P3/GG2K4/PP7/9/9/9/9/9/4k4 b RBS2N2P2g2sn3l13p 1"
CHECKS = "5b5a,1a1b,5a5b,1b1a"


@pytest.mark.parametrize(
    ("opening", "script", "flags", "ending", "winner", "length"),
    [
        ("startpos", "5i5h,5a5b,5h5i,5b5a", [], "repetition", None, 12),
        ("startpos", "5i5h,5a5b,5h5i,5b5a", ["--max-moves", 7], "move_limit", None, 7),
        ("startpos", "7g7f,resign", [], "resignation", "Black", 1),
        ("sfen 4k4/9/4P4/9/9/9/9/9/4K4 b G 1", "G*5b", [], "checkmate", "Black", 1),
        ("sfen 8k/4R4/9/9/9/9/9/9/4K4 b - 1", CHECKS, [], "perpetual_check", "White", 12),
        (ENTERED_KING, "win", [], "declaration", "Black", 0),
        ((FAULTS / "handicap-declare.sfen").read_text(), "win", [], "declaration", "White", 0),
        ((FAULTS / "openings-lastword.sfen").read_text(), "resign", [], "resignation", "White", 4),
        ("startpos", "win", [], "illegal_move", "White", 0),
        ("sfen 7nk/9/7G1/9/9/9/9/9/4K4 b P 1", "P*1b", [], "illegal_move", "White", 0),
    ],
)
def test_endings(arena, opening, script, flags, ending, winner, length):
    arena.openings.write_text(opening)
    result = arena.play(*flags, first=f"script={script}", second=f"script={script}")
    assert list(result["endings"]) == [ending]
    assert arena.winners() == [winner, winner]
    assert [len(arena.replay(path)[0].moves) for path in arena.games()] == [length, length]
    assert result["as_black"][{"Black": "wins", "White": "losses", None: "draws"}[winner]] == 1
    assert result["as_white"][{"Black": "losses", "White": "wins", None: "draws"}[winner]] == 1


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [("%SENNICHITE", "%TORYO", "the record says"), ("+5958OU", "+5957OU", "move 1 is illegal")],
)
def test_the_replay_notices_a_false_record(arena, old, new, problem):
    arena.play(games=1)
    path = arena.games()[0]
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(MismatchError, match=problem):
        judge_match(arena.out)


@pytest.mark.parametrize(
    ("fault", "flags", "ending", "reason"),
    [
        ("crash", [], "abnormal", "exited with status 1 (out of memory)"),
        ("kill", [], "abnormal", "was killed by signal 9"),
        ("orphan", [], "abnormal", "exited with status 3"),
        ("hang", ["--second-byoyomi", 100, "--time-margin", 200], "time_up", "ran out of time"),
        ("hang", ["--second-nodes", 10, "--move-timeout", 300], "abnormal", "hung: no move in 300 ms"),
        ("flood", [], "abnormal", "flooded its output"),
        ("long_line", [], "abnormal", "flooded its output"),
        ("1a9i", [], "illegal_move", "played the illegal move 1a9i"),
        ("e2e4", [], "illegal_move", "answered 'bestmove e2e4', which is no move"),
    ],
)
def test_a_faulty_engine_loses_and_is_restarted(arena, fault, flags, ending, reason):
    result = arena.play("--byoyomi", 30_000, "--second-option", "Threads=2", *flags, second=f"fault={fault}")
    assert result["endings"] == {ending: {"wins": 2, "draws": 0, "losses": 0}}
    assert arena.winners() == ["Black", "White"]
    assert f"White {reason}" in arena.games()[0].read_text()
    assert arena.heard("second", "setoption") == ["setoption name Threads value 2"] * 2
    assert len(arena.heard("first", "folder")) == 1
    arena.assert_no_survivors()


@pytest.mark.parametrize("behaviour", ["fault=chatter on=usinewgame", "fault=crash on=gameover"])
def test_what_costs_no_game(arena, behaviour):
    assert arena.play(second=behaviour)["draws"] == 2


def test_an_engine_that_cannot_start_is_an_error_and_not_a_loss(arena):
    assert "second engine exited with status 1 (out of memory)" in arena.error(second="fault=crash on=isready")
    assert "did not answer 'usi' in 300 ms" in arena.error("--ready-timeout", 300, first="fault=hang on=usi")
    assert arena.games() == []
    arena.assert_no_survivors()
    assert arena.play()["games"] == 2


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("DNN_Model=typo.onnx", "typo.onnx"),
        ("DNN_Modle=a.onnx", "no option 'DNN_Modle'"),
        ("C_init=x", "C_init must be"),
    ],
)
def test_tokin_plays_no_game_with_an_option_that_it_refuses(arena, option, cause):
    message = arena.error("--first", arena.tokin.path, "--first-option", option)
    assert "the first engine did not start as asked" in message and cause in message
    assert arena.games() == []


def test_a_missing_book_is_shown_once_and_the_match_goes_on(arena, tiny_model):
    options = [f"--first-option={option}" for option in (f"DNN_Model={tiny_model}", "OwnBook=1", "Book_File=typo.db")]
    done = arena.tokin.run(*arena.arguments("--first", arena.tokin.path, *options, "--nodes", 2, "--max-moves", 2))
    assert done.returncode == 0 and done.stderr.count("typo.db") == 1 and len(arena.games()) == 2


@pytest.mark.parametrize(
    "behaviour",
    [
        "on=isready 'say=Error! : no eval'",
        "on=isready 'say=No such option: eval'",
        "'say=info string error: no eval' script=resign",
        "'say=info string error: no eval' fault=7g7f",
    ],
)
def test_an_engines_error_is_no_result(arena, behaviour):
    assert "eval" in arena.error(first=behaviour)
    assert arena.games() == []


@pytest.mark.parametrize("text", ["info string error: a slip", "info string warning: a doubt"])
def test_an_error_that_a_search_survives_is_shown(arena, text):
    done = arena.tokin.run(*arena.arguments(first=f"'say={text}'"))
    assert done.returncode == 0 and done.stderr.count(f"the first engine said: {text[12:]}") == 1


@pytest.mark.parametrize(
    "behaviour",
    [
        "name={}",
        "on=isready say=error:{}",
        "on=isready say={} fault=crash",
        "fault=crash last_words={}",
        "fault={}",
    ],
)
def test_escape_codes_do_not_reach_the_terminal(arena, behaviour):
    done = arena.tokin.run(*arena.arguments("--verbose", first=behaviour.format("\x1b[2J\x9bmark"), games=1))
    assert "?[2J?mark" in done.stderr
    assert not {"\x1b", "\x9b"} & set(done.stdout + done.stderr)


def test_an_overrun_within_the_margin_is_reported(arena):
    result = arena.play("--byoyomi", 10, "--time-margin", 10_000, "--max-moves", 2, first="seconds=0.06")
    assert result["draws"] == 2
    assert result["first"]["longest_overrun_ms"] >= 50
    assert result["first"]["nodes_per_move"] == 500
    assert 0 < result["first"]["nodes_per_second"] <= 500 / 0.06


def test_speed_is_measured_up_to_the_last_count(arena):
    result = arena.play("--max-moves", 2, first="seconds=0.05 time=20", second="seconds=0.02 time=9999999")
    assert result["first"]["nodes_per_second"] == 500 / 0.02
    assert result["second"]["nodes_per_second"] == pytest.approx(500_000 / result["second"]["ms_per_move"])


@pytest.mark.parametrize(("second_score", "ending"), [(-900, "adjudication"), (-899, "repetition")])
def test_adjudication_needs_both_engines(arena, second_score, ending):
    flags = ["--adjudicate-score", 900, "--adjudicate-moves", 2]
    result = arena.play(*flags, first="score=900", second=f"score={second_score}")
    assert list(result["endings"]) == [ending]
    assert arena.winners() == (["Black", "White"] if ending == "adjudication" else [None, None])
