"""tokin book merge and tokin book deepen."""

import signal
import struct
import subprocess
import time

import cshogi
import numpy as np
import pytest
from record_samples import HANDICAP, Sample, saved

START = cshogi.STARTING_SFEN


def board_after(*moves, start=START):
    board = cshogi.Board(start)
    for move in moves:
        board.push_usi(move)
    return board


def read_db(path):
    """{sfen: {move: (reply, score, depth, count)}}, after a check of the order."""
    header, *blocks = path.read_text().split("sfen ")
    assert (header, blocks) == ("#YANEURAOU-DB2016 1.00\n", sorted(blocks))
    book = {}
    for sfen, *lines in map(str.splitlines, blocks):
        rows = [line.split(" ") for line in lines]
        book[sfen] = {m: (r, None if s == "none" else int(s), int(d), int(c)) for m, r, s, d, c in rows}
        assert [int(row[4]) for row in rows] == sorted((int(row[4]) for row in rows), reverse=True)
    assert len({sfen.rsplit(" ", 1)[0] for sfen in book}) == len(blocks)
    return book


def as_bin(book):
    """The entries that cshogi makes of it."""
    boards = {sfen: cshogi.Board(sfen) for sfen in book}
    return sorted(
        (boards[sfen].book_key(), cshogi.move16(boards[sfen].move_from_usi(move)), count, score or 0)
        for sfen, moves in book.items()
        for move, (_, score, _, count) in moves.items()
    )


def read_bin(path):
    entries = np.fromfile(path, cshogi.BookEntry).tolist()
    assert entries == sorted(entries, key=lambda entry: (entry[0], -entry[2]))
    return sorted(entries)


def save_bin(path, entries):
    return saved(path, np.array(sorted(entries), cshogi.BookEntry).tobytes())


def test_merging_adds_counts_and_takes_the_deeper_score(tokin, tmp_path):
    later = START[:-1] + "5"
    first = (
        f"sfen {later}\n7g7f none 10 5 2\n2g2f 8c8d 20 5 1\n5g5f none none 30 4\n1g1f none none 0 9\n1g1e none 0 0 1\n"
    )
    second = f"sfen {START}\n7g7f 3c3d 11 5 3\n2g2f none 21 6 1\n5g5f none 0 1 1\nsfen {HANDICAP}\n5a4b\n"
    inputs = [saved(tmp_path / "a.db", first), saved(tmp_path / "b.db", second)]
    result = tokin.json("book", "merge", *inputs, "--out", tmp_path / "out.db")
    assert (result["positions"], result["moves"], result["illegal_moves"]) == (2, 5, 1)
    assert read_db(tmp_path / "out.db") == {
        START: {
            "7g7f": ("3c3d", 10, 5, 5),
            "2g2f": ("8c8d", 21, 6, 2),
            "5g5f": ("none", 0, 1, 5),
            "1g1f": ("none", None, 0, 9),
        },
        HANDICAP: {"5a4b": ("none", None, 0, 1)},
    }


@pytest.mark.parametrize("extension", ["csa", "usi"])
def test_a_book_goes_to_bin_and_back_with_its_scores_or_without(tokin, tmp_path, extension):
    games = [Sample.random(seed, 12, choices=3) for seed in range(40)]
    text = "/\n".join(game.csa() for game in games) if extension == "csa" else "\n".join(game.usi() for game in games)
    tokin.json("book", "build", saved(tmp_path / f"in.{extension}", text), "--out", tmp_path / "a.db")
    tokin.json("book", "merge", tmp_path / "a.db", "--out", tmp_path / "b.bin")
    tokin.json("book", "merge", tmp_path / "b.bin", "--out", tmp_path / "c.db")
    book = read_db(tmp_path / "a.db")
    assert read_bin(tmp_path / "b.bin") == as_bin(book)
    without_replies = {sfen: {m: ("none", *row[1:]) for m, row in moves.items()} for sfen, moves in book.items()}
    assert read_db(tmp_path / "c.db") == without_replies
    assert all((row[1] is None) == (extension == "usi") for moves in book.values() for row in moves.values())


def test_in_a_bin_book_a_move_without_a_score_outscores_no_other(tokin, tmp_path):
    source = saved(tmp_path / "in.db", f"sfen {START}\n7g7f none -44 9 8\n2g2f none -50 9 4\n1g1f none none 0 1\n")
    assert "1 moves without a score" in tokin.run("book", "merge", source, "--out", tmp_path / "out.bin").stderr
    assert {count: score for _, _, count, score in read_bin(tmp_path / "out.bin")} == {8: -44, 4: -50, 1: -44}


