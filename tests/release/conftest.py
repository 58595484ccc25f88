import os

import pytest


@pytest.fixture(autouse=True)
def workplace(build, tmp_path, monkeypatch):
    """The examples name their files from the current folder, and their engines from PATH."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(build), prepend=os.pathsep)
