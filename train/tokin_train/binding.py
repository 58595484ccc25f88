"""The engine's own readers, input planes and move labels: the Python side of binding/module.cpp."""

import os
import shlex
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import Error

VERSION = 6

# As in nn/request.h.
SQUARES = 81
BOARD_PLANES = 62
BASIC_FLAGS = 57
ENTERING_KING_FLAGS = 119
POLICY_CHANNELS = 27
LABELS = POLICY_CHANNELS * SQUARES
PLANE_BITS = 128
LOW_SQUARES = 63
FEATURE_BYTES = (BOARD_PLANES + 1) * PLANE_BITS // 8
ACTIVATIONS = ("none", "relu", "swish")

NEXT_MOVES = 10
SAMPLE = np.dtype(
    [
        ("position", "V32"),
        ("first_candidate", np.uint64),
        ("game", np.uint32),
        ("score", np.float32),
        ("result", np.float32),
        ("td_score", np.float32),
        ("played", np.uint16),
        ("candidate_count", np.uint16),
        ("next_moves", np.uint16, NEXT_MOVES),
    ]
)
CANDIDATE = np.uint32

Array = NDArray[Any]


@dataclass
class PackedSamples:
    """Samples in the layout SAMPLE, and the candidates that they point into."""

    samples: Array
    candidates: Array


@dataclass
class SampleFile:
    parts: list[PackedSamples]
    # Only for family_hashes.
    fragments: object


@dataclass
class Operation:
    """As in nn/operations.h, with batch norms folded in wherever they can be."""

    kind: str
    activation: str
    # A layer's are [output, tap, input]. A norm has its scales here, and attention its frequencies.
    weights: Array
    # An RMS norm has its epsilon here.
    bias: Array
    # The layers that it consists of, or a block's branch.
    parts: list["Operation"]


def find_library() -> Path:
    """The one that pip installed with the package, or else the one in the build folder."""
    name = "tokin_binding" + EXTENSION_SUFFIXES[0]
    if (installed := Path(__file__).with_name(name)).exists():
        return installed
    if not (folder := os.environ.get("TOKIN_BUILD")):
        raise Error(f"there is no {name}; install the package with pip, or set TOKIN_BUILD to Tokin's build folder")
    if not (built := Path(folder) / name).exists():
        configure = shlex.join(["cmake", "-B", folder, f"-DPython_EXECUTABLE={sys.executable}"])
        build = shlex.join(["cmake", "--build", folder, "--target", "tokin_binding"])
        raise Error(f"there is no {built}; build it with: {configure} && {build}")
    return built.resolve()


@cache
def _loaded_library() -> ModuleType:
    path = find_library()
    loader = ExtensionFileLoader("tokin_binding", str(path))
    try:
        library = loader.create_module(ModuleSpec(loader.name, loader, origin=loader.path))
        loader.exec_module(library)
    except ImportError as error:
        raise Error(f"{error}; build it again") from error
    if library.VERSION != VERSION:
        raise Error(f"{path} belongs to another version of tokin-train; build it again")
    return library


_loading = threading.Lock()


def _library() -> ModuleType:
    # Several threads that read files may be the first to ask, and loading it twice breaks its types.
    with _loading:
        return _loaded_library()


def is_record_file(path: Path) -> bool:
    return bool(_library().is_record_file(path))


def read_samples(
    path: Path, file_format: str, warn: Callable[[str], None], is_wanted: Callable[[], bool]
) -> SampleFile:
    """Other threads run meanwhile. `warn` hears of each skipped or corrected game; `is_wanted` can end the reading."""
    parts: list[PackedSamples] = []

    def take(samples: bytearray, candidates: bytearray) -> bool:
        parts.append(PackedSamples(np.frombuffer(samples, SAMPLE), np.frombuffer(candidates, CANDIDATE)))
        return is_wanted()

    return SampleFile(parts, _library().read_samples(path, file_format, take, warn))


def family_hashes(files: list[SampleFile]) -> Array:
    """For each sample, a hash that it shares with its game and that game's restarts. A file serves for one call."""
    return np.frombuffer(_library().family_hashes([file.fragments for file in files]), np.uint32)


def encode_samples(
    packed: PackedSamples,
    mirrored: Array,
    features: Array,
    labels: Array,
    shares: Array,
    played: Array,
    next_moves: Array,
) -> None:
    """Fills the last five arrays, a row for each sample."""
    samples = packed.samples.view(np.uint8)
    _library().encode_samples(samples, packed.candidates, mirrored, features, labels, shares, played, next_moves)


def _operations(described: list[dict[str, Any]]) -> list[Operation]:
    return [
        Operation(
            members["kind"],
            ACTIVATIONS[members["activation"]],
            np.frombuffer(members.get("weights", b""), np.float32).reshape(members.get("shape", -1)),
            np.frombuffer(members.get("bias", b""), np.float32),
            _operations(members.get("parts", [])),
        )
        for members in described
    ]


def read_network(path: Path) -> list[list[Operation]]:
    """The trunk, the policy head and the value head."""
    return [_operations(part) for part in _library().read_network(path)]
