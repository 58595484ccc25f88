"""Games, reviews and puzzles, with cshogi as the referee."""

import random

import cshogi
import cshogi.KIF
import onnx
import pytest
from network_inputs import move_label
from onnx_models import model_favouring
from play_server import MISSED_MATE, Refusal

OPENING = ["7g7f", "3c3d", "8h2b+", "3a2b", "B*4e"]
KIF = """開始日時：2024/05/06(月) 7:08:09
先手：佐藤(1500)
後手：鈴木
手数----指手---------消費時間--
   1 ７六歩(77)
*最初の一手
   2 ３四歩(33)
   3 ２二角成(88)
   4 同　銀(31)
   5 ４五角打
   6 投了
"""
CSA = "V2.2\nN+佐藤(1520)\nN-b\nPI\n+\n+7776FU\n-3334FU\n+8822UM\n-3122GI\n+0045KA\n%TORYO\n"
KI2 = "▲７六歩 △３四歩 ▲２二角成 △同　銀 ▲４五角\n"


def moves_of(state):
    return [move["usi"] for move in state["moves"]]


def saved(folder, state):
    return cshogi.KIF.Parser.parse_file(str(folder / state["game"]))


def saved_moves(folder, state):
    return [cshogi.move_to_usi(move) for move in saved(folder, state).moves]


def play_a_move(server, state, chooser=random):
    state = server.act(state, chooser.choice(state["legal"])["usi"])
    return server.ask("reply", game=state["game"])


@pytest.mark.parametrize(("handicap", "side", "level"), [("平手", 0, 5), ("平手", 1, 12), ("二枚落ち", 0, 0)])
def test_a_game_follows_the_rules_and_is_saved_after_each_move(server, folder, handicap, side, level):
    chooser = random.Random(level)
    state = server.ask("start", level=level, side=side, handicap=handicap)
    state = server.ask("reply", game=state["game"])
    while state["outcome"]["ending"] == "unfinished" and len(state["moves"]) < 60:
        assert saved_moves(folder, state) == moves_of(state)
        board = cshogi.Board(saved(folder, state).sfen)
        for move in moves_of(state):
            board.push_usi(move)
        assert (board.turn, board.sfen()) == (side, state["sfen"])
        assert sorted(move["usi"] for move in state["legal"]) == sorted(map(cshogi.move_to_usi, board.legal_moves))
        state = play_a_move(server, state, chooser)
    assert len(state["moves"]) > 4


def test_a_kill_loses_nothing(start_server, folder):
    server = start_server()
    (pasted,) = server.paste(MISSED_MATE)["games"]
    review = server.reviewed(pasted)["review"]
    server.ask("side", game=pasted, side=0)
    server.ask("attempt", game=pasted, ply=1, moves="G*5c 5b5a G*5b")
    server.ask("preferences", language="ja", level=7)
    state = play_a_move(server, server.ask("start", level=3, side=0, style="ranging_rook"))
    state = server.act(state, state["legal"][0]["usi"])
    server.kill()

    # With so many playouts, a second review would never end.
    server = start_server(playouts=1_000_000)
    assert server.ask("resume", game=state["game"]) == state
    assert len(server.ask("reply", game=state["game"])["moves"]) == 4
    found = server.ask("review", game=pasted)
    assert found["review"] == review
    assert (found["facts"]["side"], found["facts"]["solved"]) == (0, 1)
    assert server.ask("overview")["preferences"] == {"language": "ja", "level": 7}


def test_a_review_that_was_killed_is_made_again(start_server):
    server = start_server(playouts=1_000_000)
    (game,) = server.paste(KIF)["games"]
    assert not server.ask("review", game=game)["review"]["is_complete"]
    server.kill()
    assert len(start_server().reviewed(game)["review"]["moves"]) == 5


def test_moves_are_refused_or_taken_back(server, folder):
    start = server.ask("start", level=0, side=0)
    for action, cause in [("7g7e", "not a legal move"), ("take_back", "no move"), ("declare", "declaration")]:
        with pytest.raises(Refusal, match=cause):
            server.act(start, action)
    waiting = server.act(start, "7g7f")
    with pytest.raises(Refusal, match="not your turn"):
        server.act(waiting, "3c3d")
    with pytest.raises(Refusal, match="another window"):
        server.act(start, "2g2f")
    assert server.act(waiting, "take_back") == start
    first = play_a_move(server, start)
    assert server.act(play_a_move(server, first), "take_back") == first
    assert saved_moves(folder, first) == moves_of(first)


def test_taking_back_erases_no_note_and_no_result_that_the_user_has_not_seen(server, folder):
    state = play_a_move(server, server.ask("start", level=0, side=0))
    file = folder / state["game"]
    plain = file.read_bytes()
    file.write_bytes(plain + b"*my note\r\n")
    with pytest.raises(Refusal, match="note that would be lost"):
        server.act(state, "take_back")
    file.write_bytes(plain)
    resigned = server.act(state, "resign")
    with pytest.raises(Refusal, match="another window"):
        server.act(state, "take_back")
    assert server.act(resigned, "take_back")["moves"] == []


