"""Takes a run folder from wherever it stands to its end, or as far as the time limit allows."""

import logging
import signal
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from functools import partial
from subprocess import TimeoutExpired

from ..errors import Error, Interrupted
from ..files import Json, own_folder, read_json, write_atomically, write_json
from ..trainer import Workspace
from . import plan, stages, training
from .clock import Clock, OutOfTime
from .config import LoopConfig
from .folder import LATEST_CHECKPOINT_FILE, LATEST_FILE, REPORT_FILE, IterationFolder
from .history import Row, add_row, last_rated
from .report import report_page
from .selfplay import SelfPlay

log = logging.getLogger(__name__)


class _Loop:
    def __init__(self, config: LoopConfig, clock: Clock) -> None:
        self._config, self._clock = config, clock
        self._workspace = Workspace()
        self._published: IterationFolder | None = None
        # The games that are being played, which may be the next iteration's.
        self._selfplay: SelfPlay | None = None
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

    def _play_games(self, folder: IterationFolder) -> Json:
        if not folder.games() and not folder.result("network").exists():
            folder.result("selfplay").unlink(missing_ok=True)
        if self._selfplay is None:
            if (limits := self._clock.selfplay_limits(self._measurements(folder))) is None:
                raise OutOfTime
            self._selfplay = SelfPlay(self._config, folder, self.rows, limits)
        result = self._run_stage(folder, "selfplay", partial(self._finish_games, self._selfplay))
        self._selfplay = None
        return result

    def _finish_games(self, selfplay: SelfPlay, _: IterationFolder) -> Json:
        result = selfplay.finish()
        self._clock.note_games(result["positions"], time.monotonic() - selfplay.began)
        return result

    def _begin_next_games(self, folder: IterationFolder) -> None:
        if not self._config.loop.overlap or plan.is_last(self._config, folder) or folder.next.games():
            return
        if limits := self._clock.limits_beside_training(self._measurements(folder)):
            self._selfplay = SelfPlay(self._config, folder.next, self.rows, limits)
            self._selfplay.begin()

    def _train_network(self, folder: IterationFolder) -> Json:
        return training.train_network(self._config, folder, self._clock.deadline, self._workspace)

    def _measure_agreement(self, folder: IterationFolder) -> Json:
        return stages.measure_agreement(self._config, folder, self._clock.timeout())

    def _play_match(self, folder: IterationFolder) -> Json:
        opponent = last_rated(self.rows).number if self.rows else 0
        return stages.play_match(self._config, folder, opponent, self._clock.timeout())

    def _run_stage(self, folder: IterationFolder, name: str, stage: Callable[[IterationFolder], Json]) -> Json:
        if folder.result(name).exists():
            return read_json(folder.result(name))
        # Even the shortest call leaves a latest network.
        is_first = (folder.number, name) == (0, "network")
        if self._clock.left() <= 0 and not is_first:
            raise OutOfTime
        log.info("== Iteration %d: %s", folder.number, name)
        work, began = folder.work(name), time.monotonic()
        was_begun = work.is_dir() and any(work.iterdir())
        (folder.path if name in ("agreement", "match") else work).mkdir(parents=True, exist_ok=True)
        try:
            result: Json = stage(folder) | {"stage_seconds": time.monotonic() - began}
        except TimeoutExpired as error:
            log.warning("the time ran out in the %s, which the next call begins anew", name)
            raise OutOfTime from error
        except Interrupted:
            raise
        except Error as error:
            hint = f"\nTo begin this stage anew, with other settings, delete {work}" if was_begun else ""
            raise Error(f"iteration {folder.number}, {name}: {error}{hint}") from error
        write_json(folder.result(name), result)
        if not is_first:
            self._clock.note(name, result["stage_seconds"])
        return result

    def _run_iteration(self, folder: IterationFolder) -> None:
        config, summary = self._config, {}
        if folder.number == 0:
            summary["network"] = self._run_stage(folder, "network", partial(training.adopt_network, config))
        else:
            summary["selfplay"] = self._play_games(folder)
            self._begin_next_games(folder)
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

    def close(self) -> None:
        if self._selfplay:
            self._selfplay.close()


def run_loop(config: LoopConfig, clock: Clock) -> Json:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    loop, is_finished = _Loop(config, clock), True
    with own_folder(config.out), closing(loop):
        if config.architecture and IterationFolder(config.out, 0).result("network").exists():
            training.require_same_architecture(config)
        try:
            loop.run()
        except OutOfTime:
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