def test_a_bin_book_is_followed_across_gaps_and_keeps_what_is_out_of_reach(tokin, tmp_path):
    white = {board_after("7g7f").sfen(): "3c3d", board_after("7g7f", "3c3d", "2g2f").sfen(): "8c8d"}
    book = {sfen: {move: ("none", 7, 0, 3)} for sfen, move in (white | {HANDICAP: "5a4b"}).items()}
    source = save_bin(tmp_path / "in.bin", as_bin(book))
    done = tokin.run("book", "merge", source, "--out", tmp_path / "out.db")
    assert "1 positions of a .bin book are left out" in done.stderr
    assert read_db(tmp_path / "out.db").keys() == white.keys()
    tokin.json("book", "merge", source, saved(tmp_path / "start.sfen", HANDICAP), "--out", tmp_path / "out.db")
    assert read_db(tmp_path / "out.db") == book
    tokin.json("book", "merge", source, tmp_path / "out.db", source, "--out", tmp_path / "out.bin")
    assert read_bin(tmp_path / "out.bin") == [(key, move, 9, score) for key, move, _, score in as_bin(book)]


def test_a_ybb_book_is_converted(tokin, tmp_path):
    board, packed = board_after("7g7f"), np.zeros(32, np.uint8)
    board.to_psfen(packed)
    move = cshogi.move16_to_psv(cshogi.move16(board.move_from_usi("3c3d")))
    data = struct.pack("<16sQQ32sQHHHhH", b"YANE-BINBOOK-V1", 1, 1, packed.tobytes(), 0, 2, 1, move, -25, 30)
    tokin.json("book", "merge", saved(tmp_path / "in.ybb", data), "--out", tmp_path / "out.db")
    assert read_db(tmp_path / "out.db") == {board.sfen(): {"3c3d": ("none", -25, 30, 1)}}


def test_a_bad_book_is_named_and_nothing_is_written(tokin, tmp_path):
    source = saved(tmp_path / "in.db", f"sfen {START}\n7g7f none 1 1 1\n2g2f none many 1 1\n")
    assert "in.db: line 3: 'many'" in tokin.error("book", "merge", source, "--out", tmp_path / "out.db")
    assert "also an input" in tokin.error("book", "merge", source, "--out", source)
    assert "only read" in tokin.error("book", "merge", source, "--out", tmp_path / "out.ybb")
    assert list(tmp_path.iterdir()) == [source]


@pytest.fixture
def deepen(tiny_model, tmp_path):
    def arguments(*words, out="book.db"):
        network = ["--backend", "cpu", "--model", tiny_model, "--cpu-threads", 1]
        playouts = [] if "--playouts" in words else ["--playouts", 10]
        return list(map(str, ["book", "deepen", *words, *playouts, *network, "--out", tmp_path / out]))

    return arguments


def assert_is_minimax(book):
    """Returns how many moves lead to another of its positions."""
    best = {}
    for sfen, moves in book.items():
        if scores := [row[1] for row in moves.values() if row[1] is not None]:
            best[sfen.rsplit(" ", 1)[0]] = max(scores)
            assert next(iter(moves.values()))[1] == max(scores)
    links = 0
    for sfen, moves in book.items():
        for move, (reply, score, _, _) in moves.items():
            assert move in map(cshogi.move_to_usi, cshogi.Board(sfen).legal_moves)
            after = board_after(move, start=sfen)
            assert reply == "none" or reply in map(cshogi.move_to_usi, after.legal_moves)
            if score is not None and (child := after.sfen().rsplit(" ", 1)[0]) in best:
                assert score == -best[child]
                links += 1
    return links


def test_a_book_grows_from_nothing_and_is_extended(tokin, deepen, tmp_path):
    assert tokin.json(*deepen("--positions", 40))["positions"] == 40
    small = read_db(tmp_path / "book.db")
    assert tokin.json(*deepen("--positions", 40))["evaluations_per_second"] == 0
    assert tokin.json(*deepen("--positions", 90))["searched"] == 90
    book = read_db(tmp_path / "book.db")
    assert len(book) == 90 and START in small and small.keys() < book.keys()
    assert assert_is_minimax(book) >= 89
    assert all(len(moves) == 5 and min(row[2] for row in moves.values()) >= 16 for moves in book.values())
    tokin.json(*deepen("--positions", 40, out="book.bin"))
    assert read_bin(tmp_path / "book.bin") == as_bin(small)


