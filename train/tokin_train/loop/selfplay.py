"""The stage "selfplay", which may begin while the iteration before it still trains."""

import logging
import math
import time
from pathlib import Path

from ..errors import Error
from ..files import Json, file_checksum, read_json, write_json
from .clock import OutOfTime
from .config import LoopConfig
from .folder import IterationFolder
from .history import Row
from .plan import seed_of
from .programs import Program, merged_flags
from .slurm import run_on_slurm

log = logging.getLogger(__name__)


def _player(config: LoopConfig, folder: IterationFolder, rows: list[Row]) -> Path:
    """The same whether or not the games did begin early, since a job must go on with its own network."""
    latest = folder.previous.previous if config.loop.overlap and folder.number > 1 else folder.previous
    beaten = [row.beaten_teacher for row in rows[: latest.number + 1]]
    return config.teacher if config.teacher and file_checksum(config.teacher) not in beaten else latest.model


class SelfPlay:
    def __init__(
        self, config: LoopConfig, folder: IterationFolder, rows: list[Row], limits: tuple[float, float]
    ) -> None:
        """The limits on positions and seconds, which may be infinite, add to those of the settings."""
        self._config, self._folder, self._work = config, folder, folder.work("selfplay")
        self._player = _player(config, folder, rows)
        self._positions, self._seconds = limits
        self.began = time.monotonic()
        self._shards = range(1, max(1, config.loop.slurm) + 1)
        self._programs: dict[Path, Program] = {}

    def _games(self, shard: int) -> Path:
        return self._work / f"{shard}-of-{len(self._shards)}.hcpe3.zst"

    def _result(self, shard: int) -> Path:
        return self._work / f"{shard}-of-{len(self._shards)}.json"

    def _commands(self) -> dict[Path, list[str]]:
        """One for each shard, by the file that takes its result."""
        config, settings = self._config, self._config.loop
        seconds = min(self._seconds, settings.selfplay_seconds or math.inf)
        flags: dict[str, object] = {
            "--positions": math.ceil(min(self._positions, settings.positions)),
            "--seconds": max(1, math.floor(seconds)) if seconds < math.inf else None,
            "--playouts": settings.playouts,
            "--openings": config.openings,
            "--seed": seed_of(config, self._folder),
            "--backend": config.runtime.backend,
            "--device": None if settings.slurm else config.devices,
        }
        commands = {}
        for shard in self._shards:
            command = [str(config.tokin), "selfplay", f"--model={self._player}", f"--out={self._games(shard)}"]
            command += [f"--shard={shard}/{len(self._shards)}", *["--gumbel"] * settings.gumbel]
            commands[self._result(shard)] = command + merged_flags(flags, settings.selfplay_flags)
        return commands

    def begin(self) -> None:
        """On this machine it returns at once. Under Slurm it waits for the jobs."""
        if self._programs:
            return
        if self._player == self._config.teacher:
            log.info("The teacher plays")
        self._work.mkdir(parents=True, exist_ok=True)
        commands = self._commands()
        for shard in self._shards:
            if not self._games(shard).exists():
                self._result(shard).unlink(missing_ok=True)
        if self._config.loop.slurm:
            run_on_slurm(commands, self._work, self._config.slurm_options)
        self._programs = {result: Program(command) for result, command in commands.items() if not result.exists()}

    def finish(self) -> Json:
        try:
            self.begin()
            for result, program in self._programs.items():
                write_json(result, program.result())
            return self._totals()
        except Error as error:
            # Self-play fails if its time ends before any game does. That is no fault of a shortened last iteration.
            if self._positions < math.inf and time.monotonic() - self.began >= math.floor(self._seconds):
                raise OutOfTime from error
            raise

    def _totals(self) -> Json:
        results = {shard: read_json(self._result(shard)) for shard in self._shards}
        totals = {key: sum(each[key] for each in results.values()) for key in ("games", "positions", "extended_moves")}
        if totals["positions"] == 0:
            for shard in self._shards:
                self._result(shard).unlink()
            raise Error("it finished no game; raise --seconds or --selfplay-seconds")
        games = [self._games(shard).name for shard, result in results.items() if result["positions"]]
        return totals | {"files": games, "by_teacher": self._player == self._config.teacher}

    def close(self) -> None:
        """Interrupts it, if it still runs. The games that have ended are kept."""
        for program in self._programs.values():
            program.close()
