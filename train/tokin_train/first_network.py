"""The network that a run starts with: random, or from a checkpoint or an ONNX file."""

from pathlib import Path
from typing import Any

from .binding import BASIC_FLAGS, ENTERING_KING_FLAGS
from .checkpoint import Checkpoint
from .errors import Error
from .layout import Layout
from .network import Network
from .onnx_import import import_onnx
from .settings import Architecture, flag_of

SE_REDUCTION = 8


def random_network(architecture: Architecture) -> Network:
    se_channels = architecture.channels // SE_REDUCTION if architecture.se else 0
    flags = ENTERING_KING_FLAGS if architecture.entering_king else BASIC_FLAGS
    return Network(Layout(architecture.blocks, architecture.channels, architecture.activation, se_channels, flags))


def is_onnx(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"


def load_network(path: Path) -> Network:
    return import_onnx(path) if is_onnx(path) else Checkpoint.load(path).averaged_network()


def require_architecture(layout: Layout, given: dict[str, Any], source: Path) -> None:
    architecture = Architecture(
        layout.blocks, layout.channels, layout.activation, layout.se_channels > 0, layout.flags > BASIC_FLAGS
    )
    for name, value in given.items():
        if getattr(architecture, name) != value:
            raise Error(f"{flag_of(name)} is {value}, but {source} is a {layout} network")
