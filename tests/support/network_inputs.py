"""dlshogi's input planes and move labels, written apart from the engine's and without cshogi."""

import re
from collections import Counter

import numpy as np

TYPES = ["P", "L", "N", "S", "B", "R", "G", "K", "+P", "+L", "+N", "+S", "+B", "+R"]
HAND_PLANES = {"P": 8, "L": 4, "N": 4, "S": 4, "G": 4, "B": 2, "R": 2}
# As (file, rank), for the side that advances towards rank 0.
STRAIGHT, DIAGONAL = [(0, -1), (1, 0), (-1, 0), (0, 1)], [(1, -1), (-1, -1), (1, 1), (-1, 1)]
GOLD = STRAIGHT + DIAGONAL[:2]
STEPS = {"P": STRAIGHT[:1], "N": [(1, -2), (-1, -2)], "S": STRAIGHT[:1] + DIAGONAL, "K": STRAIGHT + DIAGONAL}
STEPS |= {"+B": STRAIGHT, "+R": DIAGONAL} | dict.fromkeys(["G", "+P", "+L", "+N", "+S"], GOLD)
SLIDES = {"L": STRAIGHT[:1], "B": DIAGONAL, "+B": DIAGONAL, "R": STRAIGHT, "+R": STRAIGHT}
DIRECTIONS = [(0, -1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (1, 1), (-1, 1), (1, -2), (-1, -2)]


def seen_by_mover(sfen):
    """The board as {(file, rank): (side, type)} and the hands as {(side, type): count}. Side 0 is the mover."""
    ranks, mover, hand_text = sfen.split()[:3]
    is_turned, board, hands = mover == "w", {}, Counter()
    for rank, row in enumerate(ranks.split("/")):
        cells = re.findall(r"\+?\D", re.sub(r"\d", lambda digit: "." * int(digit[0]), row))
        for column, cell in enumerate(cells):
            if cell != ".":
                square = (column, 8 - rank) if is_turned else (8 - column, rank)
                board[square] = (int(cell.islower() != is_turned), cell.upper())
    for count, letter in re.findall(r"(\d*)([A-Za-z])", hand_text):
        hands[int(letter.islower() != is_turned), letter.upper()] = int(count or 1)
    return board, hands


def attacked_squares(board, square):
    side, kind = board[square]
    for directions, reach in [(STEPS.get(kind, []), 1), (SLIDES.get(kind, []), 8)]:
        for files, ranks in directions:
            for distance in range(1, reach + 1):
                target = (square[0] + distance * files, square[1] + distance * ranks * (1 - 2 * side))
                if not (0 <= target[0] < 9 and 0 <= target[1] < 9):
                    break
                yield target
                if target in board:
                    break


def entering_king_flags(board, hands, side, is_black):
    zone = [kind for (_, rank), (owner, kind) in board.items() if owner == side and abs(rank - 8 * side) < 3]
    pieces = [kind for kind in zone if kind != "K"]
    held = [kind for owner, kind in hands.elements() if owner == side]
    points = sum(5 if kind[-1] in "BR" else 1 for kind in pieces + held)
    return ["K" in zone, *(np.arange(10) == 10 - len(pieces)), *(np.arange(20) == 27 + is_black - points)]


def input_planes(sfen, flag_count):
    board, hands = seen_by_mover(sfen)
    planes, attackers = np.zeros((2, 31, 9, 9), np.float32), np.zeros((2, 9, 9), int)
    for square, (side, kind) in board.items():
        planes[side, TYPES.index(kind)][square] = 1
        for target in attacked_squares(board, square):
            planes[side, 14 + TYPES.index(kind)][target] = 1
            attackers[side][target] += 1
    for count in range(3):
        planes[:, 28 + count] = attackers > count
    flags = [hands[side, kind] > n for side in (0, 1) for kind, most in HAND_PLANES.items() for n in range(most)]
    flags.append((planes[0, TYPES.index("K")] * attackers[1]).any())
    for side in (0, 1):
        flags += entering_king_flags(board, hands, side, is_black=sfen.split()[1] == "bw"[side])
    return planes.reshape(62, 9, 9), np.array(flags[:flag_count], np.float32)[:, None, None].repeat(9, 1).repeat(9, 2)


def move_label(sfen, move):
    def square(text):
        place = np.array([int(text[0]) - 1, ord(text[1]) - ord("a")])
        return 8 - place if sfen.split()[1] == "w" else place

    target = square(move[2:])
    if move[1] == "*":
        channel = 20 + TYPES.index(move[0])
    else:
        step = target - square(move)
        direction = tuple(step) if tuple(step) in DIRECTIONS else tuple(np.sign(step))
        channel = DIRECTIONS.index(direction) + 10 * move.endswith("+")
    return 81 * channel + 9 * target[0] + target[1]
