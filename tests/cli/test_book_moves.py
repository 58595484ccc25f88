"""What the engine plays from other programs' books."""

import struct
from pathlib import Path

import cshogi
import numpy as np
import pytest
from cshogi.usi import Engine
from record_samples import Sample, saved


@pytest.fixture
def book_moves(tokin, tiny_model):
    def play(book, sfens):
        engine, moves = Engine(str(tokin.path)), []
        options = {"DNN_Model": tiny_model, "DNN_Backend": "cpu", "OwnBook": "true", "Book_File": book}
        try:
            for option, value in options.items():
                engine.setoption(option, value)
            engine.isready()
            for sfen in sfens:
                engine.position(sfen=f"sfen {sfen}")
                moves.append(engine.go(nodes=1)[0])
        finally:
            engine.quit()
        return moves

    return play


@pytest.mark.parametrize(("name", "move"), [("book-two-spaces.db", "9g9f"), ("book-bad-move.db", "2g2f")])
def test_books_that_were_once_misread(book_moves, name, move):
    assert book_moves(Path(__file__).parent / "faults" / name, [cshogi.STARTING_SFEN]) == [move]


def test_a_ybb_book_packed_by_cshogi(book_moves, tmp_path):
    rows, packed = {}, np.zeros(1, cshogi.PackedSfen)
    for board, move, _ in Sample.random(3, 120).replay():
        board.to_psfen(packed)
        rows[packed.tobytes()] = (board.sfen(), move, next(iter(board.legal_moves)))
    index, moves = b"YANE-BINBOOK-V1\0" + struct.pack("<QQ", len(rows), 0), b""
    for key, (_, best, other) in sorted(rows.items()):
        index += key + struct.pack("<QHH", len(moves), 1, 2)
        for move, score in ((other, -10), (best, 10)):
            moves += struct.pack("<Hh", cshogi.move16_to_psv(cshogi.move16(move)), score)
    played = book_moves(saved(tmp_path / "book.ybb", index + moves), [sfen for sfen, _, _ in rows.values()])
    assert played == [cshogi.move_to_usi(best) for _, best, _ in rows.values()]