def test_remarks_that_the_user_adds_to_the_file_outlast_the_next_moves(server, folder):
    state = play_a_move(server, server.ask("start", level=0, side=0))
    file = folder / state["game"]
    file.write_bytes("# 宿題\r\n".encode("cp932") + file.read_bytes().rstrip() + b" # why?\r\n*not a #remark\r\n")
    state = play_a_move(server, play_a_move(server, state))
    lines = file.read_bytes().decode("cp932").splitlines()
    assert [line for line in lines if "#" in line] == ["# 宿題", "# why?", "*not a #remark"]
    assert saved_moves(folder, state) == moves_of(state)


def test_windows_keep_each_others_preferences(server):
    server.ask("preferences", level=7)
    server.ask("preferences", language="ja")
    assert server.ask("overview")["preferences"] == {"language": "ja", "level": 7}


def test_a_game_from_a_later_position_has_no_random_opening(start_server, tmp_path):
    onnx.save(model_favouring(move_label(cshogi.STARTING_SFEN, "7g7f"), lead=4), tmp_path / "favouring.onnx")
    server = start_server(model=tmp_path / "favouring.onnx")

    def count_other_moves(**start):
        games = (server.ask("start", level=10, side=1, **start)["game"] for _ in range(200))
        return sum(moves_of(server.ask("reply", game=game)) != ["7g7f"] for game in games)

    # Level 10 leaves the favourite 4 times in 200, and 49 times at the opening's temperature. Chance puts either count
    # on the wrong side of 18 less than once in a million runs.
    later = "sfen lnsgkgsnl/1r5b1/p1ppppppp/1p7/9/7P1/PPPPPPP1P/1B5R1/LNSGKGSNL b - 1"
    assert count_other_moves(position=later) < 18 < count_other_moves()


def test_the_next_level_follows_the_results(server, folder):
    def lose():
        return server.act(play_a_move(server, server.ask("start", level=5, side=0)), "resign")

    first = lose()
    assert (first["outcome"], first["next_level"]) == ({"winner": 1, "ending": "resignation"}, 5)
    assert saved(folder, first).win == cshogi.WHITE_WIN
    assert lose()["next_level"] == 4
    won = server.act(server.ask("start", level=5, side=0, position="sfen 4k4/9/4P4/9/9/9/9/9/K8 b G 1"), "G*5b")
    assert (won["outcome"], won["next_level"]) == ({"winner": 0, "ending": "checkmate"}, 6)


def test_either_side_can_declare_a_win(server):
    position = "sfen +R+R+B+BGGGGK/SSSS5/9/9/9/9/9/9/4k4 b - 1"
    mine = server.ask("start", level=5, side=0, position=position)
    assert mine["can_declare"]
    tokins = server.ask("reply", game=server.ask("start", level=5, side=1, position=position)["game"])
    assert server.act(mine, "declare")["outcome"] == tokins["outcome"] == {"winner": 0, "ending": "declaration"}


def test_tokin_ranges_its_rook_when_asked(server):
    state = server.ask("start", level=5, side=0, style="ranging_rook")
    for move in ("1g1f", "9g9f", "5i5h", "4i4h", "6i6h", "3i3h"):
        state = server.ask("reply", game=server.act(state, move)["game"])
    assert {"8b5b", "8b4b", "8b3b", "8b2b"} & set(moves_of(state))


@pytest.mark.parametrize(
    "text",
    [KIF, KIF.replace("\n", "\r\n").encode("cp932"), "\ufeff" + KIF, KI2, CSA, f"startpos moves {' '.join(OPENING)}"],
    ids=["kif", "shift_jis", "bom", "ki2", "csa", "usi"],
)
def test_any_text_format_is_saved_once_and_reviewed(server, folder, text):
    (game,) = server.paste(text)["games"]
    assert server.paste(text)["games"] == [game]
    assert saved_moves(folder, {"game": game}) == OPENING
    assert [move["move"] for move in server.reviewed(game)["review"]["moves"]] == OPENING


def test_what_is_not_a_game_says_why(server):
    assert server.paste("sfen 4k4/9/9/9/9/9/9/9/4K4 w - 1")["position"] == "4k4/9/9/9/9/9/9/9/4K4 w - 1"
    for text, cause in [("hello", "not a game"), ("", "not a game"), ("startpos moves 7g7f\n" * 201, "more than 200")]:
        with pytest.raises(Refusal, match=cause):
            server.paste(text)
    assert server.games() == []
    pasted = server.paste("startpos moves 7g7f\nstartpos moves 7g7e 3c3d\nstartpos moves 2g2f\n")
    assert len(pasted["games"]) == 2
    assert "line 2" in pasted["warnings"][0]


