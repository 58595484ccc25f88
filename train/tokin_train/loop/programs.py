"""Runs other programs so that they end when the loop does."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from ..errors import Error
from ..files import Json, write_json
from ..settings import split_flags


def find_tokin(given: Path | None) -> Path:
    candidates = [given] if given else [Path(os.environ.get("TOKIN_BUILD", "build")) / "tokin", Path("tokin")]
    for candidate in candidates:
        if found := shutil.which(candidate.absolute()) or shutil.which(candidate):
            return Path(found).resolve()
    raise Error(f"there is no program {' or '.join(map(str, candidates))}; --tokin names it")


def merged_flags(ours: dict[str, object], theirs: str) -> list[str]:
    """The user's flags replace ours of the same name. None leaves a flag out."""
    words = split_flags(theirs)
    given = {word.partition("=")[0] for word in words}
    return [f"{flag}={value}" for flag, value in ours.items() if value is not None and flag not in given] + words


def _tie_to_parent() -> Callable[[], object] | None:
    """On Linux, even SIGKILL leaves no child behind to block the resumed run."""
    if sys.platform != "linux":
        return None
    prctl, set_parent_death_signal = ctypes.CDLL(None).prctl, 1
    return lambda: prctl(set_parent_death_signal, int(signal.SIGTERM))


class Program:
    """One that prints JSON, and runs from now on. Its standard error is passed through."""

    def __init__(self, command: Sequence[object]) -> None:
        words = [*map(str, command), "--json"]
        self._name = " ".join([Path(words[0]).name, *words[1 : 3 if words[1] == "-m" else 2]])
        self._child = subprocess.Popen(words, stdout=subprocess.PIPE, preexec_fn=_tie_to_parent())

    def result(self, timeout: float | None = None) -> Json:
        """Waits for its end, or raises TimeoutExpired."""
        output, _ = self._child.communicate(timeout=timeout)
        if self._child.returncode != 0:
            raise Error(f"'{self._name}' ended with status {self._child.returncode}")
        try:
            # NCCL may log there first.
            result: Json = json.loads(output[output.find(b"{") :])
        except ValueError as error:
            raise Error(f"'{self._name}' printed no JSON") from error
        return result

    def close(self) -> None:
        """Ends it, if it still runs."""
        if self._child.returncode is None:
            self._child.terminate()
            self._child.communicate()


def run_for_json(command: Sequence[object], timeout: float | None = None) -> Json:
    with closing(Program(command)) as program:
        return program.result(timeout)


def run_into_file(command: Sequence[object], result: Path) -> None:
    write_json(result, run_for_json(command))
