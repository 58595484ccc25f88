"""KIF and KI2 from cshogi's writers, as they are and as other programs spell them."""

import random
import re

import cshogi
import pytest
from cshogi import KI2, KIF
from record_samples import CROWDED, Sample, read_back, saved

EVEN = [Sample.random(seed, 140 + seed) for seed in range(12)]
GAMES = EVEN + [Sample.random(seed, 60 + seed, CROWDED) for seed in range(24)]
KI2_ENDINGS = {"resign": "%TORYO", "draw": "%JISHOGI", "sennichite": "%SENNICHITE", "illegal_win": "%+ILLEGAL_ACTION"}


def diagram(game):
    return "手合割：平手" if game.sfen == cshogi.STARTING_SFEN else KIF.board_to_bod(cshogi.Board(game.sfen))


def kif(folder, game, ending="resign", handicap=None):
    exporter = KIF.Exporter(str(folder / "cshogi.kifu"))
    exporter.header(["羽生", "藤井"], handicap=handicap)
    for move in game.moves:
        exporter.move(move, 65, 65)
    exporter.end(ending)
    exporter.close()
    return (folder / "cshogi.kifu").read_text("utf-8-sig").replace("手合割：平手", diagram(game))


def ki2(folder, game, ending="resign"):
    exporter = KI2.Exporter(str(folder / "cshogi.ki2"))
    exporter.header(["羽生", "藤井"])
    exporter.board.set_sfen(game.sfen)
    for move in game.moves:
        exporter.move(move)
    exporter.end(KI2_ENDINGS[ending])
    exporter.close()
    return (folder / "cshogi.ki2").read_text("cp932").replace("手合割：平手", diagram(game))


def summary(games):
    return [(cshogi.Board(game.sfen).sfen(), game.moves, getattr(game, "win", None) or game.winner) for game in games]


@pytest.mark.parametrize(
    ("write", "name", "encoding"),
    [(kif, "a.kif", "cp932"), (kif, "a.kifu", "utf-8-sig"), (ki2, "a.ki2", "cp932"), (ki2, "a.KI2U", "utf-8")],
)
def test_joined_games_from_cshogi(tokin, tmp_path, write, name, encoding):
    data = b"".join(write(tmp_path, game).replace("\n", "\r\n").encode(encoding) for game in GAMES)
    read, warnings = read_back(tokin, saved(tmp_path / name, data), tmp_path)
    assert (summary(read), warnings) == (summary(GAMES), "")
    assert all(game.names == ["羽生", "藤井"] for game in read)


def test_the_samples_need_every_relative_word(tmp_path):
    text = "".join(ki2(tmp_path, game) for game in GAMES)
    assert [word for word in ["左", "右", "直", "上", "引", "寄", "打", "不成", "左上"] if word not in text] == []


def test_joined_files_may_differ_in_format_and_encoding(tokin, tmp_path):
    parts = [(kif, "cp932"), (ki2, "utf-8-sig"), (ki2, "cp932"), (kif, "utf-8")]
    data = b"".join(write(tmp_path, EVEN[0]).encode(encoding) for write, encoding in parts)
    assert summary(read_back(tokin, saved(tmp_path / "a.kif", data), tmp_path)[0]) == summary([EVEN[0]] * 4)


@pytest.mark.parametrize("header", ["開始日時：2020/01/02 10:00", "表題：練習"])
@pytest.mark.parametrize("variation", ["", "変化：2手\n△８四歩\n"])
def test_a_date_or_a_title_begins_a_joined_game(tokin, tmp_path, header, variation):
    text = f"{header}\n▲７六歩 △３四歩\n{variation}" * 2
    read, _ = read_back(tokin, saved(tmp_path / "a.ki2u", text), tmp_path)
    assert [len(game.moves) for game in read] == [2, 2]


def respelt(game, rng):
    """KI2's words and KIF's origins, put together at random."""
    lines, previous = [diagram(game)], None
    for number, (board, move, _) in enumerate(game.replay(), 1):
        words = KI2.move_to_ki2(move, board)[1:].removeprefix("同").removeprefix("　")
        words = re.sub("^[１-９][一二三四五六七八九]", "", words)
        to, origin = (f"{square // 9 + 1}{square % 9 + 1}" for square in (cshogi.move_to(move), cshogi.move_from(move)))
        square = rng.choice([to, KIF.KIFU_TO_SQUARE_NAMES[cshogi.move_to(move)]])
        place = rng.choice(["同", f"{square}同", f"同{square}", square]) if to == previous else square
        if cshogi.move_is_drop(move):
            words, origin = words[0], rng.choice(["打", "打(00)", "(00)"])
        else:
            origin = rng.choice([f"({origin})", f"（{origin}）"])
        mark = rng.choice([["", "▲", "☗"], ["", "△", "☖"]][board.turn])
        parts = [f"{number} ", mark, place, words, origin, rng.choice(["(0:7/0:0:7)", "( 0:07/)+", "(00:00:07)"])]
        lines.append("".join(part + rng.choice(["", "", " ", "　", "\t"]) for part in parts))
        previous = to
    return "\n".join([*lines, f"{len(game.moves) + 1} 投了", ""])


def test_any_spelling_of_a_move(tokin, tmp_path):
    rng = random.Random(1)
    read, warnings = read_back(tokin, saved(tmp_path / "a.kif", "".join(respelt(g, rng) for g in GAMES)), tmp_path)
    assert (summary(read), warnings) == (summary(GAMES), "")
    assert {time for game in read for time in game.times} == {7}


def test_kif_without_the_word_for_a_drop(tokin, tmp_path):
    text = "".join(kif(tmp_path, game) for game in GAMES).replace("打", "")
    read, warnings = read_back(tokin, saved(tmp_path / "a.kif", text), tmp_path)
    assert summary(read) == summary(GAMES)
    assert "has no origin, and is read as a drop" in warnings


def test_every_handicap_that_cshogi_knows(tokin, tmp_path):
    handicaps = {name: sfen for name, sfen in KIF.Parser.HANDYCAP_SFENS.items() if sfen and name != "平手"}
    games = [Sample.random(1, 9, sfen) for sfen in handicaps.values()]
    text = "".join(kif(tmp_path, game, handicap=name) for name, game in zip(handicaps, games, strict=True))
    assert summary(read_back(tokin, saved(tmp_path / "a.kif", text), tmp_path)[0]) == summary(games)


@pytest.mark.parametrize("write", [kif, ki2])
def test_the_endings_that_cshogi_writes(tokin, tmp_path, write):
    game = Sample.random(1, 7)
    text = "".join(write(tmp_path, game, ending) for ending in ["draw", "sennichite", "illegal_win"])
    read, _ = read_back(tokin, saved(tmp_path / "a.kif", text), tmp_path)
    assert [game.win for game in read] == [cshogi.DRAW, cshogi.DRAW, cshogi.BLACK_WIN]
