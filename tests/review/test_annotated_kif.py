"""The review's KIF keeps what the user wrote, and holds Tokin's own notes once."""

import re
from pathlib import Path

import pytest

FAULTS = Path(__file__).parents[1] / "cli" / "faults"
# Move 3 gives a bishop away.
GAME = """場所：道場
先手の戦法：角
手合割：平手
手数----指手---------消費時間--
*始める前に
   1 ７六歩(77)
   2 ３四歩(33)
&しおり
   3 ３三角成(88)
*Tokin: なんと言うかな
*#評価値=-900
*#エンジン=another
   4 同　角(22)
   5 投了
まで4手で後手の勝ち

変化：4手
   4 同　桂(21)
*これもある

変化：2手
   2 ８四歩(83)
   3 ６八銀(79)

変化：3手
   3 ２六歩(27)
&相掛かり
"""
END_OF_VARIATION = "*Tokin: 最善手順はここまで。\n"


@pytest.fixture
def reviewed(tokin, tmp_path_factory):
    def run(text):
        folder = tmp_path_factory.mktemp("review")
        (folder / "a.kifu").write_text(text, "utf-8")
        result = tokin.json("review", folder / "a.kifu", "--playouts", 4, "--out", folder / "out")
        return Path(result["games"][0]["kif"]).read_text("cp932")

    return run


def holds_in_order(text, original):
    lines = iter(text.splitlines())
    return all(line in lines for line in original.splitlines())


def test_the_users_lines_all_stay_and_a_second_review_adds_nothing(reviewed):
    first = reviewed(GAME)
    assert holds_in_order(first, GAME)
    # After the user's variation at move 2, Tokin's at move 3 would branch off that.
    assert first.index("これもある") < first.index(END_OF_VARIATION) < first.index("変化：2手\n   2 ８四歩")
    assert reviewed(first) == first


def test_notes_added_among_tokins_are_kept(reviewed):
    first = reviewed(GAME)
    edited = re.sub(r"(\*Tokin: 悪手.*)\n", r"\1なるほど\n*反省\n", first).replace(
        "\n*#読み筋", "\n*本当？\n*#読み筋", 1
    )
    edited = edited.replace(END_OF_VARIATION, END_OF_VARIATION + "*覚える\n", 1)
    second = reviewed(edited)
    assert [second.count(note) for note in ("*なるほど\n", "*反省\n", "*本当？\n", "*覚える\n")] == [1, 1, 1, 1]
    for own in ("Tokin: 悪手", "#評価値", "#読み筋", "#エンジン", "変化："):
        assert second.count(own) == first.count(own), own


def test_tokins_variation_goes_when_its_move_is_no_longer_marked(reviewed):
    stale = f"{GAME}\n変化：1手\n   1 １六歩(17)\n{END_OF_VARIATION}"
    assert reviewed(stale) == reviewed(GAME)


def test_an_expected_line_starts_with_a_square(reviewed):
    lines = re.findall("#読み筋=(.*)", reviewed((FAULTS / "recapture.kif").read_text("utf-8")))
    assert lines[3].startswith("△２二") and not any(line[1] == "同" for line in lines)


@pytest.mark.parametrize(
    "comment",
    [
        "悪手（勝率 52% → 3%）。最善は▲２六歩。見つけにくい手です。この手で詰みが生じました。",
        "Blunder: the winning chance falls from 52% to 3%. Best was ▲２六歩. The move played allows a mate.",
        "Mistake (winning chance 0.4% → 0.1%). Best was ▲P-2f. This was the turning point of the game.",
        "Why: Loses a rook, a gold and 2 pawns for a lance.",
    ],
)
def test_a_verdict_in_any_language_or_release_is_replaced(review, tmp_path, comment):
    text = f"手数----指手--\n1 ７六歩(77)\n*Tokin: {comment}mine\n*#評価値=1\n*#エンジン=Tokin\n"
    (tmp_path / "a.kifu").write_text(text, "utf-8")
    kif = Path(review(tmp_path / "a.kifu")["games"][0]["kif"]).read_text("cp932")
    assert "*mine\n" in kif and comment not in kif


def test_a_mark_has_its_reason(reviewed):
    assert re.search(r"\*Tokin: 悪手（勝率 \d+% → \d+%）。最善は▲.*\n\*Tokin: 理由：角.*。\n", reviewed(GAME))