def test_a_book_grows_from_a_book_of_either_format(tokin, deepen, tmp_path):
    for out in ("first.db", "first.bin"):
        tokin.json(*deepen("--positions", 20, out=out))
        assert tokin.json(*deepen(tmp_path / out, "--positions", 15, out=f"{out}.db"))["positions"] == 35
        assert assert_is_minimax(read_db(tmp_path / f"{out}.db")) >= 34


def test_a_list_is_searched_from_the_ends_of_its_lines_and_adds_no_unsearched_move(tokin, deepen, tmp_path):
    lines = saved(tmp_path / "lines.sfen", f"startpos moves 1g1f 9c9d 1f1e\n{HANDICAP}\n")
    tokin.json(*deepen(lines, "--positions", 2))
    assert read_db(tmp_path / "book.db").keys() == {HANDICAP, board_after("1g1f", "9c9d", "1f1e").sfen()}
    tokin.json(*deepen(lines, "--positions", 20))
    assert assert_is_minimax(read_db(tmp_path / "book.db")) >= 18


def test_a_books_moves_stay_without_a_score_until_they_are_searched(tokin, deepen, tmp_path):
    lines = saved(tmp_path / "lines.sfen", "startpos moves 1g1f 9c9d 1f1e\n")
    tokin.json("book", "merge", lines, "--out", tmp_path / "in.db")
    tokin.json(*deepen(tmp_path / "in.db", "--positions", 1))
    assert read_db(tmp_path / "book.db")[board_after("1g1f").sfen()] == {"9c9d": ("none", None, 0, 1)}
    tokin.json(*deepen(tmp_path / "in.db", "--positions", 60))
    book = read_db(tmp_path / "book.db")
    assert all(row[1] is not None for moves in book.values() for row in moves.values())
    assert_is_minimax(book)


def test_no_positions_only_backs_scores_up(tokin, deepen, tmp_path):
    text = (
        f"sfen {START}\n7g7f none 90 20 50\n2g2f none 30 20 1\nsfen {board_after('7g7f').sfen()}\n3c3d none 15 20 1\n"
    )
    tokin.json(*deepen(saved(tmp_path / "in.db", text), "--positions", 0))
    assert read_db(tmp_path / "book.db")[START] == {"2g2f": ("none", 30, 20, 10000), "7g7f": ("3c3d", -15, 21, 1250)}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["book.db", "in.db"]


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_job_keeps_its_searches(tokin, deepen, tmp_path, ending):
    journal = tmp_path / "book.db.searches"
    process = subprocess.Popen([tokin.path, *deepen("--positions", 10**6, "--playouts", 60)], stderr=subprocess.DEVNULL)
    while not (journal.exists() and journal.stat().st_size > 0):
        assert process.poll() is None
        time.sleep(0.01)
    assert "another job is writing" in tokin.error(*deepen("--positions", 1, "--playouts", 60))
    # Again and again, which must not cut the saving short.
    while process.poll() is None:
        process.send_signal(ending)
        time.sleep(0.001)
    assert process.returncode != 0
    assert (tmp_path / "book.db").exists() == (ending == signal.SIGTERM)
    # A write that was cut short is dropped.
    whole = journal.read_text()
    journal.write_text(whole[:-5])
    wanted = whole.count("sfen") + 5
    assert tokin.json(*deepen("--positions", wanted, "--playouts", 60))["positions"] == wanted
    assert journal.read_text().count("sfen") == wanted
    assert_is_minimax(read_db(tmp_path / "book.db"))


def test_a_book_that_was_changed_since_is_not_replaced(tokin, deepen, tmp_path):
    tokin.json(*deepen("--positions", 5))
    book = tmp_path / "book.db"
    edited = book.read_bytes() + b"# mine\n"
    book.write_bytes(edited)
    assert "not as this job left it" in tokin.error(*deepen("--positions", 9))
    assert book.read_bytes() == edited
    book.rename(tmp_path / "mine.db")
    assert tokin.json(*deepen("--positions", 9))["searched"] == 9


def test_another_book_or_job_is_never_touched(tokin, deepen, tmp_path):
    tokin.json(*deepen("--positions", 5))
    before = (tmp_path / "book.db").read_bytes()
    assert "started with --playouts '10', not '11'" in tokin.error(*deepen("--positions", 9, "--playouts", 11))
    assert "started with the books" in tokin.error(*deepen(tmp_path / "book.db", "--positions", 9))
    (tmp_path / "book.db.searches").unlink()
    assert "no job to continue" in tokin.error(*deepen("--positions", 9))
    assert "give a limit" in tokin.error(*deepen())
    assert (tmp_path / "book.db").read_bytes() == before
