"""The engine's own readers, input planes and move labels: the Python side of binding/exports.cpp."""

import ctypes
import os
import shlex
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_bool, c_char_p, c_int, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from .errors import Error

VERSION = 4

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

_TakeMessage = CFUNCTYPE(None, c_char_p)
_TakeSamples = CFUNCTYPE(c_bool, c_void_p, c_size_t, c_void_p, c_size_t)
_TakeLayer = CFUNCTYPE(None, c_char_p, c_void_p, c_void_p, c_int, c_int, c_int, c_int)


@dataclass
class PackedSamples:
    """Samples in the layout SAMPLE, and the candidates that they point into."""

    samples: Array
    candidates: Array


@dataclass
class Layer:
    """A layer with its batch norm folded in. The weights are [output, tap, input]."""

    weights: Array
    bias: Array
    activation: str


def find_library() -> Path:
    """The one that pip installed with the package, or else the one in the build folder."""
    name = "tokin_binding.dll" if os.name == "nt" else "tokin_binding.so"
    if (installed := Path(__file__).with_name(name)).exists():
        return installed
    if not (folder := os.environ.get("TOKIN_BUILD")):
        raise Error(f"there is no {name}; install the package with pip, or set TOKIN_BUILD to Tokin's build folder")
    if not (built := Path(folder) / name).exists():
        raise Error(f"there is no {built}; build it with: cmake --build {shlex.quote(folder)} --target tokin_binding")
    return built.resolve()


@cache
def _library() -> ctypes.CDLL:
    path = find_library()
    try:
        library = ctypes.CDLL(str(path))
    except OSError as error:
        raise Error(f"{error}; build it again") from error
    if library.tokin_binding_version() != VERSION:
        raise Error(f"{path} belongs to another version of tokin-train; build it again")
    for function in ("is_record_file", "read_samples", "encode_samples", "read_network"):
        getattr(library, f"tokin_{function}").restype = c_bool
    return library


def _call(function: Callable[..., bool], *arguments: object) -> None:
    messages: list[bytes] = []
    if not function(*arguments, _TakeMessage(messages.append)):
        raise Error(messages[0].decode(errors="replace"))


def _copy(address: int, count: int, dtype: DTypeLike) -> Array:
    array = np.empty(count, dtype)
    if count:
        ctypes.memmove(array.ctypes.data, address, array.nbytes)
    return array


def is_record_file(path: Path) -> bool:
    return bool(_library().tokin_is_record_file(os.fsencode(path.name)))


def read_samples(
    path: Path, file_format: str, warn: Callable[[str], None], is_wanted: Callable[[], bool]
) -> list[PackedSamples]:
    """Other threads run meanwhile. `warn` hears of each skipped or corrected game; `is_wanted` can end the reading."""
    parts: list[PackedSamples] = []
    failures: list[MemoryError] = []

    def take(samples: int, sample_count: int, candidates: int, candidate_count: int) -> bool:
        # An exception cannot pass through the C code.
        try:
            copies = _copy(samples, sample_count, SAMPLE), _copy(candidates, candidate_count, CANDIDATE)
            parts.append(PackedSamples(*copies))
        except MemoryError as error:
            failures.append(error)
        return not failures and is_wanted()

    on_warning = _TakeMessage(lambda message: warn(message.decode(errors="replace")))
    _call(_library().tokin_read_samples, os.fsencode(path), file_format.encode(), _TakeSamples(take), on_warning)
    if failures:
        raise failures[0]
    return parts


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
    count, width = labels.shape
    expected = [
        (packed.samples, SAMPLE, (count,)),
        (mirrored, np.bool_, (count,)),
        (features, np.uint8, (count, FEATURE_BYTES)),
        (labels, np.int16, (count, width)),
        (shares, np.float32, (count, width)),
        (played, np.int16, (count,)),
        (next_moves, np.int16, (count, NEXT_MOVES)),
    ]
    for array, dtype, shape in expected:
        if array.dtype != dtype or array.shape != shape or not array.flags.c_contiguous:
            raise ValueError(f"expected a contiguous array of {shape} {dtype}, not {array.shape} {array.dtype}")
    inputs = [c_void_p(array.ctypes.data) for array in (packed.samples, packed.candidates, mirrored)]
    outputs = [c_void_p(array.ctypes.data) for array in (features, labels, shares, played, next_moves)]
    _call(_library().tokin_encode_samples, *inputs, c_size_t(count), c_size_t(width), *outputs)


def read_network(path: Path) -> dict[str, Layer]:
    layers: dict[str, Layer] = {}

    def take(name: bytes, weights: int, bias: int, outputs: int, taps: int, inputs: int, activation: int) -> None:
        matrix = _copy(weights, outputs * taps * inputs, np.float32).reshape(outputs, taps, inputs)
        layers[name.decode()] = Layer(matrix, _copy(bias, outputs, np.float32), ACTIVATIONS[activation])

    _call(_library().tokin_read_network, os.fsencode(path), _TakeLayer(take))
    return layers
