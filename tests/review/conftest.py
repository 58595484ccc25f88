import pytest


@pytest.fixture
def review(tokin, tiny_model, tmp_path):
    def run(*inputs, out=tmp_path / "out"):
        return tokin.json("review", *inputs, "--model", tiny_model, "--playouts", 4, "--out", out)

    return run
