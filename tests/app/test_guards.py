"""The server answers its own page, and nobody else."""

import os
import signal
import socket
import stat
import subprocess
import time
from pathlib import Path

import pytest
from play_server import MISSED_MATE, Refusal, Server

SOME_KIF = "手合割：平手\n先手：private\n   1 ７六歩(77)\n"


def raw_answer(server, data):
    """What the server says to these bytes, without waiting for more."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=20) as connection:
        connection.sendall(data)
        return connection.makefile("rb").readline().decode()


def head(server, *lines):
    start = ["POST /api/paste HTTP/1.1", f"Host: 127.0.0.1:{server.port}", f"X-Tokin-Key: {server.key}"]
    return "\r\n".join([*start, *lines, "", ""]).encode()


def test_it_listens_on_loopback_only(server):
    tables = [Path(f"/proc/{server.process.pid}/net/{name}") for name in ("tcp", "tcp6")]
    rows = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()[1:]]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{server.port:04X}")]
    assert listening == [f"0100007F:{server.port:04X}"]


def test_only_the_page_needs_no_key(server, folder):
    status, page = server.request("GET", "/")
    assert status == 200 and "<title>Tokin</title>" in page
    assert server.key not in page
    for key in ({}, {"X-Tokin-Key": ""}, {"X-Tokin-Key": "0" * 32}, {"X-Tokin-Key": server.key[:-1]}):
        assert server.request("POST", "/api/overview", "{}", key)[0] == 403
        assert server.request("POST", "/api/paste", SOME_KIF.encode(), key)[0] == 403
        assert server.request("GET", "/tokin-data/address.txt", None, key)[0] == 403
    assert not list(folder.glob("*.kif"))


def test_each_start_has_a_key_that_only_the_user_can_read(start_server, folder):
    first = start_server()
    assert stat.S_IMODE((folder / "tokin-data").stat().st_mode) == 0o700
    first.kill()
    second = start_server()
    assert second.request("POST", "/api/overview", "{}", {"X-Tokin-Key": first.key})[0] == 403


def test_another_host_or_origin_is_refused_even_with_the_key(server):
    def status(method, path, **headers):
        return server.request(method, path, "{}", {"X-Tokin-Key": server.key, **headers})[0]

    port = server.port
    for host in (f"site.invalid:{port}", f"127.0.0.1.site.invalid:{port}", "127.0.0.1", f"127.0.0.1:{port}0", ""):
        assert status("GET", "/", Host=host) == status("POST", "/api/overview", Host=host) == 403
    for origin in ("http://site.invalid", "null", "", f"https://127.0.0.1:{port}", f"http://127.0.0.1:{port + 1}"):
        assert status("POST", "/api/overview", Origin=origin) == 403
    for host in (f"127.0.0.1:{port}", f"localhost:{port}"):
        assert status("POST", "/api/overview", Host=host, Origin=f"http://{host}") == 200


def test_no_file_outside_the_folder_is_reached(server, folder):
    outside = folder.parent / "outside.kif"
    outside.write_text(SOME_KIF, "utf-8")
    (folder / "link.kif").symlink_to(outside)
    assert server.games() == []
    for game in ("../outside.kif", str(outside), "link.kif", "..\\outside.kif", "tokin-data/address.txt", ""):
        for name in ("review", "resume", "remove"):
            with pytest.raises(Refusal, match="there is no game"):
                server.ask(name, game=game)
        assert server.request("GET", f"/x/../{game.replace(' ', '%20')}", None, {"X-Tokin-Key": server.key})[0] == 404
    assert outside.read_text("utf-8") == SOME_KIF


def test_an_oversized_request_is_refused_before_it_is_sent(server):
    assert " 413 " in raw_answer(server, head(server, "Content-Length: 3000000"))
    assert " 413 " in raw_answer(server, head(server, "Content-Length: 99999999999") + b"x" * 1000)
    assert " 413 " in raw_answer(server, head(server, "Transfer-Encoding: chunked") + b"400000\r\nxx")
    assert " 431 " in raw_answer(server, head(server, *["Cookie: " + "x" * 1000] * 100))
    assert server.request("POST", "/api/paste", b"x" * 3_000_000, {"X-Tokin-Key": server.key})[0] == 413
    assert server.games() == []


def test_bad_requests_get_their_cause_and_harm_nothing(server):
    assert " 400 " in raw_answer(server, b"\x00\x01 no HTTP\r\n\r\n")
    for body in ("", "[]", "{", "[" * 100_000, '{"level": "five", "side": 0}', '{"level": 21, "side": 0}'):
        with pytest.raises(Refusal):
            server.post("start", body)
    with pytest.raises(Refusal, match="there is no handicap"):
        server.ask("start", level=1, side=0, handicap="none")
    with pytest.raises(Refusal, match="7g7e"):
        server.ask("lines", position="startpos moves 7g7e")
    assert server.games() == []


def test_silent_connections_block_nobody(server):
    silent = [socket.create_connection(("127.0.0.1", server.port)) for _ in range(30)]
    for connection in silent:
        connection.sendall(head(server, "Content-Length: 10"))
    assert server.games() == []
    for connection in silent:
        connection.close()


def test_a_second_start_leads_to_the_first(start_server):
    first, second = start_server(), start_server()
    assert second.url == first.url
    second.process.communicate(timeout=60)
    assert second.process.returncode == 0
    assert first.games() == []


def test_a_taken_port_is_an_error(tokin, server, tmp_path):
    message = tokin.error("play", "--no-browser", "--port", server.port, "--folder", tmp_path / "other")
    assert f"cannot listen on port {server.port}" in message


def test_ctrl_c_ends_it_during_a_review(start_server):
    server = start_server(playouts=1_000_000)
    server.paste("startpos moves 7g7f 3c3d")
    server.process.send_signal(signal.SIGINT)
    server.process.communicate(timeout=60)
    assert server.process.returncode == 0


def test_the_bare_command_opens_the_browser_and_keeps_games_at_home(tokin, tiny_model, tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text('#!/bin/sh\necho "$1" > "$HOME/opening" && mv "$HOME/opening" "$HOME/opened"\n')
    opener.chmod(0o755)
    environment = {**os.environ, "HOME": str(tmp_path), "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    server = Server(tokin.path, "--model", tiny_model, env=environment, stderr=subprocess.DEVNULL)
    try:
        (game,) = server.paste(MISSED_MATE)["games"]
        for _ in range(3000):
            if (tmp_path / "opened").exists():
                break
            time.sleep(0.02)
        # Other users can read a command line, but not this file's folder.
        opened = Path((tmp_path / "opened").read_text().strip())
        assert server.url in opened.read_text() and server.key not in str(opened)
        assert opened.parent.stat().st_mode & 0o077 == 0
        assert (tmp_path / "Tokin" / game).is_file()
    finally:
        server.kill()
