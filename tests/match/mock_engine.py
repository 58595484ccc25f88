"""A USI engine that plays a script or a simple game, and misbehaves on request. Arguments are NAME=VALUE."""

import os
import random
import subprocess
import sys
import time
from pathlib import Path

SETTINGS = dict(argument.split("=", 1) for argument in sys.argv[1:])
sys.stdout.reconfigure(encoding=SETTINGS.get("encoding", "utf-8"))
OPTIONS = """\
option name Search Depth type spin default 3 min 1 max 9
option name Model type string default <empty>
option name Threads type spin default 8 min 1 max 8
option name OwnBook type check default true
option name LogFile type string default <empty>
option name EvalDir type string default <empty>
option name Clear type button"""
YANEURAOU = """\
option name Threads type spin default 4 min 1 max 1024
option name USI_Hash type spin default 4096 min 1 max 33554432
option name USI_Ponder type check default false
option name NetworkDelay type spin default 120 min 0 max 10000
option name NetworkDelay2 type spin default 1120 min 0 max 10000
option name MaxMovesToDraw type spin default 0 min 0 max 100000
option name ResignValue type spin default 99999 min 0 max 99999
option name EnteringKingRule type combo default CSARule27 var NoEnteringKing var CSARule27 {rule}
option name USI_OwnBook type check default true
option name BookFile type combo default standard_book.db var no_book var standard_book.db var user_book1.db
option name MinimumThinkingTime type spin default 2000 min {least} max 100000
"""
FAMILIES = {
    "yaneuraou": YANEURAOU.format(rule="var CSARule27H", least=1)
    + "option name RoundUpToFullSecond type check default true",
    "old_yaneuraou": YANEURAOU.format(rule="", least=1000),
    "dlshogi": """\
option name OwnBook type check default false
option name Byoyomi_Margin type spin default 0 min 0 max 2147483647
option name Time_Margin type spin default 1000 min 0 max 2147483647
option name Draw_Ply type spin default 0 min 0 max 2147483647
option name Resign_Threshold type spin default 10 min 0 max 1000
option name UCT_Threads type spin default 2 min 0 max 256
option name UCT_Threads2 type spin default 0 min 0 max 256""",
}
OPTIONS = FAMILIES.get(SETTINGS.get("family"), OPTIONS)


def say(text):
    print(text, flush=True)


def log(text):
    if "log" in SETTINGS:
        with Path(SETTINGS["log"]).open("a", encoding="utf-8") as file:
            file.write(text + "\n")


def misbehave(fault):
    """True if that was the answer."""
    if fault == "crash":
        sys.exit(SETTINGS.get("last_words", "out of memory"))
    if fault == "kill":
        os.kill(os.getpid(), 9)
    if fault in ("hang", "orphan"):
        child = subprocess.Popen(["sleep", "60"])
        log(f"pid {child.pid}")
        if fault == "orphan":
            sys.exit(3)
        log("hanging")
        child.wait()
    while fault in ("flood", "long_line"):
        sys.stdout.write("x" * 10_000 + ("\n" if fault == "flood" else ""))
    if fault == "chatter":
        sys.stderr.write("noise\n" * 200_000)
        return False
    say(f"bestmove {fault}")
    return True


def play_greedily(position):
    """Takes the best piece on offer with the probability `greed`, and otherwise moves at random."""
    import cshogi

    board = cshogi.Board()
    board.set_position(position)
    chance = random.Random(position)
    moves = list(board.legal_moves)
    if not moves:
        return "resign", 0
    chance.shuffle(moves)
    greedy = chance.random() < float(SETTINGS["greed"])
    move = (board.mate_move_in_1ply() or max(moves, key=cshogi.move_cap)) if greedy else moves[0]
    own, other = (sum(board.pieces_in_hand[color]) for color in (board.turn, 1 - board.turn))
    return cshogi.move_to_usi(move), 100 * (own - other)


def choose(position):
    """The move and its score."""
    if "greed" in SETTINGS:
        return play_greedily(position)
    script = SETTINGS.get("script", "5i5h,5a5b,5h5i,5b5a").split(",")
    return script[len(position.partition(" moves")[2].split()) % len(script)], SETTINGS.get("score", 0)


def answer(position):
    time.sleep(float(SETTINGS.get("seconds", 0)))
    while "waits_for" in SETTINGS and not Path(SETTINGS["waits_for"]).exists():
        time.sleep(0.01)
    move, score = choose(position)
    clock = f" time {SETTINGS['time']}" if "time" in SETTINGS else ""
    say(f"info multipv 1{clock} nodes 500 score cp {score} pv {move}\r")
    guess = SETTINGS.get("guess")
    if guess == "right":
        guess = choose(f"{position} {move}" if " moves" in position else f"{position} moves {move}")[0]
    say(f"info multipv 2 score cp 12345\r\nbestmove {move}{f' ponder {guess}' if guess else ''}\r")


def ponder():
    """Fills both pipes several times over, if it is to chatter."""
    if "chatter" in SETTINGS:
        for stream in (sys.stdout, sys.stderr):
            print(f"info string {'x' * 100}\n" * 3000, end="", file=stream, flush=True)
        Path(SETTINGS["chatter"]).touch()


def main():
    log(f"pid {os.getpid()}\nfolder {Path.cwd()}")
    if Path("/proc/self/fd").is_dir():
        log(f"pipes {sum(file.is_fifo() for file in Path('/proc/self/fd').iterdir())}")
    position = ""
    games = 0
    for line in sys.stdin:
        log(line.strip())
        command, _, rest = line.strip().partition(" ")
        games += command == "usinewgame"
        is_ponder = line.startswith("go ponder")
        is_due = ("ponder" if is_ponder else command) == SETTINGS.get("on", "go") and games >= int(
            SETTINGS.get("from_game", 0)
        )
        if is_due and "say" in SETTINGS:
            say(SETTINGS["say"])
        if is_due and "fault" in SETTINGS and misbehave(SETTINGS["fault"]):
            continue
        if command == "usi":
            say(f"Hello\nid name {SETTINGS.get('name', 'Mock')}\n{OPTIONS}\n{SETTINGS.get('option', '')}\nusiok")
        elif command == "isready":
            say("readyok")
        elif command == "position":
            position = rest
        elif is_ponder:
            ponder()
            if "impatient" in SETTINGS:
                answer(position)
        elif command == "go" or (command == "ponderhit" and "impatient" not in SETTINGS):
            answer(position)
        elif command == "stop" and "impatient" not in SETTINGS:
            time.sleep(float(SETTINGS.get("stop_seconds", 0)))
            say("bestmove resign")
        elif command == "quit":
            return


main()
