"""Games with something to learn: both sides take what they can, and the score counts the pieces in hand."""

import random

import cshogi
from record_samples import Sample


def greedy_game(seed, plies=60):
    rng, board, game = random.Random(seed), cshogi.Board(), Sample(cshogi.STARTING_SFEN, [], [])
    while len(game.moves) < plies and not board.is_game_over():
        black, white = map(sum, board.pieces_in_hand)
        game.scores.append(500 * (black - white))
        moves = [move for move in board.legal_moves if not cshogi.move_is_drop(move)] or list(board.legal_moves)
        game.moves.append(rng.choice([move for move in moves if cshogi.move_cap(move)] or moves))
        board.push(game.moves[-1])
    return game


def write_games(path, seeds):
    path.write_bytes(b"".join(greedy_game(seed).hcpe3() for seed in seeds))
    return path
