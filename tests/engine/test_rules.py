import json
import random
import subprocess

import cshogi
import pytest

STARTS = {
    "even": cshogi.STARTING_SFEN,
    "handicap": "2sgkgs2/9/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1",
    "crowded hands": "l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p 1",
    "entering kings": "+R+B+S+N+L+P3/GG2K4/PP7/9/9/9/6ppp/4k2gg/3+p+l+n+s+b+r b SNL5Psnl6p 1",
    "cornered king": "6snk/6b2/7G1/7N1/9/9/9/9/4K2R1 b L9Pg 1",
}


def probe(build, games):
    done = subprocess.run([build / "rules_probe"], input="\n".join(games), capture_output=True, text=True, check=True)
    return [line.split("|") for line in done.stdout.splitlines()]


@pytest.mark.parametrize("start", STARTS)
def test_legal_moves_and_declarations_equal_cshogis(build, start):
    rng = random.Random(start)
    games, expected = [], []
    while len(games) < 12000:
        board = cshogi.Board(STARTS[start])
        for _ in range(rng.choice([10, 40, 300])):
            moves = list(board.legal_moves)
            if not moves:
                break
            move = rng.choice(moves)
            games.append(f"{board.sfen()} moves {cshogi.move_to_usi(move)}")
            board.push(move)
            expected.append((board.sfen(), board.is_nyugyoku(), sorted(map(cshogi.move_to_usi, board.legal_moves))))
    for (sfen, declares, _, moves), wanted in zip(probe(build, games), expected, strict=True):
        assert (sfen, declares == "1", sorted(moves.split())) == wanted


def count_sequences(board, depth):
    if depth == 1:
        return len(board.legal_moves)
    count = 0
    for move in list(board.legal_moves):
        board.push(move)
        count += count_sequences(board, depth - 1)
        board.pop()
    return count


@pytest.mark.parametrize("start", STARTS)
def test_perft_equals_a_count_on_cshogis_moves(tokin, start):
    for depth in (1, 2, 3):
        expected = count_sequences(cshogi.Board(STARTS[start]), depth)
        assert tokin.json("perft", "--depth", depth, "--sfen", STARTS[start])["nodes"] == expected


def test_perft_matches_the_published_counts(tokin, public_data):
    for case in json.loads((public_data / "perft.json").read_text()).values():
        for depth, nodes in case["depths"].items():
            assert tokin.json("perft", "--depth", depth, "--sfen", case["sfen"])["nodes"] == nodes
