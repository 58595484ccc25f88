import html
import re
from pathlib import Path

import cshogi
import pytest
from browser import needs_browser, page_after
from cshogi import KIF
from record_samples import Sample

NAME = "</script><b>/* data */&"
# Black gives up a bishop for nothing at move 3.
BLUNDER = f"""場所：道場
先手：{NAME}
後手：佐藤　花子
手数----指手---------消費時間--
1 ７六歩(77) ( 0:07/00:00:07)
2 ３四歩(33) ( 0:01/00:00:01)
3 ３三角成(88) ( 0:09/00:00:16)
*<img src=x> 勢い
4 同　角(22) ( 0:01/00:00:02)
5 投了
"""
MATE_IN_3 = "sfen 3sks3/9/4S4/9/9/8B/9/9/K8 b S 1"


@pytest.fixture(scope="module")
def blunder(tokin, tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    (folder / "対局.kif").write_text(BLUNDER, "cp932")
    return tokin.json("review", folder / "対局.kif", "--playouts", 12, "--out", folder / "out")["games"][0]


@pytest.fixture
def review(tokin, tiny_model, tmp_path):
    def run(*inputs, out=tmp_path / "out"):
        return tokin.json("review", *inputs, "--model", tiny_model, "--playouts", 4, "--out", out)

    return run


def test_a_blunder_is_marked_and_sound_moves_are_not(blunder):
    assert [move["mark"] for move in blunder["moves"]] == ["", "", "blunder", ""]
    move = blunder["moves"][2]
    assert (move["ply"], move["move"]) == (3, "8h3c+") and move["best"] != move["move"] and move["loss"] > 0.25
    assert blunder["accuracy"][0] < 0.6 < blunder["accuracy"][1]


def test_the_kif_keeps_the_users_words_and_adds_scores_and_a_variation(blunder):
    read = KIF.Parser.parse_file(blunder["kif"])
    assert (read.names, read.var_info["場所"], read.times) == ([NAME, "佐藤　花子"], "道場", [7, 1, 9, 1])
    assert [cshogi.move_to_usi(move) for move in read.moves] == [move["move"] for move in blunder["moves"]]
    assert read.comments[2].startswith("<img src=x> 勢い\nTokin: 悪手（勝率 ")
    scores = [int(re.search("^#評価値=(.*)", comment, re.MULTILINE)[1]) for comment in read.comments]
    assert max(scores[2:]) < -800 < min(scores[:2])

    main_line, variation = Path(blunder["kif"]).read_text("cp932").split("変化：3手\n")
    better = KIF.Parser.parse_str(main_line.split("   3 ")[0] + variation)
    assert cshogi.move_to_usi(better.moves[2]) == blunder["moves"][2]["best"] and len(better.moves) > 3


@pytest.mark.parametrize(
    "game, key, values",
    [
        (f"{MATE_IN_3} moves 9i9h", "mark", ["missed_mate"]),
        (f"{MATE_IN_3} moves 5c5b+", "best", ["1f5b+"]),
        (f"{MATE_IN_3} moves 1f5b+ 4a5b S*4b", "mark", ["", "", ""]),
        # A slower mate is still a mate.
        ("sfen 8k/9/7+P1/9/9/9/9/9/K8 b R2G 1 moves R*5a", "mark", [""]),
        ("sfen 9/4k4/9/4P4/9/9/9/9/K8 w Gr 1 moves 5b4a 5d5c 4a5a", "allows_mate", [False, False, True]),
    ],
)
def test_mates_are_judged_by_the_solver(review, tmp_path, game, key, values):
    (tmp_path / "a.usi").write_text(game)
    assert [move[key] for move in review(tmp_path / "a.usi")["games"][0]["moves"]] == values


def test_a_broken_game_does_not_stop_a_folder_and_nothing_is_overwritten(review, tmp_path):
    games = tmp_path / "games"
    (games / "old").mkdir(parents=True)
    (games / "a.kif").write_text(BLUNDER, "cp932")
    (games / "broken.csa").write_text("PI\n+\n+7775FU\n-3334FU\n")
    (games / "old" / "A.csa").write_text(Sample.random(0, 30).csa())
    (games / "b.usi").write_text(f"{Sample.random(1, 9).usi()}\nstartpos\n{Sample.random(2, 8).usi()}\n")
    result = review(games, out=games)
    assert (result["skipped"], [len(game["moves"]) for game in result["games"]]) == (2, [4, 9, 8, 30])
    assert sorted(page.stem for page in games.glob("*.html")) == ["A", "a-2", "b", "b-2"]
    assert (games / "a.kif").read_text("cp932") == BLUNDER


def test_a_second_review_replaces_the_first_and_repeats_it(review, tmp_path):
    (tmp_path / "a.csa").write_text(Sample.random(3, 60).csa())
    first = review(tmp_path / "a.csa")["games"]
    assert review(tmp_path / "a.csa", "--threads", 2, "--batch-size", 3)["games"] == first
    assert all(0 <= move["loss"] <= 1 for move in first[0]["moves"])


def test_only_a_review_of_the_same_game_is_replaced(review, tmp_path):
    for seed, stem in [(0, "a"), (1, "a-2"), (0, "a")]:
        (tmp_path / "a.usi").write_text(Sample.random(seed, 5).usi())
        assert Path(review(tmp_path / "a.usi")["games"][0]["page"]).stem == stem
    for _ in range(2):
        assert [Path(game["page"]).stem for game in review(tmp_path)["games"]] == ["a"]


def test_a_review_of_a_review_has_its_annotations_once(review, blunder, tmp_path):
    (tmp_path / "a.kif").write_text(BLUNDER, "cp932")
    direct, again = (Path(review(path)["games"][0]["kif"]) for path in (tmp_path / "a.kif", blunder["kif"]))
    assert again.read_text("cp932") == direct.read_text("cp932")


def test_allowing_a_mate_is_marked_in_a_lost_game_too(tokin, tmp_path):
    (tmp_path / "a.usi").write_text("4k4/9/4P4/9/9/9/9/PP7/LK7 w 3Gb 1 moves B*1a G*5b")
    move = tokin.json("review", tmp_path / "a.usi", "--playouts", 64, "--out", tmp_path)["games"][0]["moves"][0]
    assert move["allows_mate"] and move["mark"]


@needs_browser
def test_the_page_in_a_browser(blunder, tmp_path):
    steps = """
        const note = () => document.body.append(`[${["h3", ".hint.better", "#leave-line"].map((selector) =>
            document.querySelector("#viewer " + selector)?.outerHTML.replace(/<.*?>/g, "") ?? "none").join("|")}]`);
        const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", {key}));
        note();
        document.querySelector("#commentary button").click(); press("ArrowRight"); note();
        press("Escape"); press("ArrowRight"); note();
        press("Home"); document.getElementById("language").click(); note();
        document.querySelector("#turning-points button").click();
    """
    page = page_after(blunder["page"], steps, tmp_path)
    assert re.findall(r"\[([^\[\]]*\|[^\[\]]*)\]", page.split("</script>")[-1]) == [
        "Move 3 ▲３三角成 Blunder||none",
        "Move 3 ▲３三角成 Blunder|none|Back to the game",
        "Move 4 △同　角 |none|none",
        "開始局面|none|none",
    ]
    assert f"<div>☗{html.escape(NAME)}</div>" in page and '"comment">&lt;img src=x&gt; 勢い<' in page
