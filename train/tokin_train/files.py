"""Files that are whole or absent, and folders that one process has to itself."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from .errors import Error

Json = dict[str, Any]


def write_atomically(path: Path, content: bytes | memoryview) -> None:
    partial = path.with_name(f".{path.name}.partial")
    try:
        # Renaming would replace it regardless.
        if path.is_file() and not path.stat().st_mode & 0o222:
            raise Error(f"cannot write {path}: it is read-only")
        with partial.open("wb") as file:
            with suppress(OSError):  # The file is new, or its file system has no permissions.
                shutil.copymode(path, partial)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from error
    finally:
        if partial.is_file():
            partial.unlink()


def write_json(path: Path, content: Json) -> None:
    write_atomically(path, (json.dumps(content, indent=2) + "\n").encode())


def read_json(path: Path) -> Json:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise Error(f"{path} is damaged: {error}") from error
    if not isinstance(content, dict):
        raise Error(f"{path} is damaged: it is not a JSON object")
    return content


def file_checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@contextmanager
def own_folder(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout as error:
        raise Error(f"another tokin-train is at work in {folder}") from error
    with lock:
        yield
