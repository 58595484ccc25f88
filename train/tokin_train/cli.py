"""The command line. PyTorch is imported only once the flags are in order, since that takes seconds."""

import argparse
import json
import logging
import math
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from .binding import find_library
from .config import TrainingConfig
from .errors import Error
from .loop.checks import check_loop
from .loop.clock import Clock
from .loop.config import ENDLESS, LOOP_RECIPE, LoopConfig, LoopSettings
from .loop.programs import find_tokin
from .settings import (
    MOST_BLOCKS,
    Architecture,
    Budget,
    Recipe,
    Runtime,
    add_flags,
    from_flags,
    given_values,
    split_flags,
)

FORMATS = ("auto", "csa", "kif", "usi", "hcpe", "hcpe3", "psv")


def _expand_settings_files(arguments: list[str]) -> list[str]:
    """@FILE stands for the flags in that file."""
    expanded = []
    for argument in arguments:
        if not argument.startswith("@") or Path(argument).exists():
            expanded.append(argument)
            continue
        try:
            expanded += split_flags(Path(argument[1:]).read_text("utf-8-sig"))
        except (Error, UnicodeError) as error:
            raise Error(f"cannot read the settings in {argument[1:]}: {error}") from error
    return expanded


def _parser(command: str, description: str) -> argparse.ArgumentParser:
    epilog = "@FILE stands for the flags in that file."
    return argparse.ArgumentParser(f"tokin-train{command}", description=description, epilog=epilog, allow_abbrev=False)


def _add_run_flags(parser: argparse.ArgumentParser, test_help: str, start_help: str) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="FOLDER", help="Where the run is kept.")
    parser.add_argument("--from", dest="start", type=Path, metavar="FILE", help=start_help)
    parser.add_argument("--test", type=Path, action="append", default=[], metavar="PATH", help=test_help)
    parser.add_argument("--json", action="store_true", help="Print the result as one JSON object.")


def _print_result(arguments: argparse.Namespace, result: dict[str, Any], text: str) -> None:
    print(json.dumps(result) if arguments.json else text)


def _train(words: list[str]) -> None:
    parser = _parser(
        "",
        "Trains a network and exports it as ONNX. The same command resumes an interrupted run. "
        "'tokin-train export' writes a checkpoint as ONNX, 'tokin-train grow' adds blocks to one, "
        "and 'tokin-train loop' learns from self-play.",
    )
    parser.add_argument("data", type=Path, nargs="+", help="Files and folders of hcpe, hcpe3, psv or game records.")
    _add_run_flags(
        parser,
        test_help="Measure on this file or folder in place of held-out games; may be repeated.",
        start_help="A checkpoint or an .onnx network to start from.",
    )
    parser.add_argument("--format", choices=FORMATS, default="auto", type=str.lower, help="That of every data file.")
    parser.add_argument(
        "--keep-optimizer", action="store_true", help="Go on with the optimiser and latest weights of --from."
    )
    # How the loop hands its time limit to the processes of torchrun.
    parser.add_argument("--deadline", type=float, default=math.inf, help=argparse.SUPPRESS)
    for defaults in (Budget(), Architecture(), Recipe(), Runtime()):
        add_flags(parser, defaults)
    given = parser.parse_intermixed_args(words)
    config = TrainingConfig(
        data=given.data,
        out=given.out,
        file_format=given.format,
        test=given.test,
        start=given.start,
        keep_optimizer=given.keep_optimizer,
        deadline=given.deadline,
        architecture=given_values(given, Architecture()),
        budget=from_flags(given, Budget()),
        recipe=from_flags(given, Recipe()),
        runtime=from_flags(given, Runtime()),
    )
    # Else its absence would be told as a fault of the first data file.
    find_library()
    from .trainer import train

    if result := train(config):
        _print_result(given, result, "{samples:,} samples in {seconds:.0f} s\nNetwork: {model}".format(**result))


def _check_output(out: Path, suffix: str, source: Path) -> None:
    if out.suffix.lower() != suffix:
        raise Error(f"--out is {out}, but must end in {suffix}")
    if out.exists() and out.samefile(source):
        raise Error(f"the output {out} is also the input")


def _export(words: list[str]) -> None:
    parser = _parser(" export", "Writes a checkpoint's averaged weights, or another ONNX network, as ONNX.")
    parser.add_argument("network", type=Path, help="A checkpoint or an .onnx file.")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="The .onnx file to write.")
    add_flags(parser, Runtime(), only="onnx_weights")
    given = parser.parse_args(words)
    _check_output(given.out, ".onnx", given.network)
    from .first_network import load_network
    from .onnx_export import export_onnx

    export_onnx(load_network(given.network), given.out, from_flags(given, Runtime()).onnx_weights)


