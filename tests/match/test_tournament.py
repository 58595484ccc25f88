import html
import itertools
import json
import re
import shutil
import signal
import sys

import numpy as np
import pytest
from browser import needs_browser, page_after
from match_replay import judge_game

RESIGNS = "script=resign"
DRAWERS = {"A": "", "B": "", "C": ""}
FIELD = {"A": "greed=1", "B": "greed=0.7", "C": "greed=0.4"}


class Hall:
    """Runs tournaments between mock engines, given as their settings by name."""

    def __init__(self, arena):
        self.arena = arena
        self.out = arena.out

    def arguments(self, engines, *flags, games=2):
        arguments = ["tournament", "--out", self.out, "--games", games, "--openings", self.arena.openings, *flags]
        for name, settings in engines.items():
            log = self.arena.folder / re.sub(r"\W", "_", name)
            arguments += ["--engine", f'{name}="{sys.executable}" "{self.arena.mock}" "log={log}" {settings}']
        return list(map(str, arguments))

    def play(self, engines, *flags, **settings):
        return self.arena.tokin.json(*self.arguments(engines, *flags, **settings))

    def error(self, engines, *flags, **settings):
        return self.arena.tokin.error(*self.arguments(engines, *flags, **settings))

    def files(self):
        return {path: path.stat().st_mtime_ns for path in sorted(self.out.glob("games/*/*.csa"))}

    def games(self, max_moves=320):
        """Black, White, Black's points and the opening of each, as cshogi reads and judges them."""
        records = {path: self.arena.replay(path)[0] for path in self.files()}
        return [(*game.names, judge_game(path, max_moves)[1], tuple(game.moves[:2])) for path, game in records.items()]


@pytest.fixture
def hall(arena):
    return Hall(arena)


def by_name(result, key):
    return {rating["name"]: rating[key] for rating in result["ratings"]}


def zermelo_ratings(games):
    """The likeliest ratings, by Zermelo's iteration, which shares nothing with Tokin's Newton steps."""
    names = sorted({name for game in games for name in game[:2]})
    points = np.zeros((len(names), len(names)))
    for black, white, black_points, _ in games:
        points[names.index(black), names.index(white)] += black_points
        points[names.index(white), names.index(black)] += 1 - black_points
    strengths = np.ones(len(names))
    for _ in range(5000):
        strengths = points.sum(1) / ((points + points.T) / np.add.outer(strengths, strengths)).sum(1)
    elo = 400 * np.log10(strengths)
    return dict(zip(names, elo - elo.mean(), strict=True))


def test_a_round_robin_is_rated_as_an_independent_fit_rates_its_records(hall, arena):
    arena.write_openings(4)
    result = hall.play(FIELD, "--concurrency", 2, "--max-moves", 120, "--nodes", 5, games=6)
    games = hall.games(120)
    assert len(games) == result["games"] == 18 and by_name(result, "games") == dict.fromkeys(FIELD, 12)
    openings = {game[3] for game in games}
    expected = {(*pair, opening) for pair in itertools.permutations(FIELD, 2) for opening in openings}
    assert len(openings) == 3 and {(black, white, opening) for black, white, _, opening in games} == expected

    assert by_name(result, "elo") == pytest.approx(zermelo_ratings(games), abs=0.01)
    ranked = [rating["elo"] for rating in result["ratings"]]
    assert ranked == sorted(ranked, reverse=True) and ranked[0] > ranked[-1] + 100
    assert all(rating["elo_low"] < rating["elo"] < rating["elo_high"] for rating in result["ratings"])
    for match in result["matches"]:
        first, second = match["first"], match["second"]
        wins = [game for game in games if game[:3] in ((first, second, 1), (second, first, 0))]
        assert (match["wins"], match["games"]) == (len(wins), 6)


