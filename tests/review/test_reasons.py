"""Every reason is true of its line, as cshogi replays it."""

import json
import re
from collections import Counter
from pathlib import Path

import cshogi
import pytest
from record_samples import Sample, saved

PIECES = [None, "pawn", "lance", "knight", "silver", "bishop", "rook", "gold"]
MATERIAL = {"pawn": 1, "lance": 3, "knight": 4, "silver": 5, "gold": 6, "bishop": 8, "rook": 10}
OPEN_KING = "lns1k1snl/g6b1/ppppPpppp/9/9/1r7/PPPP1PPPP/1B7/LNSGKGSNL"


def piece_on(board, square):
    """As it would be in the hand."""
    return PIECES[board.piece(square) % 8]


def pieces_in(words):
    return Counter(
        {name: 1 if count == "a" else int(count) for count, name in re.findall(r"(a|\d+) (\w+?)s?\b", words)}
    )


def replay(board, line):
    """The position after the line, and what each colour took in it."""
    board, taken = board.copy(), [Counter(), Counter()]
    for usi in line:
        move = board.move_from_usi(usi)
        assert move in list(board.legal_moves), usi
        if piece := piece_on(board, cshogi.move_to(move)):
            taken[board.turn][piece] += 1
        board.push(move)
    return board, taken


def has_free_capture(board):
    for move in board.legal_moves:
        if piece_on(board, cshogi.move_to(move)) not in (None, "pawn"):
            after = replay(board, [cshogi.move_to_usi(move)])[0]
            if all(cshogi.move_to(reply) != cshogi.move_to(move) for reply in after.legal_moves):
                return True
    return False


def has_mate(board, plies):
    """True also where the mate is too long to check quickly."""
    return plies > 7 or board.mate_move_in_1ply() or board.mate_move(max(plies, 3)) or cshogi.DfPn().search(board)


def is_threatened(board):
    passed = board.copy()
    if passed.is_check():
        return False
    passed.push_pass()
    return passed.mate_move_in_1ply() or cshogi.DfPn().search(passed)


def check_reason(board, move):
    reason, kind, line = move["reason"], move["reason_kind"], move["reason_line"]
    end, taken = replay(board, line)
    if kind != "judgement":
        assert line[0] == move["best" if kind in ("missed_mate", "misses_material", "misses_threat") else "move"]
    if kind in ("missed_mate", "allows_mate", "ignores_threat"):
        plies = int(re.search(r"a mate in (\d+)\.$", reason)[1])
        lead = 0 if kind == "missed_mate" else 1
        assert len(line) == lead + plies and end.is_check() and not list(end.legal_moves)
        assert has_mate(replay(board, line[:lead])[0], plies)
        assert kind != "ignores_threat" or is_threatened(board)
    elif kind in ("allows_threat", "misses_threat"):
        assert len(line) == (2 if kind == "allows_threat" else 1) and is_threatened(end)
    elif kind in ("loses_material", "misses_material"):
        loser = board.turn if kind == "loses_material" else 1 - board.turn
        lost, _, won = re.fullmatch(r"(?:Loses|Misses a line that takes) (.*)\.", reason)[1].partition(" for ")
        assert (pieces_in(lost), pieces_in(won)) == (taken[1 - loser] - taken[loser], taken[loser] - taken[1 - loser])
        worth = [sum(MATERIAL[piece] for piece in pieces_in(words).elements()) for words in (lost, won)]
        assert worth[0] >= worth[1] + 3 and end.turn == loser and not has_free_capture(end)
    elif kind == "allows_promotion":
        piece = re.fullmatch(r"Lets the opponent promote a (rook|bishop)\.", reason)[1]
        promoted = PIECES.index(piece) + 8 + 16 * (1 - board.turn)
        assert any(
            replay(board, line[:plies])[0].pieces.count(promoted) > board.pieces.count(promoted) for plies in (2, 4)
        )
    else:
        assert kind == "judgement" and not line and "no simple cause" in reason


def western(board, usi):
    if "*" in usi:
        return usi
    move = board.move_from_usi(usi)
    piece, to = board.piece(cshogi.move_from(move)), cshogi.move_to(move)
    symbol = cshogi.PIECE_SYMBOLS[piece % 16].upper()
    moves = [
        other for other in board.pseudo_legal_moves if cshogi.move_to(other) == to and not cshogi.move_is_drop(other)
    ]
    origins = {cshogi.move_from(other) for other in moves if board.piece(cshogi.move_from(other)) == piece}
    could_promote = usi + "+" in map(cshogi.move_to_usi, moves)
    suffix = "+" if usi.endswith("+") else "=" if could_promote else ""
    return f"{symbol}{usi[:2] if len(origins) > 1 else ''}{'x' if board.piece(to) else '-'}{usi[2:4]}{suffix}"


def positions_of(game):
    board = cshogi.Board()
    for move in game["moves"]:
        yield board, move
        board.push_usi(move["move"])


@pytest.fixture(scope="module")
def random_games(tokin, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reasons")
    games = saved(folder / "a.usi", "\n".join(Sample.random(seed, 50).usi() for seed in range(2)))
    return tokin.json("review", games, "--playouts", 6, "--out", folder)["games"]


def test_the_reasons_in_random_games_are_true(random_games):
    kinds = set()
    for game in random_games:
        for board, move in positions_of(game):
            assert ("reason" in move) == bool(move["mark"])
            if move["mark"]:
                check_reason(board, move)
                kinds.add(move["reason_kind"])
    assert kinds >= {"misses_material", "judgement"}


def test_western_notation_agrees_with_cshogi(random_games):
    for game in random_games:
        data = json.loads(re.search('application/json">(.*?)</script>', Path(game["page"]).read_text("utf-8"))[1])
        for board, move in positions_of(data):
            for name in (move["name"], move["best_line"][0]):
                assert name["en"] == "▲△"[board.turn] + western(board, name["usi"])


def after(moves):
    return replay(cshogi.Board(), moves.split())[0].sfen()


@pytest.mark.parametrize(
    "sfen, usi, reason",
    [
        (after("7g7f 3c3d"), "8h3c+", "Loses a bishop."),
        (after("2g2f 8c8d 2f2e 4a3b 2e2d 2c2d 2h2d P*2c"), "2d2c+", "Loses a rook for a pawn."),
        (after("7g7f 3c3d 6i7h 2b8h+"), "1g1f", "Misses a line that takes a bishop"),
        ("3sks3/9/4S4/9/9/8B/9/9/K8 b S 1", "9i9h", "Misses a mate in 3."),
        (f"{OPEN_KING} w Gr 1", "1c1d", "Ignores the threat of mate, and allows a mate in 1."),
    ],
)
def test_plain_cases(tokin, tmp_path, sfen, usi, reason):
    game = saved(tmp_path / "a.usi", f"sfen {sfen} moves {usi}")
    move = tokin.json("review", game, "--playouts", 8, "--out", tmp_path)["games"][0]["moves"][0]
    assert move["reason"].startswith(reason)
    check_reason(cshogi.Board(sfen), move)
