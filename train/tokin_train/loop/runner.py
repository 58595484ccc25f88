"""Takes a run folder from wherever it stands to its end, or as far as the time limit allows."""

import logging
import math
import signal
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from subprocess import TimeoutExpired

from ..errors import Error, Interrupted
from ..files import Json, file_checksum, own_folder, read_json, write_atomically, write_json
from ..trainer import Workspace
from . import plan, stages, training
from .clock import Clock
from .config import LoopConfig
from .folder import LATEST_CHECKPOINT_FILE, LATEST_FILE, REPORT_FILE, IterationFolder
from .history import Row, add_row, last_rated
from .report import report_page

log = logging.getLogger(__name__)


class _OutOfTime(Exception):
    """The next stage does not fit into this call."""


class _Loop:
    def __init__(self, config: LoopConfig, clock: Clock) -> None:
        self._config, self._clock = config, clock
        self._workspace = Workspace()
        self._published: IterationFolder | None = None
        self.rows: list[Row] = []

    def _has_match(self, folder: IterationFolder) -> bool:
        config = self._config
        if config.loop.match_games == 0:
            return False
        if folder.number == 0:
            # A trained network may be past its teacher already.
            return config.teacher is not None and read_json(folder.result("network"))["start"] is not None
        return folder.number % config.loop.match_every == 0 or plan.is_last(config, folder)

    def _measurements(self, folder: IterationFolder) -> dict[str, Callable[[IterationFolder], Json]]:
        chosen: dict[str, Callable[[IterationFolder], Json]] = {}
        if self._config.test:
            chosen["agreement"] = self._measure_agreement
        if self._has_match(folder):
            chosen["match"] = self._play_match
        return chosen

    def _play_games(self, limits: tuple[float, float], folder: IterationFolder) -> Json:
        teacher = self._config.teacher
        if teacher and file_checksum(teacher) in (row.beaten_teacher for row in self.rows):
            teacher = None
        if teacher:
            log.info("The teacher plays")
        (positions, seconds), began = limits, time.monotonic()
        try:
            return stages.play_games(self._config, folder, teacher, positions, seconds)
        except Error as error:
            # Self-play fails if its time ends before any game does. That is no fault of a shortened last iteration.
            if positions < math.inf and time.monotonic() - began >= math.floor(seconds):
                raise _OutOfTime from error
            raise

    def _train_network(self, folder: IterationFolder) -> Json:
        result = training.train_network(self._config, folder, self._clock.deadline, self._workspace)
        # At a level rate any step is a good place to end. A fall must go on from where it is, in the next call.
        if not result["finished"] and result["fallen"] > 0:
            raise _OutOfTime
        return result

    def _measure_agreement(self, folder: IterationFolder) -> Json:
        return stages.measure_agreement(self._config, folder, self._clock.timeout())

    def _play_match(self, folder: IterationFolder) -> Json:
        opponent = last_rated(self.rows).number if self.rows else 0
        return stages.play_match(self._config, folder, opponent, self._clock.timeout())

    def _run_stage(self, folder: IterationFolder, name: str, stage: Callable[[IterationFolder], Json]) -> Json:
        if folder.result(name).exists():
            return read_json(folder.result(name))
        # Even the shortest call leaves a latest network.
        if self._clock.left() <= 0 and (folder.number, name) != (0, "network"):
            raise _OutOfTime
        log.info("== Iteration %d: %s", folder.number, name)
        work, began = folder.work(name), time.monotonic()
        was_begun = work.is_dir() and any(work.iterdir())
        (folder.path if name in ("agreement", "match") else work).mkdir(parents=True, exist_ok=True)
        try:
            result: Json = stage(folder) | {"stage_seconds": time.monotonic() - began}
        except TimeoutExpired as error:
            log.warning("the time ran out in the %s, which the next call begins anew", name)
            raise _OutOfTime from error
        except Interrupted:
            raise
        except Error as error:
            hint = f"\nTo begin this stage anew, with other settings, delete {work}" if was_begun else ""
            raise Error(f"iteration {folder.number}, {name}: {error}{hint}") from error
        write_json(folder.result(name), result)
        self._clock.note(name, result["stage_seconds"], result.get("positions", 0))
        return result

    def _run_iteration(self, folder: IterationFolder) -> None:
        config, summary = self._config, {}
        if folder.number == 0:
            summary["network"] = self._run_stage(folder, "network", partial(training.adopt_network, config))
        else:
            if not folder.games() and not folder.result("network").exists():
                folder.result("selfplay").unlink(missing_ok=True)
            if (limits := self._clock.selfplay_limits(self._measurements(folder))) is None:
                raise _OutOfTime
            summary["selfplay"] = self._run_stage(folder, "selfplay", partial(self._play_games, limits))
            summary["network"] = self._run_stage(folder, "network", self._train_network)
        self._publish(folder)
        summary |= {name: self._run_stage(folder, name, stage) for name, stage in self._measurements(folder).items()}
        teacher = config.teacher and config.teacher.name
        summary["settings"] = asdict(config.loop) | asdict(config.recipe) | {"teacher": teacher}
        write_json(folder.result("summary"), summary)
        # It is several times the size of the network, which can stand in for it.
        folder.previous.checkpoint.unlink(missing_ok=True)

    def _publish(self, folder: IterationFolder) -> None:
        if folder != self._published and not folder.next.result("network").exists():
            training.publish(folder)
            self._published = folder

    def _read_row(self, folder: IterationFolder) -> None:
        path = folder.result("summary")
        try:
            add_row(self.rows, read_json(path))
        except (KeyError, IndexError, TypeError) as error:
            raise Error(f"{path} is damaged: {error!r}; delete it to have it made again") from error

    def run(self) -> None:
        config, folder = self._config, IterationFolder(self._config.out, 0)
        while folder.result("summary").exists() or not plan.is_past_the_end(config, folder):
            if not folder.result("summary").exists():
                self._run_iteration(folder)
            self._read_row(folder)
            self._publish(folder)
            if not folder.next.result("summary").exists():
                page = report_page(config.out.name, self.rows)
                write_atomically(config.out / REPORT_FILE, page.encode(errors="replace"))
                log.info("%s", self.rows[-1].describe())
            folder = folder.next


def run_loop(config: LoopConfig, clock: Clock) -> Json:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    loop, is_finished = _Loop(config, clock), True
    with own_folder(config.out):
        if config.architecture and IterationFolder(config.out, 0).result("network").exists():
            training.require_same_architecture(config)
        try:
            loop.run()
        except _OutOfTime:
            log.info("The time is up; the same command goes on with the run")
            is_finished = False
    if is_finished and len(loop.rows) > 1 and not config.loop.fall:
        log.info("The rate is still level, so the run can go on; for its strongest network, end it with --fall")
    checkpoint = config.out / LATEST_CHECKPOINT_FILE
    return {
        "model": str(config.out / LATEST_FILE),
        "checkpoint": str(checkpoint) if checkpoint.exists() else None,
        "report": str(config.out / REPORT_FILE),
        "finished": is_finished,
        "iterations": [row.json() for row in loop.rows],
    }