def test_the_users_own_files_are_listed_and_left_alone(start_server, folder):
    server = start_server()
    (folder / "大会.kif").write_bytes(KIF.encode("cp932"))
    (folder / "broken.kif").write_text("nothing")
    overview = server.ask("overview")
    assert [(facts["game"], facts["date"]) for facts in overview["games"]] == [("大会.kif", "2024-05-06 07:08:09")]
    assert [problem.split(":")[0] for problem in overview["problems"]] == ["broken.kif"]
    accuracy = server.reviewed("大会.kif")["review"]["accuracy"]
    server.ask("side", game="大会.kif", side=0)
    assert (folder / "大会.kif").read_bytes() == KIF.encode("cp932")
    server.kill()

    # A new name and a new comment need no new review, and the user is known by name in the next game.
    (folder / "大会.kif").unlink()
    (folder / "edited.kif").write_text(KIF.replace("最初の一手", "反省"), "utf-8")
    server = start_server(playouts=1_000_000)
    review = server.ask("review", game="edited.kif")["review"]
    assert (review["accuracy"], review["moves"][0]["comment"]) == (accuracy, "反省\n")
    server.paste(CSA)
    assert [facts["side"] for facts in server.games()] == [0, 0]
    server.ask("remove", game="edited.kif")
    assert len(server.games()) == 1
    assert "反省" in (folder / "removed" / "edited.kif").read_text("utf-8")


def test_damaged_notes_and_reviews_cost_no_game(start_server, folder):
    server = start_server()
    (game,) = server.paste(KIF)["games"]
    review = server.reviewed(game)["review"]
    server.ask("side", game=game, side=0)
    server.kill()
    for path in (folder / "tokin-data").rglob("*.json*"):
        path.write_bytes(path.read_bytes()[:-30])
    assert start_server().reviewed(game)["review"] == review
    assert len(list((folder / "tokin-data").glob("notebook.json.damaged*"))) == 1


def test_the_best_lines_are_legal_and_see_a_mate(server):
    for is_first in (True, False):
        found = server.ask("lines", position="startpos moves 7g7f", is_first=is_first)
        assert found["lines"]
        for line in found["lines"]:
            board = cshogi.Board()
            for move in ["7g7f", *(move["usi"] for move in line["moves"])]:
                assert board.is_legal(board.move_from_usi(move))
                board.push_usi(move)
    best = server.ask("lines", position="sfen 4k4/9/4P4/9/9/9/9/9/K8 b G 1")["lines"][0]
    assert (best["moves"][0]["usi"], best["mate"], best["value"]) == ("G*5b", 1, 1)


def test_a_missed_mate_comes_back_until_it_is_solved_at_the_first_try(server):
    (game,) = server.paste(MISSED_MATE)["games"]
    assert server.reviewed(game)["facts"]["puzzles"] == []
    (puzzle,) = server.ask("side", game=game, side=0)["puzzles"]
    assert (puzzle["ply"], puzzle["mark"]) == (1, "missed_mate")

    def attempt(moves, is_first_try=True):
        return server.ask("attempt", game=game, ply=1, moves=moves, is_first_try=is_first_try)

    assert attempt("G*4b")["verdict"] == "wrong"
    step = attempt("G*5c", is_first_try=False)
    assert step["verdict"] == "go_on"
    defence = step["line"][0]["usi"]
    mate = f"G*5c {defence} {step['line'][1]['usi']}"
    assert attempt(f"G*5c {defence} 9i9h")["verdict"] == "wrong"
    assert attempt(mate, is_first_try=False)["verdict"] == "solved"
    assert server.games()[0]["puzzles"][0]["last_miss"] > 0
    assert attempt(mate)["verdict"] == "solved"
    assert (server.games()[0]["puzzles"], server.games()[0]["solved"]) == ([], 1)


def test_a_handicaps_lead_does_not_make_a_bad_move_solve_a_puzzle(start_server):
    server = start_server(model="", playouts=8)
    start = "sfen 3gkg3/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
    (game,) = server.paste(f"{start} moves 4a3b 7g7f 6a7b 8h3c+ 3b3c")["games"]
    assert server.reviewed(game)["review"]["moves"][3]["mark"]
    # These too give the bishop away, and still leave the receiver far ahead.
    for move in ("8h3c", "8h4d"):
        assert server.ask("attempt", game=game, ply=4, moves=move)["verdict"] == "wrong"


def test_any_good_move_solves_a_mistake_and_a_bad_one_is_refuted(start_server):
    server = start_server(model="", playouts=8)
    (game,) = server.paste("startpos moves 7g7f 3c3d 8h3c+ 2b3c")["games"]
    listed = server.reviewed(game)["review"]["moves"][2]["good_moves"]
    assert [puzzle["ply"] for puzzle in server.ask("side", game=game, side=0)["puzzles"]] == [3]
    for move, capture in (("8h3c+", "3c"), ("8h4d", "4d")):
        result = server.ask("attempt", game=game, ply=3, moves=move)
        assert (result["verdict"], result["line"][0]["usi"][2:4]) == ("wrong", capture)
    sound = next(move for move in ("4g4f", "2h6h", "6g6f", "6i7h", "1g1f") if move not in listed)
    assert server.ask("attempt", game=game, ply=3, moves=sound)["verdict"] == "solved"
    with pytest.raises(Refusal, match="no mark"):
        server.ask("attempt", game=game, ply=1, moves="2g2f")
