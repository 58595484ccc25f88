import pytest
from play_server import Server


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "将棋 games"


@pytest.fixture
def start_server(tokin, tiny_model, folder):
    """Each that it starts serves the same folder."""
    servers = []

    def start(model=tiny_model, playouts=4):
        flags = ["--no-browser", "--port", 0, "--folder", folder, "--model", model, "--playouts", playouts]
        servers.append(Server(tokin.path, *flags))
        return servers[-1]

    yield start
    for server in servers:
        if server.process.poll() is None:
            server.kill()


@pytest.fixture
def server(start_server):
    return start_server()