def _grow(words: list[str]) -> None:
    parser = _parser(" grow", "Adds blocks to an attention network. It computes the same until it is trained further.")
    parser.add_argument("checkpoint", type=Path, help="A checkpoint.pt or latest.pt.")
    parser.add_argument("--blocks", type=int, required=True, metavar="N", help="How many it is to have in all.")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="The new .pt file to write.")
    given = parser.parse_args(words)
    _check_output(given.out, ".pt", given.checkpoint)
    # Unlike an export, a checkpoint cannot be made again.
    if given.out.exists():
        raise Error(f"{given.out} exists; give another --out")
    from .checkpoint import Checkpoint
    from .growth import grown

    checkpoint = Checkpoint.load(given.checkpoint)
    layout = checkpoint.layout
    if not layout.has_attention:
        raise Error(f"{given.checkpoint} is a {layout} network, and only attention networks can grow")
    if not layout.blocks < given.blocks <= MOST_BLOCKS:
        raise Error(
            f"--blocks is {given.blocks}, but must be more than the {layout.blocks} of {given.checkpoint}, "
            f"and at most {MOST_BLOCKS}"
        )
    grown(checkpoint, given.blocks).save(given.out)


def _slurm_option(text: str) -> tuple[str, str]:
    if not (parts := re.fullmatch(r"-*([a-z][a-z_-]*)=(.+)", text)):
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    name = parts[1].replace("-", "_")
    if name in ("job_name", "array", "output", "error"):
        raise argparse.ArgumentTypeError(f"the loop sets {parts[1]} itself")
    return name, parts[2]


def _loop(words: list[str]) -> None:
    parser = _parser(
        " loop",
        "Repeats self-play, training on the latest positions, agreement, and a match, as one long training run. "
        "The same command goes on from wherever the run stopped, and --fall ends it.",
    )
    _add_run_flags(
        parser,
        test_help="Records to measure agreement on, in place of held-out self-play; may be repeated.",
        start_help="A checkpoint or an .onnx network to start from; by default Tokin's own, or a new one if a "
        "flag below describes it.",
    )
    add = parser.add_argument
    add("--data", type=Path, action="append", default=[], metavar="PATH", help="Fills the window until self-play does.")
    add("--openings", type=Path, metavar="FILE", help="An opening list or a book for self-play.")
    add("--teacher", type=Path, metavar="FILE", help="An .onnx network that plays self-play until it loses a match.")
    add("--tokin", type=Path, metavar="PROGRAM", help="By default build/tokin, or tokin on PATH.")
    add(
        "--slurm-option",
        type=_slurm_option,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="A long option of sbatch, such as partition=gpu; may be repeated.",
    )
    for defaults in (LoopSettings(), Architecture(), LOOP_RECIPE, Runtime()):
        add_flags(parser, defaults)
    given = parser.parse_args(words)
    settings = from_flags(given, LoopSettings())
    if "iterations" not in given and (settings.seconds or settings.fall):
        settings = replace(settings, iterations=ENDLESS)
    # The paths must hold for engines and Slurm jobs, which start in other folders.
    config = LoopConfig(
        out=given.out.resolve(),
        tokin=find_tokin(given.tokin),
        start=given.start,
        architecture=given_values(given, Architecture()),
        teacher=given.teacher and given.teacher.resolve(),
        data=[path.resolve() for path in given.data],
        test=[path.resolve() for path in given.test],
        openings=given.openings and given.openings.resolve(),
        slurm_options=dict(given.slurm_option),
        loop=settings,
        recipe=from_flags(given, LOOP_RECIPE),
        runtime=from_flags(given, Runtime()),
    )
    clock = Clock(settings.seconds)
    check_loop(config)
    from .loop.runner import run_loop

    result = run_loop(config, clock)
    _print_result(given, result, "Network: {model}\nReport: {report}".format(**result))


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return ("warning: " if record.levelno >= logging.WARNING else "") + record.getMessage()


def _start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    log = logging.getLogger(__package__)
    log.handlers, log.propagate = [handler], False
    # Under torchrun every process would say the same.
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)


def main(arguments: list[str] | None = None) -> None:
    _start_logging()
    commands = {"export": _export, "grow": _grow, "loop": _loop}
    try:
        words = _expand_settings_files(sys.argv[1:] if arguments is None else arguments)
        if words and words[0] in commands:
            commands[words[0]](words[1:])
        else:
            _train(words)
    except (Error, OSError) as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: there is too little memory for the data")
    except KeyboardInterrupt:
        sys.exit("error: interrupted; the same command resumes the run")
