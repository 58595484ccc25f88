import random

import cshogi
import pytest

MATE_IN_1 = "4k4/9/4P4/9/9/9/9/9/9 b G2r2b3g4s4n4l17p 1"
MATE_IN_3 = "3sks3/9/4S4/9/9/8B/9/9/9 b S2rb4g4n4l18p 1"
VERY_HARD = "4k4/9/9/9/9/9/9/9/9 b B4G2S9P2rb2s4n4l9p 1"
# From random games, by the length of their shortest mate.
PROBLEMS = {
    1: "4l+P+P1p/1s1P5/lp2ppn2/p1gk1g1pr/sPB1PPpPl/L1K2G2+p/1GNS2N2/SB3R3/8+n w P2p 184",
    3: "ln3k1+P1/rgG2s1P+P/4ng2p/3p1l2P/p1PPP4/1p2sBBpL/PG4R2/LP1KSPP2/1N2S2N1 b 2P 163",
    5: "2s2k1nl/+R5g1P/lp2gg+P1b/4pp1p1/P1pp1L2p/1Pn1PP1PL/3P1S+p2/+p1P1+n1S2/2K3S1b b Nrg 155",
    7: "k6bl/l7p/1Pp1+P2p1/P1+R2p1bP/p1g1psp2/3PP1N1g/1SK1n+pPS1/g4S3/L+nPGR1+n2 w 2Pl 160",
    9: "k7l/l4P2p/1Pp+P1blp1/P1+R2p1bP/p1g1p1p2/3PPsN1g/1SK1n+pPS1/g4S3/L+nPG1R+n2 w P 166",
    11: "3p1sk2/5g1P1/n1N2P+PGl/l2s4p/1p2N2pP/pg3pP2/b1PrG3L/LR1P2+BS1/1K1SPN3 w 4P 146",
}


def is_mated_within(board, plies):
    """Brute force on cshogi's legal moves. The side to move is in check."""
    return all(plies > 0 and can_mate(after(board, move), plies - 1) for move in list(board.legal_moves))


def can_mate(board, plies):
    children = (after(board, move) for move in list(board.legal_moves))
    return any(child.is_check() and is_mated_within(child, plies - 1) for child in children)


def after(board, move):
    child = board.copy()
    child.push(move)
    return child


def assert_replays_to_checkmate(result):
    board = cshogi.Board(result["sfen"])
    for ply, usi in enumerate(result["line"]):
        assert usi in map(cshogi.move_to_usi, board.legal_moves), result
        board.push_usi(usi)
        assert ply % 2 == 1 or board.is_check(), result
    assert result["plies"] == len(result["line"])
    assert result["plies"] % 2 == 1 and not list(board.legal_moves), result


def test_answers_are_mate_nomate_and_timeout(tokin):
    summary = tokin.json("mate", "--sfen", MATE_IN_3, "--sfen", "startpos", "--hash", 1)
    mate, nomate = summary["results"]
    assert (mate["answer"], mate["plies"], mate["line"][0], mate["shortest"]) == ("mate", 3, "1f5b+", True)
    assert (nomate["answer"], nomate["line"]) == ("nomate", [])
    assert [summary[key] for key in ("problems", "mates", "nomates", "timeouts")] == [2, 1, 1, 0]
    assert tokin.json("mate", "--sfen", VERY_HARD, "--time", 1, "--hash", 1)["results"][0]["answer"] == "timeout"
    assert tokin.json("mate", "--sfen", MATE_IN_3, "--max-plies", 2, "--hash", 1)["nomates"] == 1
    assert tokin.run("mate", "--sfen", MATE_IN_1, "--hash", 1).stdout.startswith("mate in 1: G*5b (")


def test_a_mate_through_a_fourth_repetition_does_not_count(tokin):
    def line_after(checks):
        game = "6l1k/6n2/7P1/9/9/9/9/9/K7R w N 1 moves " + " 5i1i ".join(["1a2a 1i5i 2a1a"] * checks)
        return tokin.json("mate", "--sfen", game, "--max-plies", 3, "--hash", 1)["results"][0]["line"]

    assert line_after(2) == ["5i1i", "1a2a", "N*3c"]
    assert line_after(3) == []


def test_reads_files_as_editors_save_them(tokin, tmp_path):
    file = tmp_path / "my problems.txt"
    file.write_bytes(f"\ufeff{MATE_IN_1}\r\n\r\n# a comment\r\nposition sfen {MATE_IN_3} moves 1f5b+ 4a5b".encode())
    results = tokin.json("mate", "--file", file, "--hash", 1)["results"]
    assert [(result["source"], result["plies"]) for result in results] == [(f"{file}:1", 1), (f"{file}:4", 1)]


def test_bad_input_is_named(tokin, tmp_path):
    file = tmp_path / "problems.sfen"
    assert "problems.sfen" in tokin.error("mate", "--file", file)
    file.write_text("# nothing\n")
    assert "problems.sfen: there is no problem" in tokin.error("mate", "--file", file)
    file.write_text(f"{MATE_IN_1}\n4k4/9 b G 1\n")
    assert "problems.sfen: line 2: " in tokin.error("mate", "--file", file)
    assert "--sfen or --file" in tokin.error("mate")
    assert "--time" in tokin.error("mate", "--sfen", MATE_IN_1, "--time", 0)