def test_a_gauntlet_plays_only_the_first_engines_pairs_and_can_become_a_round_robin(hall):
    result = hall.play(DRAWERS, "--gauntlet")
    assert by_name(result, "games") == {"A": 4, "B": 2, "C": 2}
    saved = hall.files()
    assert by_name(hall.play(DRAWERS), "games") == {"A": 4, "B": 4, "C": 4}
    assert saved.items() < hall.files().items()


@pytest.mark.parametrize("flags", [[], ["--gauntlet"]])
def test_an_engine_joins_in_any_place_and_nothing_is_replayed(hall, flags):
    hall.play({"A": "", "B": RESIGNS, "C": ""})
    saved = hall.files()
    result = hall.play({"D": "", "C": "", "B": RESIGNS, "A": ""}, *flags)
    assert by_name(result, "points") == {"A": 4, "B": 0, "C": 4, "D": 4} and result["games"] == 12
    assert saved.items() < hall.files().items()
    assert all(points == 0 for black, _, points, _ in hall.games() if black == "B")


def test_an_engine_that_is_left_out_keeps_its_games(hall, arena):
    result = hall.play(DRAWERS)
    done = arena.tokin.run(*hall.arguments({"A": "", "C": "", "D": ""}, "--json"))
    assert "no --engine is named 'B'" in done.stderr and json.loads(done.stdout)["games"] == 6
    starts = len(arena.heard("B", "pid"))
    assert hall.play(DRAWERS) == result and len(arena.heard("B", "pid")) == starts


def test_perfect_scores_leave_the_other_ratings_alone(hall, arena):
    engines = {**DRAWERS, "Z": "fault=crash"}
    plain = hall.play(DRAWERS, "--nodes", 5, games=4)
    result = hall.play(engines, "--nodes", 5, games=4)
    for key in ("elo", "elo_low", "elo_high"):
        assert by_name(result, key)["A"] == pytest.approx(by_name(plain, key)["A"], abs=10)
    last = result["ratings"][-1]
    assert (last["name"], last["elo_low"], last["forfeits"]) == ("Z", None, 12) and last["elo"] < last["elo_high"] < 0
    assert "The engine Z lost 12 of its 12 games on time, by an illegal move or by a crash." in result["warnings"]
    text = arena.tokin.run(*hall.arguments(engines, "--nodes", 5, games=4)).stdout
    assert re.search(r"^  4  Z +-\d+ +\[-inf, -\d+\] +12 +0 +0 +12$", text, re.M)
    assert re.search(r"^  1  A +- +2/4 +2/4 +4/4$", text, re.M)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_tournament_resumes(hall, arena, stop):
    engines = {"first": "", "second": "", "C": f"waits_for={arena.folder}/go"}
    arguments = hall.arguments(engines, "--byoyomi", 60_000, "--json", games=4)
    with arena.spawn(arguments) as tournament:
        arena.wait_until(lambda: arena.heard("C", "go"))
        assert "another tournament is running" in arena.tokin.error(*arguments)
        tournament.send_signal(stop)
        output, messages = tournament.communicate(timeout=30)
    arena.assert_no_survivors()
    saved = hall.files()
    assert len(saved) == 2, "every pair plays a round before the first plays on"
    if stop == signal.SIGINT:
        assert "interrupted after 2 of 12 games" in messages
        result = json.loads(output)
        assert by_name(result, "group") == {"first": 1, "second": 1, "C": 2} and by_name(result, "elo_low")["C"] is None
        assert any(
            "No games link these groups" in each and "(first, second) (C)" in each for each in result["warnings"]
        )

    (arena.folder / "go").touch()
    assert hall.play(engines, "--byoyomi", 60_000, games=4)["games"] == len(hall.games()) == 12
    assert saved.items() < hall.files().items()


