from collections import Counter, defaultdict

import cshogi
import numpy as np
import pytest
from record_samples import Sample

GAMES = [Sample.random(seed, 30 + seed % 2, choices=2) for seed in range(60)]


@pytest.fixture
def records(tmp_path):
    (tmp_path / "in.csa").write_text("/\n".join(game.csa() for game in GAMES))
    return tmp_path / "in.csa"


def scores_of_moves(name_position, max_ply, winner_only=False):
    scores = defaultdict(list)
    for game in GAMES:
        for board, move, score in game.replay():
            if board.move_number <= max_ply and (not winner_only or game.winner == board.turn + 1):
                scores[name_position(board), move].append(score)
    return scores


def test_an_apery_book_has_cshogis_keys_in_order(tokin, records, tmp_path):
    result = tokin.json("book", "build", records, "--out", tmp_path / "book.bin", "--max-ply", 30)
    entries = np.fromfile(tmp_path / "book.bin", cshogi.BookEntry).tolist()
    expected = [
        (key, cshogi.move16(move), len(scores), int(sum(scores) / len(scores)))
        for (key, move), scores in scores_of_moves(cshogi.Board.book_key, 30).items()
    ]
    assert Counter(entries) == Counter(expected)
    assert entries == sorted(entries, key=lambda entry: (entry[0], -entry[2]))
    assert result["positions"] == len({entry[0] for entry in entries})


def test_a_yaneuraou_book_is_sorted_and_filtered(tokin, records, tmp_path):
    flags = ["--max-ply", 8, "--min-count", 2, "--winner-only"]
    result = tokin.json("book", "build", records, "--out", tmp_path / "book.db", *flags)
    header, *blocks = (tmp_path / "book.db").read_text().split("sfen ")
    assert header == "#YANEURAOU-DB2016 1.00\n"
    assert blocks == sorted(blocks)
    assert result["positions"] == len(blocks)
    written = {}
    for sfen, *lines in map(str.splitlines, blocks):
        moves = [line.split(" ") for line in lines]
        assert moves == sorted(moves, key=lambda move: (-int(move[4]), -int(move[2])))
        written |= {(sfen, move[0]): int(move[4]) for move in moves}
    played = scores_of_moves(cshogi.Board.sfen, 8, winner_only=True)
    assert written == {(sfen, cshogi.move_to_usi(move)): len(s) for (sfen, move), s in played.items() if len(s) >= 2}


def test_an_empty_book_is_not_written(tokin, records, tmp_path):
    assert "no move" in tokin.error("book", "build", records, "--out", tmp_path / "book.db", "--min-count", 999)
    assert "neither .db" in tokin.error("book", "build", records, "--out", tmp_path / "book.txt")
    assert list(tmp_path.iterdir()) == [records]
