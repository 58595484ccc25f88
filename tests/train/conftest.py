import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from training_games import write_games

PACKAGE_FOLDER = Path(__file__).resolve().parents[2] / "train"


@pytest.fixture(scope="module", autouse=True)
def environment(build):
    """Lets this process and its children use the package without installing it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TOKIN_BUILD", str(build))
        patch.setenv("PYTHONPATH", str(PACKAGE_FOLDER), prepend=os.pathsep)
        patch.setenv("OMP_NUM_THREADS", "1")
        patch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
        pytest.importorskip("torch", reason="needs PyTorch").set_num_threads(1)
        yield


class Trainer:
    """Runs tokin-train in this process, which spares the seconds that importing PyTorch takes."""

    def __init__(self, capture):
        self.capture, self.output, self.log = capture, "", ""

    def run(self, *arguments):
        from tokin_train.cli import main

        handler = signal.getsignal(signal.SIGTERM)
        try:
            main(list(map(str, arguments)))
        finally:
            signal.signal(signal.SIGTERM, handler)
            self.output, self.log = self.capture.readouterr()
        return self.output

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def error(self, *arguments):
        with pytest.raises(SystemExit) as failure:
            self.run(*arguments)
        assert failure.value.code
        return self.log + str(failure.value.code)

    def stop(self, arguments, is_due, number):
        """Runs it as a program, sends the signal once is_due(), and returns its log."""
        command = [sys.executable, "-m", "tokin_train", *map(str, arguments)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            while process.poll() is None and not is_due():
                time.sleep(0.005)
            process.send_signal(number)
            log = process.communicate(timeout=120)[1]
        assert process.returncode != 0, log
        return log


@pytest.fixture
def trainer(capfd):
    return Trainer(capfd)


@pytest.fixture(scope="session")
def games(tmp_path_factory):
    return write_games(tmp_path_factory.mktemp("games") / "training.hcpe3", range(300))


@pytest.fixture(scope="session")
def other_games(tmp_path_factory):
    return write_games(tmp_path_factory.mktemp("games") / "test.hcpe3", range(1000, 1010))