def test_each_engine_gets_its_own_options_limit_and_folder(hall, arena):
    flags = ["--option", "B:Model=C:/net", "--limit", "C:nodes=7", "--limit", "A:time=9000", "--ponder"]
    result = hall.play(DRAWERS | {"B": "guess=right"}, *flags, "--folder", f"C:{arena.folder}", "--byoyomi", 5000)
    assert by_name(result, "limit") == {"A": "9 s + 5 s byoyomi", "B": "5 s byoyomi", "C": "7 nodes"}
    assert [arena.options_sent(name).get("Model") for name in "ABC"] == [None, "C:/net", None]
    assert set(arena.heard("C", ("go ", "folder"))) == {"go nodes 7", f"folder {arena.folder}"}
    assert [name for name, hits in by_name(result, "ponder_hits").items() if hits] == ["B"]


def test_an_engine_that_cannot_start_is_found_before_any_game_and_can_be_corrected(hall):
    assert "the engine C exited with status 1" in hall.error(DRAWERS | {"C": "on=isready fault=crash"})
    assert hall.files() == {}
    hall.play({"A": "", "B": ""})
    assert "the engine C could not search" in hall.error(DRAWERS | {"C": "say=error script=resign"})
    assert hall.play(DRAWERS)["games"] == 6


def test_resuming_checks_the_folder(hall, arena):
    network = arena.folder / "net"
    network.write_text("old")
    flags = ["--option", f"B:Model={network}"]
    hall.play(DRAWERS, *flags)
    saved, more = hall.files(), DRAWERS | {"D": ""}
    assert "holds a tournament with --seed 1, not 2" in hall.error(more, *flags, "--seed", 2)
    assert "with --byoyomi for A at 1000, not 5" in hall.error(more, *flags, "--byoyomi", 5)
    assert "with --option for B [" in hall.error(more)
    assert "with --engine C as " in hall.error(more | {"C": RESIGNS}, *flags)
    assert "holds a tournament, not a match" in arena.error()
    network.write_text("new")
    assert "the engine B's Model has changed" in hall.error(more, *flags)
    shutil.copytree(hall.out / "games" / "1-2", hall.out / "games" / "1-4")
    assert "has games of engine number 4" in hall.error(more, *flags)
    shutil.rmtree(hall.out / "games" / "1-4")
    arena.openings.write_text("startpos moves 1g1f")
    assert "began with another opening" in hall.error(more, *flags)
    (hall.out / "tournament.json").write_text('{"version": 1}')
    assert "tournament.json is damaged" in hall.error(more, *flags)
    assert hall.files() == saved


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--engine", "tokin"], "'tokin' is not NAME=CMD"),
        (["--engine", "A=tokin"], "two engines are named 'A'"),
        (["--engine", "a:b=tokin"], "has a colon or a control code"),
        (["--engine", "D=no-such-engine"], "--engine D: there is no program"),
        (["--option", "D:Threads=1"], "does not begin with the name of an --engine"),
        (["--limit", "A:depth=3"], "--engine A: --limit must be"),
        (["--limit", "B:nodes=many"], "--engine B: --nodes must be"),
        ([f"--engine={number}={sys.executable}" for number in range(98)], "from 2 to 100 of --engine"),
        ([f"--engine={number}={sys.executable}" for number in range(3)], "make more than 1000000 games"),
    ],
)
def test_refusals(hall, flags, message):
    assert message in hall.error(DRAWERS, *flags, games=100_000)
    assert not hall.out.exists()


@needs_browser
def test_the_cross_table_opens_each_game(hall, arena):
    name = "</script><b>&将棋"
    result = hall.play({"C": RESIGNS, name: "", "B": ""})
    steps = """
        document.querySelector("#cross-table tr:nth-child(2) td:nth-child(4) button").click();
        document.querySelectorAll("#game-list button")[1].click();
    """
    page = page_after(result["report"], steps, arena.folder)
    table = re.search('<table id="cross-table".*?</table>', page)[0]
    assert re.findall(r">([\d./]+)</button>", table) == ["1/2", "2/2", "1/2", "2/2", "0/2", "0/2"]
    assert f'2. {html.escape(name)} <b class="won">won</b> as Black' in page and ">Game 2: White resigned<" in page
    assert f'Black: <span class="side-1">{html.escape(name)}</span>' in page and "−∞ to " in page
