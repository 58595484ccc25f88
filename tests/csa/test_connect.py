import json
import re
import shutil
import signal
import time
from contextlib import closing

import cshogi
import pytest
from csa_server import EVEN, PASSWORD, Server
from cshogi import CSA


@pytest.fixture
def server(tokin, tiny_model, tmp_path):
    server = Server(tokin.path, tiny_model, tmp_path / "games")
    yield server
    server.close()


def tally_of(server):
    status, output, errors = server.client_end()
    assert status == 0, errors
    return [json.loads(output)[key] for key in ("wins", "draws", "losses", "unfinished")]


def saved_games(server):
    return [CSA.Parser.parse_file(str(path))[0] for path in sorted(server.folder.glob("*.csa"), key=lambda p: p.stem)]


@pytest.mark.parametrize("ponders", [False, True])
def test_a_game_is_played_with_scores_and_saved(server, tmp_path, ponders):
    log = tmp_path / "log.txt"
    flags = ["--verbose", "--ponder", str(ponders).lower(), "--option", f"Log_File={log}"]
    line, board = server.start_client(*flags).accept().log_in().start(side="-"), cshogi.Board()
    line.play(board, board.move_from_usi("7g7f"))
    for turn in range(8):
        score, *expected = re.fullmatch(r"'\* (.*)", line.confirm_move(board, units=40))[1].split()
        assert abs(int(score)) <= 100_000
        # Every other reply is the one that it may be pondering on.
        reply = board.move_from_csa(expected[0][1:]) if expected and turn % 2 else next(iter(board.legal_moves))
        assert reply in board.legal_moves
        line.play(board, reply)
    line.confirm_move(board)
    line.send("%TORYO", "#RESIGN", "#WIN")

    status, output, errors = server.client_end()
    assert (status, json.loads(output)["wins"]) == (0, 1)
    (game,) = saved_games(server)
    assert (game.moves, game.win, game.names) == (board.history, cshogi.WHITE_WIN, ["sente", "gote"])
    written = errors + log.read_text() + next(server.folder.glob("*.csa")).read_text()
    assert "< LOGIN tester (password)" in log.read_text() and "T0.040" in written and "s3cret" not in written


@pytest.mark.parametrize(
    "words, tally",
    [
        ("#TIME_UP #LOSE", [0, 0, 1, 0]),
        ("#SENNICHITE #DRAW", [0, 1, 0, 0]),
        ("#MAX_MOVES #CENSORED", [0, 1, 0, 0]),
        ("+7775FU,T1 #ILLEGAL_MOVE #WIN", [1, 0, 0, 0]),
        ("%KACHI,T1 %KACHI #JISHOGI #LOSE", [0, 0, 1, 0]),
    ],
)
def test_the_server_decides_the_result(server, words, tally):
    server.start_client().accept().log_in().start(side="-").send(*words.split())
    assert tally_of(server) == tally


def test_it_declares_and_resigns_in_set_positions(server):
    server.start_client("--games", 2, "--comments", "false")
    entered = cshogi.Board("RRBBGGGGK/SSSS5/9/9/9/9/9/9/4k4 b 4P 1").csa_pos()
    line = server.accept().log_in().start(position=entered)
    assert line.receive() == "%KACHI"
    line.send("%KACHI", "#JISHOGI", "#WIN")
    assert line.receive() == "LOGOUT"
    line = server.accept().log_in().start(side="-", position="P-51OU\nP+53FU00KI59OU\n+\n+0052KI,T1")
    assert line.receive() == "%TORYO"
    line.send("#RESIGN", "#LOSE")
    assert tally_of(server) == [1, 0, 1, 0]


