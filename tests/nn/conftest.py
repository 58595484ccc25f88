import os

import pytest


@pytest.fixture(scope="session")
def evaluate(tokin):
    """Gives `tokin eval`'s result for each SFEN in fp32, on the back end that TOKIN_TEST_BACKEND names."""

    def run(model, sfens):
        flags = ["--backend", os.environ.get("TOKIN_TEST_BACKEND", "cpu"), "--precision", "fp32"]
        return tokin.json("eval", "--model", model, *flags, *(f"--sfen={sfen}" for sfen in sfens))["results"]

    return run
