"""Matches in which the engines think on each other's time."""

import json
import os
import re

import pytest

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
SEARCH = ("position", "go", "ponderhit", "stop", "gameover")
CLOCK = "btime 0 wtime 0 byoyomi 30000"
PONDER = ["--ponder", "--byoyomi", 30_000]


def test_a_hit_goes_on_with_the_search_and_a_miss_starts_anew(arena):
    second = "guess=1g1f script=,5a5b,,resign"
    result = arena.play(*PONDER, first="guess=right", second=second, games=1)
    assert list(result["endings"]) == ["resignation"]
    assert arena.heard("first", SEARCH) == [
        "position startpos",
        f"go {CLOCK}",
        "position startpos moves 5i5h 5a5b",
        f"go ponder {CLOCK}",
        "ponderhit",
        "position startpos moves 5i5h 5a5b 5h5i 5b5a",
        f"go ponder {CLOCK}",
        "stop",
        "gameover win",
    ]
    assert arena.heard("second", SEARCH) == [
        "position startpos moves 5i5h",
        f"go {CLOCK}",
        "position startpos moves 5i5h 5a5b 1g1f",
        f"go ponder {CLOCK}",
        "stop",
        "position startpos moves 5i5h 5a5b 5h5i",
        f"go {CLOCK}",
        "gameover lose",
    ]
    assert [(result[side]["ponder_hits"], result[side]["ponders"]) for side in ("first", "second")] == [(1, 1), (0, 1)]


@pytest.mark.parametrize(
    ("flags", "guess"), [([], "right"), (PONDER, "9a1i"), (PONDER, "resign"), ([*PONDER, "--max-moves", 2], "right")]
)
def test_nobody_ponders_unasked_or_on_a_move_that_is_illegal_or_ends_the_game(arena, flags, guess):
    assert arena.play(*flags, first=f"guess={guess}")["draws"] == 2
    assert arena.heard("first", ("go ponder", "stop", "ponderhit")) == []
    assert arena.options_sent("first").get("USI_Ponder") == ("true" if flags else None)


@pytest.mark.parametrize("manner", ["", "impatient=1"])
def test_pondering_changes_no_game_of_engines_that_ignore_time(arena, manner):
    arena.write_openings(2)
    engines = {"first": f"greed=1 guess=right {manner}", "second": f"greed=0.5 guess=right {manner}", "games": 4}
    moves = []
    for name, flags in (("plain", PONDER[1:]), ("pondering", PONDER)):
        arena.out = arena.folder / name
        result = arena.play(*flags, "--max-moves", 40, **engines)
        moves.append([arena.replay(path)[0].moves for path in arena.games()])
        assert "abnormal" not in result["endings"]
    assert moves[0] == moves[1]
    assert 0 < result["first"]["ponder_hits"] < result["first"]["ponders"]


@pytest.mark.parametrize(("guess", "least"), [("right", 0), ("1c1d", 100)])
def test_the_clock_runs_from_the_opponents_move(arena, guess, least):
    flags = ["--ponder", "--time", 600_000, "--increment", 1000, "--max-moves", 6]
    arena.play(*flags, first=f"guess={guess} stop_seconds=0.1", second="seconds=0.4", games=1)
    times = [round(1000 * float(text)) for text in re.findall(r"^T(\S+)", arena.games()[0].read_text(), re.M)]
    assert least <= min(times[2::2]) < min(times[1::2])
    told = [tuple(map(int, re.findall(r"time (\d+)", line))) for line in arena.heard("first", "go ponder")]
    assert told == [(601_000 - times[0], 600_000), (602_000 - times[0] - times[2], 601_000 - times[1])]
    if least:
        assert int(arena.heard("first", "go btime")[1].split()[2]) <= told[0][0] - least


def test_a_chatty_engine_thinks_on_while_its_opponent_does(arena):
    mark = arena.folder / "has chattered"
    engines = {"first": f"guess=right 'chatter={mark}'", "second": f"'waits_for={mark}'"}
    assert list(arena.play(*PONDER, "--max-moves", 3, **engines, games=1)["endings"]) == ["move_limit"]


@pytest.mark.parametrize(
    ("behaviour", "ending"),
    [
        ("guess=right on=ponder fault=crash", "abnormal"),
        ("guess=right on=ponder fault=flood", "abnormal"),
        ("guess=right on=ponderhit fault=hang", "time_up"),
        ("guess=1c1d on=stop fault=hang", "time_up"),
    ],
)
def test_a_fault_in_pondering_costs_that_engine_the_game(arena, behaviour, ending):
    clock = ["--first-byoyomi", 300, "--time-margin", 200] if ending == "time_up" else []
    result = arena.play(*PONDER, *clock, first=behaviour, second="guess=right", games=1)
    assert result["endings"] == {ending: {"wins": 0, "draws": 0, "losses": 1}}
    assert len(arena.replay(arena.games()[0])[0].moves) == 2
    arena.assert_no_survivors()


def test_both_sides_count_against_the_cores(arena):
    result = arena.play(*PONDER, "--nodes", 5, games=1)
    assert result["first"]["threads"] == result["second"]["threads"] == min(8, max(1, CORES // 2))
    assert bool(result["warnings"]) == (CORES == 1)
    arena.out = arena.folder / "crowded"
    flags = ["--nodes", 5, "--first-option", f"Threads={CORES}", "--second-option", "Threads=1"]
    (warning,) = arena.play(*PONDER, *flags, games=1)["warnings"]
    assert f"up to {CORES + 1} threads on {CORES} core(s)" in warning


def test_a_match_resumes_only_with_the_pondering_that_it_began_with(arena):
    arena.play(*PONDER, games=1)
    assert "with --ponder true, not false" in arena.error(*PONDER[1:])
    path = arena.out / "match.json"
    stored = json.loads(path.read_text())
    del stored["conditions"]["ponder"]
    path.write_text(json.dumps(stored))
    assert "with --ponder false, not true" in arena.error(*PONDER)


def test_tokin_ponders(arena, tiny_model):
    flags = ["--ponder", "--nodes", 20, "--max-moves", 12]
    for side in ("first", "second"):
        flags += [f"--{side}", arena.tokin.path, f"--{side}-option", f"DNN_Model={tiny_model}"]
    result = arena.play(*flags)
    assert set(result["endings"]) <= {"move_limit", "repetition"} and result["first"]["ponders"] > 0
