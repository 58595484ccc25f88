import json
import re
import shutil
import signal
import time
from contextlib import closing

import cshogi
import pytest
from csa_server import CLOCK, EVEN, PASSWORD, SLOW_CLOCK, Server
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


def test_a_record_that_another_client_saves_in_the_meantime_is_not_replaced(server):
    line = server.start_client().accept().log_in().start(clock=SLOW_CLOCK)
    server.await_message("playing")
    (server.folder / "g+1.csa").write_text("the other side's")
    line.send("#TIME_UP", "#LOSE")
    assert tally_of(server) == [0, 0, 1, 0]
    assert (server.folder / "g+1.csa").read_text() == "the other side's" and (server.folder / "g+1-2.csa").exists()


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
    "answer, cause",
    [
        ("LOGIN:incorrect", "refuses the login as 'tester'"),
        (f"what is {PASSWORD}?", "'what is (password)?' in place of an answer to the login"),
    ],
)
def test_a_first_login_that_fails_stops_it_with_the_cause(server, answer, cause):
    server.start_client().accept().send(answer)
    status, _, errors = server.client_end()
    assert status == 1 and cause in errors


@pytest.mark.parametrize(
    "script, cause",
    [
        (lambda line: line.send("x" * 70_000), "a line of more than 65536 bytes"),
        (lambda line: line.offer(side="?"), "'Your_Turn:?': the side is neither"),
        (lambda line: line.offer(extra="Max_Moves:many"), "'many' is not a number"),
        (lambda line: line.offer(position="PI\n+\n+7775FU,T1"), "position, line 3: '+7775FU' is illegal"),
        (lambda line: line.start(clock=SLOW_CLOCK).send("+7776FU,T1"), "the server played +7776FU for us"),
    ],
)
def test_nonsense_after_a_login_is_reported_and_followed_by_another_try(server, script, cause):
    line = server.start_client().accept().log_in()
    script(line)
    assert re.search(f"{re.escape(cause)}.*; trying again in 2 s", server.await_message("trying again"))


def test_it_keeps_trying_while_the_server_holds_the_lost_game(server):
    server.start_client("--games", 0).accept().log_in().start(side="-").close()
    refused = server.accept()
    refused.receive()
    refused.send("LOGIN:incorrect")
    server.accept().log_in().start(side="-").send("#TIME_UP", "#WIN")
    assert "may still hold the last game; trying again in 4 s" in server.await_message("refuses the login")
    server.await_message("won by time_up")
    server.client.send_signal(signal.SIGINT)
    assert tally_of(server) == [1, 0, 0, 1]


def test_stray_lines_are_passed_over_wherever_they_come(server):
    strays = [f"Hello \x1b[2J{PASSWORD}", "#NOTICE", "--- maintenance at noon ---", "+7775FU,T1"]
    server.start_client("--games", 2).accept().log_in().start(side="-").send("#TIME_UP", "#WIN")
    line, board = server.accept(), cshogi.Board()
    line.send(*strays)
    line.log_in().send(*strays, "#WIN")
    assert line.offer(side="-").receive() == "AGREE"
    line.send(*strays, "START:g+1", *strays, "+7776FU", *strays, "+7776FU,T1")
    board.push_usi("7g7f")
    line.confirm_move(board)
    line.send("#TIME_UP", "#WIN")

    status, output, errors = server.client_end()
    assert (status, json.loads(output)["wins"]) == (0, 2) and saved_games(server)[1].moves == board.history
    assert errors.count("stray line") == 10 and "Hello ?[2J(password)" in errors and "s3cret" not in errors


@pytest.mark.parametrize(
    "script",
    [
        lambda line: line.start(),
        lambda line: line.start(side="-", clock=SLOW_CLOCK).send("#RESIGN"),
        lambda line: line.offer(),
    ],
    ids=["no echo", "no verdict", "no start"],
)
def test_a_silent_server_is_left(server, script):
    line = server.start_client("--keep-alive", 1).accept().log_in()
    script(line)
    assert re.search("fallen silent|does not answer", server.await_message("trying again"))


def test_it_waits_for_a_live_server_that_is_slow_to_call_time(server):
    line = server.start_client("--keep-alive", 1).accept().log_in().start(side="-")
    for _ in range(5):
        assert line.file.readline() == b"\n"
        line.send("")
    line.send("#TIME_UP", "#WIN")
    assert tally_of(server) == [1, 0, 0, 0]


@pytest.mark.parametrize("side", "+-")
def test_sigterm_ends_it_during_a_game_and_the_record_is_kept(server, side):
    line = server.start_client().accept().log_in()
    line.start(side=side, clock=SLOW_CLOCK, position=f"{EVEN}+7776FU,T0\n-3334FU,T0")
    server.await_message("playing")
    server.client.terminate()
    assert tally_of(server) == [0, 0, 0, 1] and len(saved_games(server)[0].moves) == 2


def test_ctrl_c_lets_the_game_finish(server):
    line, board = server.start_client("--games", 0).accept().log_in().start(side="-"), cshogi.Board()
    server.await_message("playing")
    server.client.send_signal(signal.SIGINT)
    line.play(board, board.move_from_usi("7g7f"))
    line.confirm_move(board)
    line.send("#TIME_UP", "#WIN")
    assert tally_of(server) == [1, 0, 0, 0]


def test_one_late_echo_does_not_shorten_later_moves(server):
    line, board = server.start_client().accept().log_in().start(clock=CLOCK.replace("250", "800")), cshogi.Board()
    line.confirm_move(board, delay=1)
    seconds = []
    for _ in range(3):
        start = time.monotonic()
        line.play(board, next(iter(board.legal_moves)))
        line.confirm_move(board)
        seconds.append(time.monotonic() - start)
    # It should think for 0.6 s, and a busy machine only adds to that. A quarter of the byoyomi is 0.2 s.
    assert max(seconds) > 0.4


@pytest.mark.parametrize(
    "sfen, plies", [("4k4/9/4P4/9/9/9/9/9/4K4 b G 1", 1), ("4k4/9/9/4P4/9/9/9/9/4K4 b 3Gr 1", 5)], ids=["1", "5"]
)
@pytest.mark.parametrize("spare_moves", [0, 1])
def test_a_mate_on_the_last_allowed_move_is_no_win(server, sfen, plies, spare_moves):
    board = cshogi.Board(sfen)
    assert (plies == 1 and board.mate_move_in_1ply()) or (board.mate_move(plies) and not board.mate_move(plies - 2))
    line = server.start_client().accept().log_in()
    line.start(position=board.csa_pos(), extra=f"Max_Moves:{plies + spare_moves}", clock=CLOCK.replace("250", "900"))
    score = int(line.confirm_move(board).split()[1])
    assert (score == 100_000) == (spare_moves == 1)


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
