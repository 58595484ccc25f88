"""A CSA server that follows a test's script, on the loopback address."""

import os
import socket
import subprocess
import threading
import time

import cshogi

PASSWORD = "game-10-1,s3cret"
EVEN = cshogi.Board().csa_pos()
CLOCK = "BEGIN Time\nTime_Unit:1msec\nTotal_Time:0\nByoyomi:250\nEND Time"
SLOW_CLOCK = CLOCK.replace("250", "600000")


class Line:
    """The server's end of one connection."""

    def __init__(self, connection):
        connection.settimeout(60)
        self.connection, self.file = connection, connection.makefile("rb")

    def send(self, *lines):
        self.connection.sendall("".join(f"{line}\n" for line in lines).encode())

    def receive(self):
        """The next line but those that keep the connection alive."""
        while (line := self.file.readline()) == b"\n":
            pass
        return line.decode().rstrip("\n")

    def close(self):
        self.file.close()
        self.connection.close()

    def log_in(self):
        assert self.receive() == f"LOGIN tester {PASSWORD}"
        self.send("LOGIN:tester OK")
        return self

    def offer(self, side="+", position=EVEN, clock=CLOCK, extra="", game_id="g+1"):
        self.send("BEGIN Game_Summary", "Protocol_Version:1.2", f"Game_ID:{game_id}", "Name+:sente", "Name-:gote")
        self.send(f"Your_Turn:{side}", extra, clock, "BEGIN Position", position, "END Position", "END Game_Summary")
        return self

    def start(self, **summary):
        assert self.offer(**summary).receive() == "AGREE"
        self.send("START:g+1")
        return self

    def confirm_move(self, board, units=0, delay=0):
        """Plays the client's next move on the board, and returns its comment."""
        move, _, comment = self.receive().partition(",")
        assert board.move_from_csa(move[1:]) in board.legal_moves and move[0] == "+-"[board.turn]
        board.push_csa(move[1:])
        time.sleep(delay)
        self.send(f"{move},T{units}")
        return comment

    def play(self, board, move, units=0):
        self.send(f"{'+-'[board.turn]}{cshogi.move_to_csa(move)},T{units}")
        board.push(move)


class Server:
    def __init__(self, program, model, folder):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.socket.settimeout(60)
        self.folder, self.client = folder, None
        self.command = [program, "connect", "--host", "127.0.0.1", "--port", self.socket.getsockname()[1]]
        self.command += ["--name", "tester", "--out", folder, "--model", model, "--option", "USI_Hash=16", "--json"]

    def start_client(self, *flags, password=PASSWORD):
        environment = {**os.environ, "TOKIN_PASSWORD": password, "CUDA_VISIBLE_DEVICES": ""}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        self.client = subprocess.Popen(map(str, [*self.command, *flags]), env=environment, **pipes)
        return self

    def accept(self):
        return Line(self.socket.accept()[0])

    def await_message(self, text):
        """The client's next message that has the text. It and those before it are not in client_end()."""
        watchdog = threading.Timer(60, self.client.kill)
        watchdog.start()
        try:
            return next(line for line in self.client.stderr if text in line)
        finally:
            watchdog.cancel()

    def client_end(self):
        """Its exit status, standard output and standard error."""
        output, errors = self.client.communicate(timeout=60)
        return self.client.returncode, output, errors

    def close(self):
        self.socket.close()
        if self.client and self.client.poll() is None:
            self.client.kill()
            self.client.communicate()
