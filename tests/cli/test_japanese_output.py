"""KIF and KI2 as tokin convert writes them, with cshogi as the judge."""

import re

import cshogi
import pytest
from cshogi import KI2, KIF
from record_samples import CROWDED, HANDICAP, Sample, parse_csa, saved, with_warnings

GAMES = [Sample.random(seed, 150 + seed) for seed in range(6)] + [Sample.random(1, 61, HANDICAP)]
ANNOTATED = """開始日時：2024/05/06 07:08:09
場所：将棋会館　特別対局室
手合割：平手
先手：山田　太郎
後手：<b>佐藤</b>
手数----指手---------消費時間--
*対局前：晴れ
   1 ７六歩(77)   ( 1:05/00:01:05)
*角道を　開ける：普通
*二行目
   2 ３四歩(33)   ( 0:02/00:00:02)
   3 ２二角成(88)   (61:00/01:02:05)
   4 投了   ( 0:30/00:00:32)
*早い投了
まで3手で先手の勝ち
"""
BRANCHED = """手合割：平手
手数----指手---------消費時間--
&初形
   1 ７六歩(77)   ( 0:01/00:00:01)
   2 ３四歩(33)   ( 0:02/00:00:02)
*  字下げ
*
**星
&しおり
   3 ２二角成(88)   ( 0:03/00:00:04)
   4 同　銀(31)   ( 0:04/00:00:06)
   5 中断
&最後
まで4手で中断

変化：4手
   4 同　飛(82)   ( 0:05/00:00:07)
   5 投了
*形作り

変化：2手
   2 ８四歩(83)
*居飛車
   3 ２六歩(27)
   4 ８五歩(84)
&本線

変化：3手
   3 ６八銀(79)

変化：1手
   1 ５六歩(57)
"""


def converted(tokin, folder, text, source, target):
    (folder / source).write_text(text, "utf-8")
    assert tokin.json("convert", folder / source, "--out", folder / target)["warnings"] == 0
    return folder / target


@pytest.mark.parametrize("extension", ["kif", "kifu"])
@pytest.mark.parametrize("game", GAMES)
def test_cshogi_reads_our_kif(tokin, tmp_path, game, extension):
    read = KIF.Parser.parse_file(str(converted(tokin, tmp_path, game.csa(), "a.csa", f"a.{extension}")))
    assert (read.sfen, read.moves, read.win) == (game.sfen, game.moves, game.winner)
    assert (read.names, read.times) == (["alpha", "beta"], [2] * len(game.moves))


@pytest.mark.parametrize("game", GAMES)
def test_cshogi_reads_our_ki2(tokin, tmp_path, game):
    read = KI2.Parser.parse_file(str(converted(tokin, tmp_path, game.csa(), "a.csa", "a.ki2")))
    assert (read.moves, read.win, read.names) == (game.moves, game.winner, ["alpha", "beta"])


@pytest.mark.parametrize(
    "board, move, name",
    [
        ("9/3G1G3/9", "6e5d", "５四金左"),
        ("9/3GG4/9", "5e5d", "５四金直"),
        ("3G5/3G5/9", "6d5d", "５四金寄"),
        ("5G3/3G1G3/9", "4e5d", "５四金右上"),
        ("3G1G3/3G5/9", "4d5d", "５四金右"),
        ("9/3S1S3/9", "S*5d", "５四銀打"),
        ("9/3+R+R4/9", "5e5d", "５四龍右"),
        ("9/4+B+B3/9", "5e5d", "５四馬左"),
        ("9/9/9", "S*5d", "５四銀"),
        ("4S4/9/9", "5d5c", "５三銀不成"),
        ("9/3N1N3/9", "4e5c+", "５三桂右成"),
    ],
)
def test_ki2_uses_the_associations_words(tokin, tmp_path, board, move, name):
    game = f"sfen 6k2/9/9/{board}/9/9/K8 b S 1 moves {move}"
    assert f"\n▲{name}\n" in converted(tokin, tmp_path, game, "a.usi", "a.ki2u").read_text("utf-8")


@pytest.mark.parametrize("extension", ["kif", "ki2", "ki2u"])
def test_games_from_a_diagram_come_back_whole(tokin, tmp_path, extension):
    games = "".join(Sample.random(seed, 60 + seed, CROWDED).usi() + "\n" for seed in range(60))
    converted(tokin, tmp_path, games, "a.usi", f"a.{extension}")
    tokin.json("convert", tmp_path / "a.usi", "--out", tmp_path / "direct.usi")
    assert tokin.json("convert", tmp_path / f"a.{extension}", "--out", tmp_path / "b.usi")["warnings"] == 0
    assert (tmp_path / "b.usi").read_text() == (tmp_path / "direct.usi").read_text()


