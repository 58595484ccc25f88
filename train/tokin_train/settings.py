"""Each setting once, with its default, range and help. The flags come from these."""

import argparse
import dataclasses
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from .errors import Error

Value = TypeVar("Value")
Settings = TypeVar("Settings")

MOST_BLOCKS = 100


def setting(default: Value, text: str, limits: tuple[float, float] | None = None, choices: str = "") -> Value:
    return dataclasses.field(default=default, metadata={"help": text, "limits": limits, "choices": choices.split()})


@dataclass(frozen=True)
class Architecture:
    """The network to start from nothing; --from brings its own"""

    layout: str = setting("resnet", "The kind of block.", choices="resnet attention")
    blocks: int = setting(10, "Blocks; 11 for attention.", (1, MOST_BLOCKS))
    channels: int = setting(192, "Channels of the trunk.", (8, 1024))
    activation: str = setting("relu", "A ResNet's activation; attention has swish.", choices="relu swish")
    se: bool = setting(False, "Squeeze-and-excitation in each block of a ResNet.")
    entering_king: bool = setting(False, "Add the 62 entering-king planes to the input; on for attention.")
    heads: int = setting(0, "Attention heads, of 32 channels each; 0 for four to each 128 channels.", (0, 32))
    feed_forward: int = setting(
        0, "The width of attention's feed-forward layers; 0 for 4/3 of the channels.", (0, 4096)
    )


@dataclass(frozen=True)
class Budget:
    """How long to train; the first limit ends the run, and without any it lasts one epoch"""

    seconds: float = setting(0.0, "Seconds of training, without loading and start-up.", (0, 1e9))
    steps: int = setting(0, "Batches.", (0, 10**9))
    epochs: float = setting(0.0, "Passes over the data.", (0, 1e6))


@dataclass(frozen=True)
class Recipe:
    """How to learn"""

    batch_size: int = setting(2048, "Samples in a step, over all GPUs.", (2, 32768))
    rate: float = setting(0.002, "The highest learning rate.", (0, 1))
    final_rate: float = setting(0.0, "The rate at the end of the budget, as a share of the highest.", (0, 1))
    warm_up: float = setting(0.02, "The share of the budget in which the rate rises from 0.", (0, 1))
    weight_decay: float = setting(1.2, "Each step shrinks the weights by this times the rate.", (0, 100))
    result_share: float = setting(0.3, "The game result's share of the value target; the rest is the score.", (0, 1))
    td_share: float = setting(0.0, "The share of the score that gives way to its TD(lambda) return.", (0, 1))
    value_weight: float = setting(1.0, "The weight of the value's loss against the policy's.", (0, 100))
    aux_policy_weight: float = setting(
        0.0, "The weight of the auxiliary policy heads, which predict both sides' next moves.", (0, 100)
    )
    average: float = setting(0.02, "The mean age of the exported weights, as a share of the steps.", (0, 0.5))
    mirror: bool = setting(True, "Swap left and right in half of the samples.")
    hold_out: float = setting(0.003, "The share of the games to measure on and not train on.", (0, 0.5))
    window: int = setting(0, "Use only so many positions from the end of the data; 0 for all.", (0, 10**12))
    seed: int = setting(1, "Decides the first weights and the order of the samples.", (0, 2**31 - 1))


@dataclass(frozen=True)
class Runtime:
    """How to run; these may change when a run resumes"""

    backend: str = setting("auto", "Where to compute; auto takes the GPU if there is one.", choices="auto cuda cpu")
    precision: str = setting("auto", "auto is bf16 on GPUs that have it, otherwise fp32.", choices="auto bf16 fp32")
    fused: bool = setting(True, "On a GPU, use the Triton kernels for batch norm and attention blocks.")
    graphs: bool = setting(True, "On a GPU, replay each step from CUDA graphs.")
    deterministic: bool = setting(False, "On a GPU, use only convolutions that repeat to the bit.")
    report_seconds: float = setting(10.0, "Seconds between measurements.", (0, 1e9))
    checkpoint_seconds: float = setting(60.0, "Seconds between checkpoints.", (0, 1e9))
    onnx_weights: str = setting("fp32", "The type of the exported weights; fp16 halves the file.", choices="fp32 fp16")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def _number_within(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if low <= (number := kind(text)) <= high:
                return number
        except ValueError:
            pass
        noun = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"'{text}' is not {noun} from {low:g} to {high:g}")

    return parse


def add_flags(parser: argparse.ArgumentParser, defaults: Any, only: str = "") -> None:
    """A flag that is not given leaves no attribute."""
    group = parser if only else parser.add_argument_group(defaults.__doc__)
    for field in dataclasses.fields(defaults):
        if only and field.name != only:
            continue
        default = getattr(defaults, field.name)
        options: dict[str, Any] = {"metavar": "TEXT"}
        if isinstance(default, bool):
            options = {"action": argparse.BooleanOptionalAction}
        elif field.metadata["choices"]:
            options = {"choices": field.metadata["choices"], "type": str.lower}
        elif field.metadata["limits"]:
            options = {"type": _number_within(type(default), *field.metadata["limits"]), "metavar": "N"}
        shown = ("on" if default else "off") if isinstance(default, bool) else default
        text = field.metadata["help"] + (f" [{shown}]" if shown != "" else "")
        group.add_argument(flag_of(field.name), help=text, default=argparse.SUPPRESS, **options)


def given_values(arguments: argparse.Namespace, settings: Any) -> dict[str, Any]:
    return {name: value for name, value in vars(arguments).items() if name in vars(settings)}


def from_flags(arguments: argparse.Namespace, defaults: Settings) -> Settings:
    return type(defaults)(**vars(defaults) | given_values(arguments, defaults))


def to_flags(*groups: Any) -> list[str]:
    return [
        flag_of(name if value else f"no_{name}") if isinstance(value, bool) else f"{flag_of(name)}={value}"
        for settings in groups
        for name, value in vars(settings).items()
    ]


def split_flags(text: str) -> list[str]:
    """With quotes and # comments as in a shell. Backslashes stay, since they belong to Windows paths."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.escape = True, ""
    try:
        return list(words)
    except ValueError as error:
        raise Error(f"a quote is not closed: {words.token[:60]!r}") from error
