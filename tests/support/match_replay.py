"""Judges a match's games again with cshogi. As a script: match_replay.py MATCH_FOLDER..."""

import json
import re
import sys
from collections import Counter
from pathlib import Path

import cshogi

# What the mover did, which leaves no trace on the board.
MOVER_LOSES = {"resignation", "adjudication", "time_up", "illegal_move", "abnormal"}
# By colour.
WINS = (cshogi.BLACK_WIN, cshogi.WHITE_WIN)


class MismatchError(Exception):
    pass


def require(condition, problem):
    if not condition:
        raise MismatchError(problem)


def end_by_rule(board, history, max_moves):
    """The ending and result that the rules force, or None. `history` has (position, in check) up to this position."""
    if board.is_game_over():
        return "checkmate", WINS[1 - board.turn]
    seen = [ply for ply, entry in enumerate(history) if entry == history[-1]]
    if len(seen) == 4:
        checks = [in_check for _, in_check in history[seen[0] + 1 :]]
        for checked, plies in ((board.turn, checks[1::2]), (1 - board.turn, checks[0::2])):
            if all(plies):
                return "perpetual_check", WINS[checked]
        return "repetition", cshogi.DRAW
    return ("move_limit", cshogi.DRAW) if board.move_number > max_moves else None


def may_declare(board):
    """cshogi knows no handicaps, so White is handed the pieces that are out of play."""
    black = board.pieces_in_hand[cshogi.BLACK]
    kinds = [piece % 8 for piece in board.pieces]
    in_set = {cshogi.PAWN: 18, cshogi.LANCE: 4, cshogi.KNIGHT: 4, cshogi.SILVER: 4, cshogi.GOLD: 4}
    in_set |= {cshogi.BISHOP: 2, cshogi.ROOK: 2}
    white = [count - kinds.count(kind) - held for (kind, count), held in zip(in_set.items(), black, strict=True)]
    whole = board.copy()
    whole.set_pieces(board.pieces, (black, white))
    return cshogi.Board(whole.sfen()).is_nyugyoku()


def judge_game(path, max_moves):
    """The game's ending and Black's points. Raises MismatchError if the record says otherwise than its moves."""
    game = cshogi.Parser()
    game.parse_csa_file(str(path))
    note = json.loads(re.search("tokin_match:(.*)", path.read_text(encoding="utf-8"))[1])
    board = cshogi.Board()
    # CSA has no move number for its first position.
    board.set_position(note["opening"].partition(" moves")[0])
    require(board.zobrist_hash() == cshogi.Board(game.sfen).zobrist_hash(), "the first position is not the opening's")

    history = []
    for move in [*game.moves, None]:
        history.append((board.zobrist_hash(), board.is_check()))
        verdict = end_by_rule(board, history, max_moves)
        if move is not None:
            require(verdict is None, f"move {board.move_number} comes after the end")
            require(move in board.legal_moves, f"move {board.move_number} is illegal")
            board.push(move)
    if verdict is None and note["ending"] in MOVER_LOSES:
        verdict = note["ending"], WINS[1 - board.turn]
    if verdict is None and may_declare(board):
        verdict = "declaration", WINS[board.turn]
    recorded = note["ending"], game.win
    require(verdict == recorded, f"the record says {recorded}, but the moves give {verdict}")
    return note["ending"], {cshogi.BLACK_WIN: 1, cshogi.DRAW: 0.5, cshogi.WHITE_WIN: 0}[game.win]


def judge_match(folder):
    """The first engine's results by ending, as in the match's JSON. Every game is checked against the report."""
    max_moves = json.loads((folder / "match.json").read_text(encoding="utf-8"))["conditions"]["max-moves"]
    endings = {}
    points_by_game = {}
    for path in sorted(folder.glob("games/*.csa")):
        try:
            ending, black_points = judge_game(path, max_moves)
        except MismatchError as error:
            raise MismatchError(f"{path}: {error}") from None
        number = int(path.stem)
        points = points_by_game[number] = black_points if number % 2 == 1 else 1 - black_points
        results = endings.setdefault(ending, {"wins": 0, "draws": 0, "losses": 0})
        results[{1: "wins", 0.5: "draws", 0: "losses"}[points]] += 1
    require(endings, f"{folder} has no games")

    report = folder / "report.html"
    # A match that was killed has none.
    if report.exists():
        data = json.loads(re.search('type="application/json">(.*?)</script>', report.read_text(encoding="utf-8"))[1])
        for game in data["games"]:
            require(points_by_game.get(game["number"]) == game["points"], f"{report} differs on game {game['number']}")
        require(data["summary"]["endings"] == endings, f"{report} has other totals than {endings}")
    return endings


def main():
    for folder in sys.argv[1:] or sys.exit(__doc__):
        try:
            endings = judge_match(Path(folder))
        except (MismatchError, OSError) as error:
            sys.exit(str(error))
        total = sum(map(Counter, endings.values()), Counter())
        score = f"+{total['wins']} ={total['draws']} -{total['losses']}"
        print(f"{folder}: all {total.total()} games replay to the same result, {score}; {endings}")


if __name__ == "__main__":
    main()
