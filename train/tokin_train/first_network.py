"""The network that a run starts with: random, or from a checkpoint or an ONNX file."""

from pathlib import Path
from typing import Any

from .binding import BASIC_FLAGS, ENTERING_KING_FLAGS
from .checkpoint import Checkpoint
from .errors import Error
from .layout import Layout
from .network import Network
from .onnx_import import import_onnx
from .settings import Shape, flag_of

GATE_REDUCTION = 8


def random_network(shape: Shape) -> Network:
    gate_channels = shape.channels // GATE_REDUCTION if shape.gates else 0
    flags = ENTERING_KING_FLAGS if shape.entering_king else BASIC_FLAGS
    return Network(Layout(shape.blocks, shape.channels, shape.activation, gate_channels, flags))


def is_onnx(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"


def load_network(path: Path) -> Network:
    return import_onnx(path) if is_onnx(path) else Checkpoint.load(path).averaged_network()


def require_shape(layout: Layout, given: dict[str, Any], source: Path) -> None:
    shape = Shape(
        layout.blocks, layout.channels, layout.activation, layout.gate_channels > 0, layout.flags > BASIC_FLAGS
    )
    for name, value in given.items():
        if getattr(shape, name) != value:
            raise Error(f"{flag_of(name)} is {value}, but {source} is a {layout} network")
