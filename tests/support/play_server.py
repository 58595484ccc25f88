"""`tokin play` as its page sees it."""

import http.client
import json
import subprocess
import time
from urllib.parse import parse_qs, urlsplit

# Black has one mate in 3, which starts with G*5c, and moves the king instead.
MISSED_MATE = "position sfen 9/4k4/9/4P4/9/9/9/9/K8 b 2G 1 moves 9i9h 5b4b"


class Refusal(Exception):
    pass


class Server:
    def __init__(self, program, *arguments, **options):
        command = [program, "play", "--json", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8", **options)
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.port = urlsplit(self.url).port
        (self.key,) = parse_qs(urlsplit(self.url).query)["key"]

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response.status, response.read().decode()
        finally:
            connection.close()

    def post(self, name, body):
        status, text = self.request("POST", f"/api/{name}", body, {"X-Tokin-Key": self.key})
        if status != 200:
            raise Refusal(text)
        return json.loads(text)

    def ask(self, name, /, **request):
        return self.post(name, json.dumps(request))

    def paste(self, text):
        return self.post("paste", text.encode() if isinstance(text, str) else text)

    def act(self, state, action):
        is_over = state["outcome"]["ending"] != "unfinished"
        return self.ask("act", game=state["game"], position=state["position"], is_over=is_over, action=action)

    def games(self):
        return self.ask("overview")["games"]

    def reviewed(self, game):
        found = self.ask("review", game=game)
        while not found["review"]["is_complete"]:
            time.sleep(0.02)
            found = self.ask("review", game=game, is_first=False)
        return found

    def kill(self):
        self.process.kill()
        self.process.communicate()
