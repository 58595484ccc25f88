"""Takes a run folder from wherever it stands to the iteration that is asked for."""

import logging
import signal
import time
from collections.abc import Callable
from dataclasses import asdict

from ..binding import find_library
from ..errors import Error, Interrupted
from ..files import Json, file_checksum, own_folder, read_json, write_atomically, write_json
from ..settings import split_flags
from . import stages
from .config import LoopConfig
from .folder import LATEST_FILE, REPORT_FILE, IterationFolder
from .history import Row, add_row
from .report import report_page
from .slurm import require_slurm

Stage = Callable[[LoopConfig, IterationFolder], Json]

log = logging.getLogger(__name__)


def _stages_of(config: LoopConfig, number: int) -> dict[str, Stage]:
    chosen: dict[str, Stage] = {"network": stages.adopt_network}
    if number > 0:
        chosen = {"selfplay": stages.play_games, "network": stages.train_network}
    if config.test:
        chosen["agreement"] = stages.measure_agreement
    if number > 0 and config.loop.match_games > 0:
        chosen["match"] = stages.play_match
    return chosen


def _run_stage(config: LoopConfig, folder: IterationFolder, name: str, stage: Stage) -> Json:
    if folder.result(name).exists():
        return read_json(folder.result(name))
    log.info("== Iteration %d: %s", folder.number, name)
    work, began = folder.work(name), time.monotonic()
    was_begun = work.is_dir() and any(work.iterdir())
    (folder.path if name in ("agreement", "match") else work).mkdir(parents=True, exist_ok=True)
    try:
        result = stage(config, folder) | {"stage_seconds": time.monotonic() - began}
    except Interrupted:
        raise
    except Error as error:
        hint = f"\nTo begin this stage anew, with other settings, delete {work}" if was_begun else ""
        raise Error(f"iteration {folder.number}, {name}: {error}{hint}") from error
    write_json(folder.result(name), result)
    return result


def _run_iteration(config: LoopConfig, folder: IterationFolder) -> None:
    chosen = _stages_of(config, folder.number)
    summary = {name: _run_stage(config, folder, name, stage) for name, stage in chosen.items()}
    summary["settings"] = asdict(config.loop) | asdict(config.recipe)
    write_json(folder.result("summary"), summary)
    # It is four times the size of the network, which can stand in for it.
    folder.previous.checkpoint.unlink(missing_ok=True)


def _check(config: LoopConfig) -> None:
    """What would otherwise fail only after hours of self-play."""
    find_library()
    for path in [*config.data, *config.test, *filter(None, [config.openings])]:
        if not path.exists():
            raise Error(f"cannot open {path}: there is no such file or folder")
    if config.recipe.batch_size % config.loop.gpus != 0:
        raise Error(f"--batch-size {config.recipe.batch_size} cannot be shared evenly by {config.loop.gpus} GPUs")
    for flags in (config.loop.selfplay_flags, config.loop.match_flags):
        split_flags(flags)
    if config.loop.slurm:
        require_slurm()
    adopted = IterationFolder(config.out, 0).result("network")
    if adopted.exists() and config.start and file_checksum(config.start) != read_json(adopted).get("checksum"):
        raise Error(f"the run in {config.out} started from another network; leave --from out, or give another --out")
    if not adopted.exists() and any((config.out / name).exists() for name in (REPORT_FILE, LATEST_FILE)):
        raise Error(f"{config.out} has a {REPORT_FILE} or a {LATEST_FILE}, but no run to resume; give another --out")


def _read_row(rows: list[Row], folder: IterationFolder) -> None:
    try:
        add_row(rows, read_json(folder.result("summary")))
    except (KeyError, TypeError) as error:
        raise Error(f"{folder.result('summary')} is damaged: {error!r}; delete it to have it made again") from error


def run_loop(config: LoopConfig) -> Json:
    _check(config)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    rows: list[Row] = []
    with own_folder(config.out):
        while True:
            folder = IterationFolder(config.out, len(rows))
            if not folder.result("summary").exists():
                if folder.number > config.loop.iterations:
                    break
                _run_iteration(config, folder)
            _read_row(rows, folder)
            if not IterationFolder(config.out, len(rows)).result("summary").exists():
                write_atomically(config.out / LATEST_FILE, folder.model.read_bytes())
                write_atomically(config.out / REPORT_FILE, report_page(config.out.name, rows).encode(errors="replace"))
                log.info("%s", rows[-1].describe())
    history = [row.json() for row in rows]
    return {"model": str(config.out / LATEST_FILE), "report": str(config.out / REPORT_FILE), "iterations": history}
