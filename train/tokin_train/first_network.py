"""The network that a run starts with: random, or from a checkpoint or an ONNX file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from .binding import BASIC_FLAGS, ENTERING_KING_FLAGS
from .checkpoint import Checkpoint
from .errors import Error
from .layout import HEAD_CHANNELS, Layout
from .network import Network
from .onnx_import import import_onnx
from .settings import Architecture, flag_of

SE_REDUCTION = 8
ATTENTION_DEFAULTS: dict[str, Any] = {"blocks": 11, "activation": "swish", "entering_king": True}


def random_network(given: dict[str, Any]) -> Network:
    """From the settings of Architecture that were given."""
    has_attention = given.get("layout") == "attention"
    wanted = Architecture(**(ATTENTION_DEFAULTS if has_attention else {}) | given)
    fixed = {"activation": "swish", "se": False} if has_attention else {"heads": 0, "feed_forward": 0}
    for name, value in fixed.items():
        if getattr(wanted, name) != value:
            raise Error(f"{flag_of(name)} is not for --layout {wanted.layout}")
    layout = Layout(
        wanted.blocks,
        wanted.channels,
        wanted.activation,
        se_channels=wanted.channels // SE_REDUCTION if wanted.se else 0,
        flags=ENTERING_KING_FLAGS if wanted.entering_king else BASIC_FLAGS,
    )
    if has_attention:
        # The GPU kernel shares the heads among four warps.
        heads = wanted.heads or 4 * max(1, wanted.channels // (4 * HEAD_CHANNELS))
        layout = replace(layout, heads=heads, feed_forward_width=wanted.feed_forward or wanted.channels * 4 // 3)
    return Network(layout)


def is_onnx(path: Path) -> bool:
    return path.suffix.lower() == ".onnx"


def load_network(path: Path) -> Network:
    return import_onnx(path) if is_onnx(path) else Checkpoint.load(path).averaged_network()


def require_architecture(layout: Layout, given: dict[str, Any], source: Path) -> None:
    architecture = Architecture(
        "attention" if layout.has_attention else "resnet",
        layout.blocks,
        layout.channels,
        layout.activation,
        layout.se_channels > 0,
        layout.flags > BASIC_FLAGS,
        layout.heads,
        layout.feed_forward_width,
    )
    for name, value in given.items():
        if getattr(architecture, name) != value:
            raise Error(f"{flag_of(name)} is {value}, but {source} is a {layout} network")
