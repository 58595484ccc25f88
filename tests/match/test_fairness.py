"""How engines are set up, and what is said when a result should not be trusted."""

import json
import os
import re
import sys

import pytest

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
YANEURAOU = {
    "USI_Ponder": "false",
    "Threads": "1",
    "USI_Hash": "1024",
    "USI_OwnBook": "false",
    "BookFile": "no_book",
    "NetworkDelay": "0",
    "NetworkDelay2": "0",
    "ResignValue": "99999",
    "MaxMovesToDraw": "256",
}
NEW_YANEURAOU = {"MinimumThinkingTime": "1", "RoundUpToFullSecond": "false", "EnteringKingRule": "CSARule27H"}
DLSHOGI = {"OwnBook": "false", "Byoyomi_Margin": "0", "Time_Margin": "0", "Resign_Threshold": "0", "Draw_Ply": "256"}


def warnings_about(topic, result):
    return [warning for warning in result["warnings"] if topic in warning]


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("yaneuraou", YANEURAOU | NEW_YANEURAOU),
        ("old_yaneuraou", YANEURAOU | {"MinimumThinkingTime": "1000"}),
        ("dlshogi", DLSHOGI | {"UCT_Threads": "1"}),
        ("unknown", {"Threads": "1"}),
    ],
)
def test_an_engine_is_set_up_by_the_options_that_it_declares(arena, family, expected):
    arena.play("--max-moves", 256, "--concurrency", min(CORES + 1, 256), second=f"family={family}", games=1)
    assert arena.options_sent("second") == expected


@pytest.mark.parametrize(("flags", "reserve"), [("--byoyomi 9000", "20"), ("--time 9000", "990"), ("--nodes 5", None)])
def test_engines_keep_the_same_reserve_where_the_referee_is_strict(arena, flags, reserve):
    engines = {"first": "family=dlshogi script=resign", "second": "family=yaneuraou"}
    arena.play("--time-margin", 10, *flags.split(), **engines, games=1)
    first, second = arena.options_sent("first"), arena.options_sent("second")
    assert first.get("Byoyomi_Margin") == first.get("Time_Margin") == second.get("NetworkDelay2") == reserve


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("networkdelay2=500", {"NetworkDelay2": "500", "NetworkDelay": "0"}),
        ("Threads=3", {"Threads": "3"}),
        ("BookFile=user_book1.db", {"BookFile": "user_book1.db", "USI_OwnBook": None}),
        ("USI_OwnBook=true", {"BookFile": None, "USI_OwnBook": "true"}),
        ("USI_OwnBook=false", {"BookFile": "no_book", "USI_OwnBook": "false"}),
    ],
)
def test_the_users_options_win(arena, option, expected):
    arena.play("--second-option", option, second="family=yaneuraou", games=1)
    assert {name: arena.options_sent("second").get(name) for name in expected} == expected


def test_tokin_gets_the_rules_and_its_share_of_the_cores(arena, tiny_model):
    flags = ["--first", arena.tokin.path, "--first-option", f"DNN_Model={tiny_model}", "--nodes", 2, "--max-moves", 2]
    result = arena.play(*flags, "--concurrency", 2, second="greed=0", games=1)
    options = json.loads((arena.out / "match.json").read_text())["first"]["options"]
    assert (options["Draw_Ply"], options["EnteringKingRule"]) == ("2", "CSARule27H")
    assert int(options["Threads"]) == result["first"]["threads"] == max(1, CORES // 2)
    assert result["warnings"] == []


@pytest.mark.skipif(CORES < 2 or not hasattr(os, "sched_setaffinity"), reason="needs cores to take away")
def test_only_the_cores_that_the_match_may_use_are_shared(arena):
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        arena.play(games=1)
    finally:
        os.sched_setaffinity(0, allowed)
    assert arena.options_sent("first") == {"Threads": "1"}


@pytest.mark.parametrize("clock", ["--second-byoyomi 60000", "--second-increment 60000", "--second-time 6000000"])
def test_an_engine_that_leaves_its_time_unused_is_named_beside_the_result(arena, clock):
    flags = ["--first-byoyomi", 10, "--time-margin", 60_000, "--max-moves", 4, *clock.split()]
    (warning,) = warnings_about("its time", arena.play(*flags, first="seconds=0.01"))
    assert re.match(r"The second engine used far less than its time: \d+ ms a move, .* allowed 60000 ms", warning)
    text = arena.tokin.run(*arena.arguments(*flags, first="seconds=0.01")).stdout
    assert re.search(rf"^Elo .*\nWarning: {re.escape(warning)}$", text, re.MULTILINE)
    assert warning in (arena.out / "report.html").read_text()


def test_a_limit_on_nodes_explains_unused_time(arena):
    assert warnings_about("its time", arena.play("--byoyomi", 60_000, "--nodes", 5)) == []


def test_too_many_threads_are_remembered_with_the_games(arena):
    flags = ["--nodes", 5, "--second-option", f"Threads={CORES}", "--first-option", "Threads=1"]
    assert arena.play(*flags, games=1)["warnings"] == []
    arena.play(*flags, "--concurrency", 2, games=3)
    (warning,) = arena.play(*flags, games=4)["warnings"]
    assert f"in 2 of 4 games: up to {2 * CORES} threads on {CORES} core(s)" in warning
    assert warning in (arena.out / "report.html").read_text()


@pytest.mark.parametrize(("before", "after"), [(1, 256), (256, 1)])
def test_another_concurrency_does_not_change_a_resumed_matchs_threads(arena, before, after):
    threads = arena.play("--concurrency", before, games=1)["first"]["threads"]
    arena.play("--concurrency", after, games=2)
    assert arena.options_sent("first") == {"Threads": str(threads)}


def test_a_match_that_began_without_the_set_up_goes_on_without_it_and_says_so(arena):
    arena.play(second="family=yaneuraou", games=1)
    path = arena.out / "match.json"
    stored = json.loads(path.read_text())
    defaults = {"Threads": "4", "NetworkDelay2": "1120", "BookFile": "standard_book.db"}
    stored["second"]["options"] |= defaults
    path.write_text(json.dumps(stored))
    for games in (2, 3):
        (arena.folder / "second").unlink()
        done = arena.tokin.run(*arena.arguments(second="family=yaneuraou", games=games))
        assert arena.options_sent("second").items() >= defaults.items()
        assert re.search(r"second engine keeps .*NetworkDelay2=1120 \(not 0\)", done.stderr)


def test_a_teacher_is_set_up_too(arena):
    teacher = f'"{sys.executable}" "{arena.mock}" greed=0 family=yaneuraou "log={arena.folder}/first"'
    flags = ["--teacher", teacher, "--teacher-byoyomi", 50, "--teacher-option", "NetworkDelay=7", "--threads", 1]
    arena.tokin.json("selfplay", "--games", 1, "--max-moves", 8, "--out", arena.folder / "games.hcpe3", *flags)
    expected = YANEURAOU | NEW_YANEURAOU | {"USI_Hash": "64", "NetworkDelay": "7"}
    del expected["MaxMovesToDraw"], expected["USI_Ponder"]
    assert arena.options_sent("first") == expected
