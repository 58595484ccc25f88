"""What earlier releases accepted, printed and stored. tests/release/README.md explains the folders."""

import dataclasses
import json
import shlex
import shutil
from contextlib import closing
from pathlib import Path

import cshogi
import numpy as np
from csa_server import Server

FOLDER = Path(__file__).resolve().parents[1] / "release"


class Release:
    def __init__(self, commit):
        self.folder = FOLDER / commit
        self.program, self.trainer = self.read("program"), self.read("trainer")

    def read(self, name):
        return json.loads((self.folder / f"{name}.json").read_text())

    def __str__(self):
        return self.folder.name

    def copy_files(self, target):
        shutil.copytree(self.folder / "files", target, dirs_exist_ok=True)


# Oldest first.
COMMITS = ["4292266", "967e50b"]


def releases():
    return [Release(commit) for commit in COMMITS]


def latest_release():
    return Release(COMMITS[-1])


def play_on_a_server(program):
    """The JSON of `tokin connect` after a game of one move, which it saves in server/."""
    with closing(Server(program, "network.onnx", Path("server"))) as server:
        line = server.start_client("--backend=cpu", "--cpu-threads=1").accept().log_in().start()
        line.confirm_move(cshogi.Board())
        line.send("%TORYO", "#RESIGN", "#WIN")
        return json.loads(server.client_end()[1])


def python_results(package, examples):
    """The value of each expression, as JSON."""

    def plain(value):
        return value.tolist() if isinstance(value, np.ndarray) else dataclasses.asdict(value)

    names = {"tokin": package, "engine": package.Engine("network.onnx", backend="cpu")}
    return {name: json.loads(json.dumps(eval(example, names), default=plain)) for name, example in examples.items()}


def words_of(command, *changes):
    """The command's words, in which each --flag=value of `changes` replaces that flag."""
    changed = {change.partition("=")[0] for change in changes}
    return [word for word in shlex.split(command) if word.partition("=")[0] not in changed] + list(changes)


def keys_of(value, path=""):
    """The path and type of everything in a JSON value, such as '.results[].plies: number'. A null has no type."""
    if isinstance(value, dict):
        return {key for name, each in value.items() for key in keys_of(each, f"{path}.{name}")} | {f"{path}: object"}
    if isinstance(value, list):
        return {key for each in value for key in keys_of(each, f"{path}[]")} | {f"{path}: array"}
    types = {bool: "boolean", int: "number", float: "number", str: "string", type(None): "null"}
    return {f"{path}: {types[type(value)]}"}


def missing_keys(value, released):
    """The released keys that `value` lacks, or has with another type."""
    present = keys_of(value)
    paths = {key.rpartition(": ")[0] for key in present}

    def is_kept(key):
        path, _, kind = key.rpartition(": ")
        return key in present or f"{path}: null" in present or (kind == "null" and path in paths)

    return [key for key in released if not is_kept(key)]


def contents_of(folder, pattern):
    contents = {path: path.read_bytes() for path in folder.glob(pattern)}
    assert contents
    return contents


def changed_files(contents):
    return [path for path, content in contents.items() if path.read_bytes() != content]