def test_bench_counts_the_mates_of_each_length(tokin, tmp_path):
    file = tmp_path / "game.usi"
    file.write_text(f"sfen {MATE_IN_3} moves 1f5b+ 4a5b S*4b\n")
    summary = tokin.json("bench", "mate", file, "--max-plies", 3)
    assert summary["positions"] == 3
    assert [(row["plies"], row["mates"]) for row in summary["rows"]] == [(1, 1), (3, 2)]


@pytest.mark.parametrize("plies", PROBLEMS)
def test_finds_the_shortest_mate(tokin, plies):
    (result,) = tokin.json("mate", "--sfen", PROBLEMS[plies], "--hash", 4)["results"]
    assert_replays_to_checkmate(result)
    assert result["shortest"] and result["plies"] == plies
    board = cshogi.Board(PROBLEMS[plies])
    assert plies == 1 or not can_mate(board, plies - 2)
    assert is_mated_within(after(board, board.move_from_usi(result["line"][0])), plies - 1)


@pytest.mark.parametrize("plies", [1, 3])
def test_finds_a_mate_exactly_where_brute_force_does(tokin, tmp_path, plies):
    rng, sfens = random.Random(1), []
    while len(sfens) < 100:
        board, game = cshogi.Board(), []
        while not board.is_game_over() and len(game) < 200:
            game.append(board.sfen())
            board.push(rng.choice(list(board.legal_moves)))
        sfens += game[-10:] if board.is_game_over() else []
    (tmp_path / "problems.sfen").write_text("\n".join(sfens))
    results = tokin.json("mate", "--file", tmp_path / "problems.sfen", "--max-plies", plies, "--hash", 1)["results"]
    expected = ["mate" if can_mate(cshogi.Board(sfen), plies) else "nomate" for sfen in sfens]
    assert [result["answer"] for result in results] == expected and set(expected) == {"mate", "nomate"}


@pytest.mark.parametrize("plies", [1, 3, 5, 7, 9, 11])
def test_solves_the_public_problems(tokin, public_data, tmp_path, plies):
    problems = (public_data / "mate" / f"mate-{plies}.sfen").read_text().splitlines()
    file = tmp_path / "problems.sfen"
    file.write_text("\n".join(problems if plies <= 7 else problems[::5]))
    for result in tokin.json("mate", "--file", file, "--time", 100_000, "--hash", 64)["results"]:
        assert_replays_to_checkmate(result)
        assert result["shortest"] and result["plies"] <= plies, result
        # A few are quicker than their file says.
        if result["plies"] < plies <= 7:
            board = cshogi.Board(result["sfen"])
            board.push_usi(result["line"][0])
            assert is_mated_within(board, result["plies"] - 1), result


def test_finds_no_mate_in_one_where_there_is_none(tokin, public_data):
    summary = tokin.json("mate", "--file", public_data / "mate" / "no-mate-in-1.sfen", "--max-plies", 1, "--hash", 1)
    assert summary["nomates"] == summary["problems"] == 800


FUTILE = "8k/7pp/6N2/9/9/9/9/9/R8 b r2b4g4s3n4l16p 1"


@pytest.mark.parametrize(
    "sfen, plies, composed",
    [
        (FUTILE, 15, 1),
        (MATE_IN_3, 3, 3),
        # Three pieces can move between, and all in vain.
        ("7pk/8p/3n3+P1/9/9/2p6/9/1L7/B7K b - 1", 7, 1),
        # A pawn between only delays the king's move.
        ("lr2k3l/9/p1n2+P1p1/2p1s3p/P2pN4/1PP1P1S1P/1pSP5/2G4g1/LN1K1+l+r2 w B2G5Pbsn 1", 5, 3),
    ],
)
def test_the_length_as_composers_count_it(tokin, sfen, plies, composed):
    result = tokin.json("mate", "--sfen", sfen, "--hash", 4)["results"][0]
    assert (result["plies"], result["composed_plies"], len(result["composed_line"])) == (plies, composed, composed)


def test_a_composed_line_ends_where_only_interpositions_are_left(tokin):
    problems = [word for sfen in PROBLEMS.values() for word in ("--sfen", sfen)]
    for result in tokin.json("mate", *problems, "--hash", 4)["results"]:
        board = cshogi.Board(result["sfen"])
        for usi in result["composed_line"]:
            assert usi in map(cshogi.move_to_usi, board.legal_moves)
            board.push_usi(usi)
        assert board.is_check() and result["composed_plies"] <= result["plies"]
        assert not any(
            cshogi.move_cap(move) or cshogi.move_from(move) == board.king_square(board.turn)
            for move in board.legal_moves
        )


@pytest.mark.parametrize("extension", ["kif", "ki2", "csa"])
def test_a_problem_in_a_record_is_answered_in_japanese(tokin, tmp_path, extension):
    (tmp_path / "a.usi").write_text(f"sfen {MATE_IN_3} moves 1f5b+\n")
    tokin.json("convert", tmp_path / "a.usi", "--out", tmp_path / f"a.{extension}")
    answer = tokin.run("mate", "--file", tmp_path / f"a.{extension}", "--notation", "japanese", "--hash", 1).stdout
    assert "line 1: mate in 3: ▲５二角成 △同銀" in answer
