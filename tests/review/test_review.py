import html
import re
from pathlib import Path

import cshogi
import pytest
from browser import needs_browser, page_after
from cshogi import KIF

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
MATE_IN_5 = "sfen ln6l/2kpp1g2/1ps2sP2/p1pn4p/3S+B2N1/P5p1P/1PKPPP+p2/2GRGp3/+r7L w Gbsnl2p 84"
ALREADY_MATED = "sfen l4p2l/8k/3pp1+B2/2ps3pp/pr7/1nP3p2/P2PP+p2P/K1GG3+b1/LN5NL b GSNrg2s4p 81"
EIGHT_PIECES = "sfen 3gkg3/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"


@pytest.fixture(scope="module")
def blunder(tokin, tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    (folder / "対局.kif").write_text(BLUNDER, "cp932")
    return tokin.json("review", folder / "対局.kif", "--playouts", 12, "--out", folder / "out")["games"][0]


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
        # A slower mate is still a mate, but not the best move. Another mate of the same length is.
        ("sfen 8k/9/7+P1/9/9/9/9/9/K8 b R2G 1 moves R*5a", "mark", [""]),
        ("sfen 8k/9/7+P1/9/9/9/9/9/K8 b R2G 1 moves R*5a", "value", [1]),
        ("sfen 8k/9/8P/9/9/9/9/9/K8 b RG 1 moves R*5a", "best", ["G*1b"]),
        ("sfen 8k/9/7+P1/9/9/9/9/9/K8 b G 1 moves G*1b", "best", ["G*1b"]),
        ("sfen 8k/9/7+P1/9/9/9/9/9/K8 b G 1 moves G*2b", "best", ["G*2b"]),
        # The solver can neither prove nor refute a mate after this check.
        (f"{MATE_IN_5} moves L*7e", "best", ["N*8e"]),
        (f"{MATE_IN_5} moves L*7e", "mark", ["missed_mate"]),
        ("sfen 9/4k4/9/4P4/9/9/9/9/K8 w Gr 1 moves 5b4a 5d5c 4a5a", "allows_mate", [False, False, True]),
    ],
)
def test_mates_are_judged_by_the_solver(review, tmp_path, game, key, values):
    (tmp_path / "a.usi").write_text(game)
    assert [move[key] for move in review(tmp_path / "a.usi")["games"][0]["moves"]] == values


@pytest.mark.parametrize("move", [cshogi.move_to_usi(move) for move in cshogi.Board(ALREADY_MATED[5:]).legal_moves])
def test_no_move_is_blamed_where_every_move_is_mated(tokin, tmp_path, move):
    (tmp_path / "a.usi").write_text(f"{ALREADY_MATED} moves {move}")
    review = tokin.json("review", tmp_path / "a.usi", "--playouts", 4, "--out", tmp_path)["games"][0]["moves"][0]
    assert (review["mark"], review["allows_mate"]) == ("", False)


def test_giving_a_bishop_away_is_marked_in_a_handicap_game(tokin, tmp_path):
    (tmp_path / "a.usi").write_text(f"{EIGHT_PIECES} moves 4a3b 7g7f 6a7b 8h3c+ 3b3c")
    moves = tokin.json("review", tmp_path / "a.usi", "--playouts", 12, "--out", tmp_path)["games"][0]["moves"]
    assert [move["ply"] for move in moves if move["mark"] in ("mistake", "blunder")] == [4]
    # Almost any other move would have done.
    assert not any(move["hard_to_find"] for move in moves)


def test_a_review_of_a_review_has_its_annotations_once(review, blunder, tmp_path):
    (tmp_path / "a.kif").write_text(BLUNDER, "cp932")
    direct, again = (Path(review(path)["games"][0]["kif"]) for path in (tmp_path / "a.kif", blunder["kif"]))
    assert again.read_text("cp932") == direct.read_text("cp932")


def test_allowing_a_mate_is_marked_in_a_lost_game_too(tokin, tmp_path):
    (tmp_path / "a.usi").write_text("4k4/9/4P4/9/9/9/9/PP7/LK7 w 3Gb 1 moves B*1a G*5b")
    move = tokin.json("review", tmp_path / "a.usi", "--playouts", 12, "--out", tmp_path)["games"][0]["moves"][0]
    assert move["allows_mate"] and move["mark"]


@needs_browser
def test_the_page_in_a_browser(blunder, tmp_path):
    steps = """
        const note = () => document.body.append(`[${[".commentary h3", ".hint.better", ".leave-line"].map((selector) =>
            document.querySelector(selector)?.outerHTML.replace(/<.*?>/g, "") ?? "none").join("|")}]`);
        const press = (key) => document.dispatchEvent(new KeyboardEvent("keydown", {key}));
        note();
        document.querySelector(".commentary button").click(); press("ArrowRight"); note();
        press("Escape"); press("ArrowRight"); note();
        press("Home"); document.getElementById("language").click(); note();
        document.querySelector(".turning-points button").click(); note();
        document.getElementById("letters").click();
    """
    page = page_after(blunder["page"], steps, tmp_path)
    assert re.findall(r"\[([^\[\]]*\|[^\[\]]*)\]", page.split("</script>")[-1]) == [
        "Move 3 ▲B-3c+ BlunderTurning point||none",
        "Move 3 ▲B-3c+ BlunderTurning point|none|Back to the game",
        "Move 4 △Bx3c |none|none",
        "開始局面|none|none",
        "3手目 ▲３三角成 悪手勝負の分かれ目||none",
    ]
    assert "".join(re.findall(r"lettered.*?>(.)</text>", page)[:11]) == "LNSGKGSNLRB"
    assert '"reason">角を損します。<' in page
    assert f"<div>☗{html.escape(NAME)}</div>" in page and '"comment">&lt;img src=x&gt; 勢い<' in page


@needs_browser
@pytest.mark.parametrize("width, height", [(1366, 657), (390, 664)])
def test_the_whole_board_and_its_buttons_are_in_view(blunder, tmp_path, width, height):
    # A frame gives the page exactly that size, which a window does not.
    source = Path(blunder["page"]).read_text("utf-8")
    frame = f'<iframe style="border: 0" width="{width}" height="{height}" srcdoc="{html.escape(source)}"></iframe>'
    (tmp_path / "frame.html").write_text(f'<meta charset="utf-8">{frame}', "utf-8")
    steps = """onload = () => {
        const boxOf = (selector) => frames[0].document.querySelector(selector).getBoundingClientRect();
        const [board, controls] = [".board", ".controls"].map(boxOf);
        document.body.replaceChildren(`box ${[board.top, board.width, board.right, controls.bottom].map(Math.round)}`);
    }"""
    page = page_after(tmp_path / "frame.html", steps, tmp_path)
    top, board_width, right, bottom = map(int, re.search(r"box ([-\d,]+)", page)[1].split(","))
    assert top >= 0 and board_width >= 350 and right <= width and bottom <= height
