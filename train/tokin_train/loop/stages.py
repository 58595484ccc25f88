"""The stages that the engine runs. Each returns the JSON that marks it as done."""

import math
from pathlib import Path

from ..errors import Error
from ..files import Json, file_checksum, read_json
from ..settings import split_flags
from .config import LoopConfig
from .folder import IterationFolder
from .plan import seed_of
from .programs import run_for_json, run_into_file
from .slurm import run_on_slurm


def _devices(config: LoopConfig) -> str:
    return ",".join(map(str, range(config.loop.gpus)))


def _flags(ours: dict[str, object], theirs: str) -> list[str]:
    """The user's flags replace ours of the same name. None leaves a flag out."""
    words = split_flags(theirs)
    given = {word.partition("=")[0] for word in words}
    return [f"{flag}={value}" for flag, value in ours.items() if value is not None and flag not in given] + words


def play_games(
    config: LoopConfig, folder: IterationFolder, teacher: Path | None, positions: float, seconds: float
) -> Json:
    """The limits, which may be infinite, add to those of the settings."""
    settings, work = config.loop, folder.work("selfplay")
    seconds = min(seconds, settings.selfplay_seconds or math.inf)
    shards = max(1, settings.slurm)
    files = [work / f"{shard}-of-{shards}.hcpe3.zst" for shard in range(1, shards + 1)]
    commands = {}
    for shard, file in enumerate(files, 1):
        flags: dict[str, object] = {
            "--positions": math.ceil(min(positions, settings.positions)),
            "--seconds": max(1, math.floor(seconds)) if seconds < math.inf else None,
            "--playouts": settings.playouts,
            "--openings": config.openings,
            "--seed": seed_of(config, folder),
            "--backend": config.runtime.backend,
            "--device": None if settings.slurm else _devices(config),
        }
        command = [str(config.tokin), "selfplay", f"--model={teacher or folder.previous.model}", f"--out={file}"]
        command += [f"--shard={shard}/{shards}", *["--gumbel"] * settings.gumbel]
        result = work / f"{shard}-of-{shards}.json"
        commands[result] = command + _flags(flags, settings.selfplay_flags)
        if not file.exists():
            result.unlink(missing_ok=True)
    if settings.slurm:
        run_on_slurm(commands, work, config.slurm_options)
    for result, command in commands.items():
        if not result.exists():
            run_into_file(command, result)
    results = [read_json(result) for result in commands]
    totals = {key: sum(result[key] for result in results) for key in ("games", "positions", "extended_moves")}
    if totals["positions"] == 0:
        for result in commands:
            result.unlink()
        raise Error("it finished no game; raise --seconds or --selfplay-seconds")
    names = [file.name for file, result in zip(files, results, strict=True) if result["positions"]]
    return totals | {"files": names, "by_teacher": teacher is not None}


def measure_agreement(config: LoopConfig, folder: IterationFolder, timeout: float | None) -> Json:
    command = [config.tokin, "agree", *config.test, f"--model={folder.model}", f"--backend={config.runtime.backend}"]
    return run_for_json(command, timeout)


def play_match(config: LoopConfig, folder: IterationFolder, opponent: int, timeout: float | None) -> Json:
    """Against the teacher if there is one, and else against the network of iteration `opponent`."""
    settings = config.loop
    command = [str(config.tokin), "duel", f"--first-option=DNN_Model={folder.model}"]
    command += [f"--second-option=DNN_Model={config.teacher or IterationFolder(folder.run, opponent).model}"]
    flags: dict[str, object] = {
        "--games": settings.match_games,
        "--playouts": settings.match_playouts,
        "--seed": seed_of(config, folder),
        "--backend": config.runtime.backend,
        "--device": _devices(config),
    }
    result = run_for_json(command + _flags(flags, settings.match_flags), timeout)
    if config.teacher:
        return result | {"opponent": None, "teacher": file_checksum(config.teacher)}
    return result | {"opponent": opponent}
