"""The page in Chromium, used with a mouse and with a finger."""

import random
import re
import shutil
from urllib.parse import unquote

import cshogi
import cshogi.KIF
import pytest
from browser import needs_browser
from play_server import MISSED_MATE
from playwright.sync_api import expect, sync_playwright

pytestmark = needs_browser
expect.set_options(timeout=60_000)

LAPTOP = {"viewport": {"width": 1366, "height": 657}, "locale": "en-US"}
PHONE = {"viewport": {"width": 390, "height": 664}, "locale": "ja-JP", "has_touch": True, "is_mobile": True}
MARKUP = "<img src=x onerror=alert(1)></script>"


class User:
    def __init__(self, page, has_finger):
        self.page = page
        self.has_finger = has_finger
        self.status = page.locator("#status")

    def press(self, name):
        control = self.page.get_by_role("button", name=name).or_(self.page.get_by_role("link", name=name)).last
        control.tap() if self.has_finger else control.click()

    def centre(self, place):
        """Of a square, or of a piece such as P* in the hand of the side to move."""
        selector = f'.to-move [data-hand="{place[0]}"]' if place[1] == "*" else f'[data-square="{place}"]'
        box = self.box(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def box(self, selector):
        # In one step, since the board may be drawn anew at any time.
        expect(self.page.locator(selector)).to_be_visible()
        return self.page.evaluate("(one) => document.querySelector(one).getBoundingClientRect().toJSON()", selector)

    def move(self, move, drags=False, is_asked=False):
        expect(self.page.locator(".takes-moves")).to_be_visible()
        origin, target = self.centre(move[:2]), self.centre(move[2:4])
        if drags and self.has_finger:
            session = self.page.context.new_cdp_session(self.page)
            for kind, points in (("touchStart", [origin]), ("touchMove", [target]), ("touchEnd", [])):
                touches = [{"x": x, "y": y} for x, y in points]
                session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
                # A finger that lifts at speed is a fling, and Chromium takes the next tap only to stop that.
                self.page.wait_for_timeout(150)
        elif drags:
            self.page.mouse.move(*origin)
            self.page.mouse.down()
            self.page.mouse.move(*target, steps=3)
            self.page.mouse.up()
        else:
            for point in (origin, target):
                (self.page.touchscreen.tap if self.has_finger else self.page.mouse.click)(*point)
        if is_asked:
            choice = self.page.locator(".promotion button").nth(0 if move.endswith("+") else 1)
            choice.tap() if self.has_finger else choice.click()
            # The page hears of the choice a frame later, and until then still takes moves in the old position.
            expect(self.page.locator(".promotion")).to_have_count(0)

    def play(self, board, move, drags=False):
        """Expects to be asked about promotion exactly where cshogi sees a choice."""
        legal = set(map(cshogi.move_to_usi, board.legal_moves))
        self.move(move, drags, is_asked={move[:4], move[:4] + "+"} <= legal)

    def paste(self, text):
        expect(self.page.locator("#screen h1:visible, #screen .board:visible").first).to_be_visible()
        self.page.evaluate("(text) => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("Control+V")

    def sees_whole_board(self):
        box, window = self.box(".board"), self.page.viewport_size
        assert box["width"] > 340
        assert box["left"] >= 0 and box["right"] <= window["width"]
        assert box["top"] >= 0 and box["bottom"] <= window["height"]
        assert self.page.evaluate("document.documentElement.scrollWidth") <= window["width"]

    def game(self):
        return unquote(self.page.url.split("#")[1].split("/")[1])


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(chromium):
    """The test fails if a script does, or if the page asks anybody but its server."""
    contexts, faults = [], []

    def open_(server, device):
        contexts.append(chromium.new_context(**device, permissions=["clipboard-read", "clipboard-write"]))
        page = contexts[-1].new_page()
        home = f"http://127.0.0.1:{server.port}/"
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page.goto(server.url)
        return User(page, device.get("has_touch", False))

    yield open_
    for context in contexts:
        context.close()
    assert faults == []


def saved_board(path):
    game = cshogi.KIF.Parser.parse_file(str(path))
    board = cshogi.Board(game.sfen)
    for move in game.moves:
        board.push(move)
    return board


def test_a_newcomer_plays_reviews_and_solves_a_puzzle(start_server, open_page, folder):
    server = start_server(model="", playouts=4)
    user = open_page(server, LAPTOP)
    page = user.page
    expect(page.get_by_text("Level 5")).to_be_visible()
    user.press("Start the game")
    expect(user.status).to_have_text("Your move")
    user.sees_whole_board()

    # Whatever Tokin answers, the bishop can take something, and giving it away is a mistake.
    game = user.game()
    user.move("7g7f")
    chooser = random.Random(1)
    for ply in range(2, 10, 2):
        expect(page.locator(".move-list li")).to_have_count(ply)
        board = saved_board(folder / game)
        legal = sorted(map(cshogi.move_to_usi, board.legal_moves))
        sacrifices = [move for move in legal if re.match("8h(3c|4d)|B[*].[cd]", move)]
        user.play(board, chooser.choice(sacrifices or legal), drags=ply == 4)
    expect(page.locator(".move-list li")).to_have_count(10)
    user.press("Resign")
    user.press("Resign")
    expect(user.status).to_have_text("You lost")
    expect(page.get_by_role("button", name="Play level 5")).to_be_visible()

    user.press("Review the game")
    expect(page.locator(".review .reason")).not_to_be_empty()
    user.sees_whole_board()
    user.press(re.compile("^Retry"))
    expect(user.status).to_have_text("Find a better move")
    ply = server.games()[0]["puzzles"][0]["ply"]
    mistake = server.ask("puzzle", game=game, ply=ply)["move"]
    user.play(cshogi.Board(mistake["sfen"]), mistake["best"])
    expect(user.status).to_have_text("Solved!")
    assert server.games()[0]["solved"] == 1

    user.press("Games")
    expect(page.locator(".game-list li")).to_contain_text([re.compile(r"Tokin Lv5.*Lost\d+%")])
    expect(page.locator("#accuracy .dot")).to_have_count(1)


def test_a_handicap_game_by_touch_survives_a_kill(start_server, open_page, folder):
    server = start_server()
    user = open_page(server, PHONE)
    user.press("弱く")
    user.page.get_by_label("手合割").select_option("二枚落ち")
    user.press("対局開始")
    moves = user.page.locator(".move-list li")
    expect(moves).to_have_count(1)
    user.sees_whole_board()
    path = folder / user.game()
    assert "手合割：二枚落ち" in path.read_text("cp932") and "Tokinのレベル：4" in path.read_text("cp932")

    user.press("ヒント")
    expect(user.page.locator(".board .hint")).to_have_count(1)
    user.move("7g7f")
    expect(moves).to_have_count(3)
    user.press("待った")
    expect(moves).to_have_count(1)
    user.move("2g2f", drags=True)
    expect(moves).to_have_count(3)
    server.kill()
    user.move("2f2e")
    expect(user.page.locator("#notice")).to_contain_text("保存されています")

    user = open_page(start_server(), PHONE)
    expect(user.page.get_by_label("手合割")).to_have_value("二枚落ち")
    user.press("続きを指す")
    expect(user.page.locator(".move-list li")).to_contain_text(["", "２六歩", ""])


@pytest.mark.parametrize("device", [LAPTOP, {**PHONE, "locale": "en"}], ids=["mouse", "touch"])
def test_any_move_can_be_tried_and_played_on_from(server, open_page, device):
    user = open_page(server, device)
    user.paste("sfen 4k4/9/9/4P4/2P6/9/9/9/K8 b G 1")
    lines = user.page.locator(".best-line")
    expect(lines.first).to_contain_text(re.compile("%|Mate 3"))
    user.sees_whole_board()
    user.move("5d5b")
    user.move("5d5c", is_asked=True)
    user.move("5a4a")
    user.move("G*1e", drags=True)
    expect(user.page.locator(".move-list li")).to_contain_text(["P-5c=", "K-4a", "G*1e"])
    user.press("First position")
    user.move("5d5c+", drags=True, is_asked=True)
    user.move("5a6a")
    expect(user.page.locator(".move-list li")).to_contain_text(["P-5c+", "K-6a"])
    expect(lines.first).to_contain_text("Mate 1")
    user.press("Play from here")
    expect(user.status).to_have_text("Your move")
    user.move("G*6b")
    expect(user.status).to_have_text("You won")
    user.press("Play level 6")
    expect(user.page.locator(".board")).to_contain_text("Tokin Lv6")


def test_a_pasted_game_is_reviewed_and_its_missed_mate_comes_back(server, open_page):
    user = open_page(server, {**PHONE, "locale": "en"})
    page = user.page
    user.paste(MISSED_MATE)
    user.press("☗Black")
    expect(page.locator(".review .moves .missed_mate")).to_have_count(1)
    user.sees_whole_board()
    user.press(re.compile("^First position$"))
    page.evaluate("scrollTo(0, 0)")
    user.move("G*5c")
    expect(page.locator(".best-line").first).to_contain_text("Mate 2")

    user.press("Retry 1 mistake")
    expect(user.status).to_have_text("Mate in 3")
    user.sees_whole_board()
    user.move("G*4b")
    expect(user.status).to_contain_text("is not it")
    user.press("Show the answer")
    expect(user.status).to_contain_text("G*5c")
    user.press("Next puzzle")
    expect(user.status).to_have_text("Mate in 3")
    line = server.ask("puzzle", game=server.games()[0]["game"], ply=1)["move"]["best_line"]
    user.move("G*5c")
    expect(user.status).to_contain_text("Go on")
    defence = server.ask("attempt", game=server.games()[0]["game"], ply=1, moves=line[0]["usi"])["line"]
    user.move(defence[1]["usi"])
    expect(user.status).to_have_text("Solved!")
    user.press("Next puzzle")
    expect(page.get_by_text("You have solved your puzzle")).to_be_visible()


def test_a_review_shows_its_game_while_it_runs(start_server, open_page):
    user = open_page(start_server(playouts=1_000_000), LAPTOP)
    user.press("Paste a game")
    user.page.locator("textarea").fill("no game")
    user.press("Open")
    expect(user.page.locator("dialog")).to_contain_text("this is not a game")
    user.page.locator("textarea").fill("▲７六歩 △３四歩")
    user.press("Open")
    expect(user.page.locator("#progress")).to_be_visible()
    user.page.keyboard.press("End")
    user.move("2g2f")
    expect(user.page.locator(".best-line").first).to_contain_text("%")


def test_a_dropped_files_names_and_comments_stay_text(server, open_page, tmp_path):
    user = open_page(server, LAPTOP)
    page = user.page
    file = tmp_path / "game.kif"
    file.write_bytes(
        f"棋戦：{MARKUP}\n先手：{MARKUP}\n後手：鈴木\n*{MARKUP}\n1 ７六歩(77)\n2 ３四歩(33)\n".encode("cp932")
    )
    expect(page.get_by_text("New game")).to_be_visible()
    session = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        data = {"items": [], "files": [str(file)], "dragOperationsMask": 1}
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 300, "y": 300, "data": data})
    expect(page.locator(".board")).to_contain_text("鈴木")
    expect(page.locator("#progress")).to_be_hidden()
    page.keyboard.press("Home")
    for part in (".board", ".comment", ".facts", ".banner"):
        expect(page.locator(part)).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0

    user.press("日本語")
    expect(page.locator(".review .moves")).to_contain_text("７六歩")
    user.press("駒をアルファベットで表示")
    expect(page.locator(".board .lettered")).to_have_count(40)
    user.press("棋譜")
    expect(page.locator(".game-list")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0
    user.press("削除")
    user.press("削除")
    expect(page.locator(".game-list")).to_have_count(0)


def test_a_first_move_starts_the_game_with_the_chosen_opening(server, open_page, folder):
    user = open_page(server, LAPTOP)
    user.press("Ranging rook")
    user.page.reload()
    expect(user.page.get_by_role("button", name="Ranging rook")).to_have_attribute("aria-pressed", "true")
    user.move("2g2f")
    expect(user.page.locator(".move-list li")).to_contain_text(["P-2f", re.compile("P-[35]d|R-[345]b")])
    assert "Tokinの戦型：振り飛車" in (folder / user.game()).read_text("cp932")