@pytest.mark.parametrize("extension", ["kif", "ki2"])
@pytest.mark.parametrize("ending", ["%TIME_UP", "%+ILLEGAL_ACTION", "%-ILLEGAL_ACTION", "%MAX_MOVES", "%CHUDAN"])
def test_the_ending_survives(tokin, tmp_path, ending, extension):
    csa = Sample.random(0, 10).csa(ending=ending)
    tokin.json("convert", converted(tokin, tmp_path, csa, "a.csa", f"a.{extension}"), "--out", tmp_path / "b.csa")
    direct = converted(tokin, tmp_path, csa, "a.csa", "direct.csa")
    assert (tmp_path / "b.csa").read_text().split("\n%")[1] == direct.read_text().split("\n%")[1]


def test_headers_times_and_comments_survive(tokin, tmp_path):
    assert converted(tokin, tmp_path, ANNOTATED, "a.kifu", "b.kif").read_text("cp932") == ANNOTATED
    ki2 = converted(tokin, tmp_path, ANNOTATED, "a.kifu", "b.ki2u").read_text("utf-8")
    assert converted(tokin, tmp_path, ki2, "b.ki2u", "c.kifu").read_text("utf-8") == re.sub(r" +\(.*/.*", "", ANNOTATED)


def test_a_name_that_shift_jis_lacks_is_kept(tokin, tmp_path):
    text = ANNOTATED.replace("山田", "𠮷田🐱")
    written = converted(tokin, tmp_path, text, "a.kifu", "b.kif").read_text("utf-8")
    assert written == "#KIF version=2.0 encoding=UTF-8\n" + text


def test_csa_headers_and_comments_reach_kif(tokin, tmp_path):
    csa = "V3.0\n$SITE:Tokyo\n$START_TIME:2024/05/06 07:08:09\nPI\n+\n+7776FU\n'*good\nT3\n%TORYO\n'P1 board\n"
    read = KIF.Parser.parse_file(str(converted(tokin, tmp_path, csa, "a.csa", "a.kif")))
    assert (read.var_info["場所"], read.starttime.year, read.comments) == ("Tokyo", 2024, ["good"])
    assert read.win == cshogi.BLACK_WIN


def test_variations_and_bookmarks_survive(tokin, tmp_path):
    assert converted(tokin, tmp_path, BRANCHED, "a.kifu", "b.kif").read_text("cp932") == BRANCHED
    ki2 = converted(tokin, tmp_path, BRANCHED, "a.kifu", "b.ki2u").read_text("utf-8")
    assert "変化：4手\n△同　飛\nまで4手で後手の勝ち\n*形作り\n" in ki2
    assert converted(tokin, tmp_path, ki2, "b.ki2u", "c.kifu").read_text("utf-8") == re.sub(r" +\(.*/.*", "", BRANCHED)


def test_kif_headers_and_comments_pass_through_csa(tokin, tmp_path):
    text = ANNOTATED.replace("手合割", "持ち時間：各10分\n先手の囲い：矢倉\n手合割").replace("*二行目", "**解析 0")
    csa = converted(tokin, tmp_path, text, "a.kifu", "b.csa").read_text("utf-8")
    (read,) = parse_csa(csa.encode())
    assert (read.var_info["START_TIME"], read.var_info["TIME_LIMIT"]) == ("2024/05/06 07:08:09", "各10分")
    assert (len(read.moves), read.win, read.scores) == (3, cshogi.BLACK_WIN, [0, 0, 0])
    assert "\n'*対局前：晴れ\n" in csa
    assert converted(tokin, tmp_path, csa, "b.csa", "c.kifu").read_text("utf-8") == text


def test_ratings_pass_through_kif(tokin, tmp_path):
    kif = converted(tokin, tmp_path, GAMES[0].csa((3612.5, 1800)), "a.csa", "b.kifu").read_text("utf-8")
    (read,) = parse_csa(converted(tokin, tmp_path, kif, "b.kifu", "c.csa").read_bytes())
    assert read.ratings == [3612.5, 1800]


@pytest.mark.parametrize(
    ("source", "text", "target", "parts"),
    [
        ("a.kifu", BRANCHED, "b.kif", []),
        ("a.kifu", BRANCHED, "b.ki2", ["times"]),
        ("a.kifu", BRANCHED, "b.csa", ["variations", "bookmarks"]),
        ("a.kifu", ANNOTATED, "b.csa", []),
        ("a.kifu", ANNOTATED, "b.usi", ["headers", "comments"]),
        ("a.csa", GAMES[0].csa(), "b.kif", ["scores"]),
    ],
    ids=lambda value: value if len(value) < 9 and isinstance(value, str) else "",
)
def test_one_warning_names_what_the_format_cannot_hold(tokin, tmp_path, source, text, target, parts):
    result, warnings = with_warnings(tokin, saved(tmp_path / source, text * 3), "--out", tmp_path / target)
    assert (result["games"], result["left_out"]) == (3, parts)
    assert warnings.count("left out") == warnings.count(f"the {' and '.join(parts)} are left out of 3") == bool(parts)
