"""An output leaves nothing behind, and replaces only what it may."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from record_samples import saved

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses signals, pipes and permissions")

GAME = "startpos moves 7g7f\n"


def parts(folder):
    return list(folder.glob(".tokin-*.part"))


@pytest.fixture
def source(tmp_path):
    return saved(tmp_path / "a.usi", GAME)


@pytest.fixture
def writing(tokin, tmp_path):
    """A command that has begun its output, and waits for its input."""

    @contextmanager
    def start(*command):
        def hear_signals():
            for number in (signal.SIGINT, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)

        arguments = [tokin.path, *command, "/dev/stdin", "--format", "usi"]
        options = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "preexec_fn": hear_signals}
        with subprocess.Popen(arguments, cwd=tmp_path, **options) as process:
            while not parts(tmp_path):
                assert process.poll() is None
                time.sleep(0.005)
            yield process

    return start


@contextmanager
def locked(path):
    import fcntl

    with saved(path, "").open("w") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        yield


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("command", [["convert", "--out", "out.csa.xz"], ["book", "build", "--out", "out.db"]])
def test_a_signal_leaves_nothing(writing, tmp_path, command, name):
    old = saved(tmp_path / command[-1], "old")
    with writing(*command) as process:
        process.send_signal(getattr(signal, name))
        assert process.wait() == -getattr(signal, name)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_the_next_run_clears_up_after_a_kill(tokin, writing, source, tmp_path):
    users = saved(tmp_path / "notes.part", "mine")
    with writing("convert", "--out", "out.usi") as process:
        process.kill()
    assert parts(tmp_path)
    tokin.json("convert", source, "--out", tmp_path / "other.usi")
    assert not parts(tmp_path) and users.exists()


def test_a_running_command_keeps_its_part(tokin, writing, source, tmp_path):
    with writing("convert", "--out", "out.usi") as process:
        tokin.json("convert", source, "--out", tmp_path / "other.usi")
        process.communicate(GAME)
    assert (process.returncode, (tmp_path / "out.usi").read_text()) == (0, GAME)


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o751])
def test_a_replaced_file_keeps_its_permissions(writing, tmp_path, mode):
    out = saved(tmp_path / "out.usi", "old")
    out.chmod(mode)
    with writing("convert", "--out", out) as process:
        assert parts(tmp_path)[0].stat().st_mode & 0o077 == 0
        process.communicate(GAME)
    assert (out.read_text(), out.stat().st_mode & 0o777) == (GAME, mode)


def test_a_new_file_follows_the_umask(tokin, source, tmp_path):
    tokin.json("convert", source, "--out", tmp_path / "out.usi", umask=0o027)
    assert (tmp_path / "out.usi").stat().st_mode & 0o777 == 0o640


def test_a_read_only_file_is_not_replaced(tokin, source, tmp_path):
    out = saved(tmp_path / "out.usi", "old")
    out.chmod(0o444)
    (tmp_path / "link.usi").symlink_to(out)
    for name in ("out.usi", "link.usi"):
        assert f"{name}: it is read-only" in tokin.error("convert", source, "--out", tmp_path / name)
    assert (out.read_text(), parts(tmp_path)) == ("old", [])


@pytest.mark.parametrize(("name", "lock"), [("out.usi", "out.usi.lock"), ("match/games/1.usi", "match/.lock")])
def test_a_running_jobs_file_is_not_replaced(tokin, source, tmp_path, name, lock):
    out = saved(tmp_path / name, "old")
    with locked(tmp_path / lock):
        assert "a running job" in tokin.error("convert", source, "--out", out)
    assert out.read_text() == "old"
    tokin.json("convert", source, "--out", out)  # The lock's file is still there, as after a kill.
    assert out.read_text() == GAME


def test_a_job_that_starts_meanwhile_keeps_its_file(writing, tmp_path):
    with writing("convert", "--out", "out.usi") as process, locked(tmp_path / "out.usi.lock"):
        out = saved(tmp_path / "out.usi", "the job's")
        assert "a running job" in process.communicate(GAME)[1]
    assert (out.read_text(), parts(tmp_path)) == ("the job's", [])
