"""Runs other programs so that they end when the loop does."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from ..errors import Error
from ..files import Json, write_json


def find_tokin(given: Path | None) -> Path:
    candidates = [given] if given else [Path(os.environ.get("TOKIN_BUILD", "build")) / "tokin", Path("tokin")]
    for candidate in candidates:
        if found := shutil.which(candidate.absolute()) or shutil.which(candidate):
            return Path(found).resolve()
    raise Error(f"there is no program {' or '.join(map(str, candidates))}; --tokin names it")


def _tie_to_parent() -> Callable[[], object] | None:
    """On Linux, even SIGKILL leaves no child behind to block the resumed run."""
    if sys.platform != "linux":
        return None
    prctl, set_parent_death_signal = ctypes.CDLL(None).prctl, 1
    return lambda: prctl(set_parent_death_signal, int(signal.SIGTERM))


def run_for_json(command: Sequence[object], timeout: float | None = None) -> Json:
    """Standard error is passed through. Raises TimeoutExpired once it has ended a program that took too long."""
    words = [*map(str, command), "--json"]
    name = " ".join([Path(words[0]).name, *words[1 : 3 if words[1] == "-m" else 2]])
    with subprocess.Popen(words, stdout=subprocess.PIPE, preexec_fn=_tie_to_parent()) as child:
        try:
            output, _ = child.communicate(timeout=timeout)
        except BaseException:
            child.terminate()
            child.communicate()
            raise
    if child.returncode != 0:
        raise Error(f"'{name}' ended with status {child.returncode}")
    try:
        # NCCL may log there first.
        result: Json = json.loads(output[output.find(b"{") :])
    except ValueError as error:
        raise Error(f"'{name}' printed no JSON") from error
    return result


def run_into_file(command: Sequence[object], result: Path) -> None:
    write_json(result, run_for_json(command))