def test_a_lost_game_is_kept_and_resumed_after_a_new_login(server):
    line, board = server.start_client().accept().log_in().start(), cshogi.Board()
    line.confirm_move(board)
    while not (server.folder.exists() and [game for game in saved_games(server) if game.moves]):
        time.sleep(0.02)
    line.close()
    first = f"+{cshogi.move_to_csa(board.peek())},T0"
    board.push_usi("3c3d")
    line = server.accept().log_in().start(position=f"{EVEN}{first}\n-3334FU,T0")
    line.confirm_move(board)
    line.send("#TIME_UP", "#WIN")
    assert tally_of(server) == [1, 0, 0, 1]
    assert [game.moves for game in saved_games(server)] == [board.history[:1], board.history]


def test_it_keeps_the_line_alive_and_stops_when_asked(server):
    line = server.start_client("--keep-alive", 1).accept().log_in()
    assert line.file.readline() == b"\n"
    server.client.send_signal(signal.SIGINT)
    assert tally_of(server) == [0, 0, 0, 0]


def test_it_goes_on_after_the_opponent_declines(server):
    line = server.start_client().accept().log_in().offer()
    assert line.receive() == "AGREE"
    line.send("REJECT:g+1 by gote")
    server.accept().log_in().start(side="-").send("#TIME_UP", "#WIN")
    assert tally_of(server) == [1, 0, 0, 0]


@pytest.mark.parametrize(
    "script, cause",
    [
        (lambda line: line.send("LOGIN:incorrect"), "refuses the login as 'tester'"),
        (lambda line: line.send(f"what is {PASSWORD}?"), "'what is (password)?' in place of an answer to the login"),
        (lambda line: line.log_in().send("x" * 70_000), "a line of more than 65536 bytes"),
        (lambda line: line.log_in().offer(side="?"), "'Your_Turn:?': the side is neither"),
        (lambda line: line.log_in().offer(extra="Max_Moves:many"), "'many' is not a number"),
        (lambda line: line.log_in().offer(position="PI\n+\n+7775FU,T1"), "position, line 3: '+7775FU' is illegal"),
        (lambda line: line.log_in().start(side="-").send("+7776FU"), "'+7776FU', which is no move with its time"),
        (lambda line: line.log_in().start(side="-").send("+7775FU,T1", "+2726FU,T1"), "'+7775FU', which is illegal"),
    ],
)
def test_a_refusal_or_nonsense_stops_it_with_the_cause(server, script, cause):
    line = server.start_client().accept()
    script(line)
    status, _, errors = server.client_end()
    assert status == 1 and cause in errors


@pytest.mark.parametrize("password", ["", "two words", "one\nLOGOUT"])
def test_a_password_that_cannot_be_sent_is_refused(server, password):
    status, _, errors = server.start_client(password=password).client_end()
    assert status == 1 and "TOKIN_PASSWORD" in errors


def test_the_players_troubles_are_logged_at_their_own_level(server, tmp_path):
    book = tmp_path / "missing.bin"
    server.start_client("--option", "OwnBook=true", "--option", f"Book_File={book}")
    server.accept().log_in().start(side="-").send("#TIME_UP", "#WIN")
    _, _, errors = server.client_end()
    assert re.search(r"^warning: no GPU can be used .*falling back to the CPU$", errors, re.MULTILINE)
    assert re.search(r"^error: .*missing\.bin.*playing without a book$", errors, re.MULTILINE)
    assert re.search(r"^info: .* on CPU", errors, re.MULTILINE)


def test_wrong_lines_of_the_networks_ini_are_logged_at_their_own_level(tokin, tiny_model, tmp_path):
    model = shutil.copy(tiny_model, tmp_path / "own.onnx")
    (tmp_path / "own.onnx.ini").write_text("Unknown=1\nC_init=many\n")
    with closing(Server(tokin.path, model, tmp_path / "games")) as server:
        server.start_client().accept().log_in().start(side="-").send("#TIME_UP", "#WIN")
        _, _, errors = server.client_end()
    assert f"warning: {model}.ini: line 1: there is no option 'Unknown'" in errors.splitlines()
    assert re.search(rf"^error: {re.escape(str(model))}\.ini: line 2: ", errors, re.MULTILINE)
