"""The stages of an iteration. Each returns the JSON that marks it as done."""

import math
import sys
from dataclasses import replace
from pathlib import Path

from ..config import TrainingConfig
from ..errors import Error
from ..files import Json, file_checksum, read_json, write_atomically
from ..settings import Budget, split_flags, to_flags
from .config import LoopConfig
from .folder import IterationFolder
from .programs import run_for_json, run_into_file
from .slurm import run_on_slurm

LARGEST_SEED = 2_000_000_000


def _seed(config: LoopConfig, folder: IterationFolder) -> int:
    return (config.recipe.seed * 10_000 + folder.number) % LARGEST_SEED


def _devices(config: LoopConfig) -> str:
    return ",".join(map(str, range(config.loop.gpus)))


def _flags(ours: dict[str, object], theirs: str) -> list[str]:
    """The user's flags replace ours of the same name. None leaves a flag out."""
    words = split_flags(theirs)
    given = {word.partition("=")[0] for word in words}
    return [f"{flag}={value}" for flag, value in ours.items() if value is not None and flag not in given] + words


def starting_network(config: LoopConfig) -> Path:
    return config.start or config.tokin.parent / "models" / "default.onnx"


def adopt_network(config: LoopConfig, folder: IterationFolder) -> Json:
    from ..first_network import is_onnx, load_network
    from ..onnx_export import export_onnx

    start = starting_network(config)
    network = load_network(start)
    export_onnx(network, folder.model, config.runtime.onnx_weights)
    if not is_onnx(start):
        write_atomically(folder.checkpoint, start.read_bytes())
    return {"network": str(network.layout), "start": start.name, "checksum": file_checksum(start)}


def play_games(config: LoopConfig, folder: IterationFolder) -> Json:
    settings, work = config.loop, folder.work("selfplay")
    shards = max(1, settings.slurm)
    files = [work / f"{shard}-of-{shards}.hcpe3.zst" for shard in range(1, shards + 1)]
    commands = {}
    for shard, file in enumerate(files, 1):
        flags: dict[str, object] = {
            "--positions": settings.positions,
            "--seconds": settings.selfplay_seconds or None,
            "--playouts": settings.playouts,
            "--openings": config.openings,
            "--seed": _seed(config, folder),
            "--backend": config.runtime.backend,
            "--device": None if settings.slurm else _devices(config),
        }
        command = [str(config.tokin), "selfplay", f"--model={folder.previous.model}", f"--out={file}"]
        command += [f"--shard={shard}/{shards}", *["--gumbel"] * settings.gumbel]
        commands[work / f"{shard}-of-{shards}.json"] = command + _flags(flags, settings.selfplay_flags)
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
        raise Error("it finished no game; raise --selfplay-seconds")
    return totals | {"files": [file.name for file, result in zip(files, results, strict=True) if result["positions"]]}


def _window(config: LoopConfig, folder: IterationFolder) -> list[Path]:
    """The files that hold the latest positions, oldest first."""
    files: list[Path] = []
    lacking = config.recipe.window or math.inf
    while lacking > 0 and folder.number > 0:
        played = read_json(folder.result("selfplay"))
        files[:0] = [folder.work("selfplay") / name for name in played["files"]]
        lacking -= played["positions"]
        folder = folder.previous
    return config.data + files if lacking > 0 else files


def train_network(config: LoopConfig, folder: IterationFolder) -> Json:
    settings, previous = config.loop, folder.previous
    samples = settings.reuse * read_json(folder.result("selfplay"))["positions"]
    start = previous.checkpoint if previous.checkpoint.exists() else previous.model
    training = TrainingConfig(
        data=_window(config, folder),
        out=folder.work("network"),
        start=start,
        budget=Budget(seconds=settings.train_seconds, steps=math.ceil(samples / config.recipe.batch_size)),
        recipe=replace(config.recipe, seed=_seed(config, folder)),
        runtime=config.runtime,
    )
    if settings.gpus > 1:
        torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={settings.gpus}"]
        torchrun += ["--local-addr=127.0.0.1"]
        flags = [f"--out={training.out}", f"--from={start}"]
        flags += to_flags(training.budget, training.recipe, training.runtime)
        return run_for_json([*torchrun, "-m", "tokin_train", *training.data, *flags])

    # In this process, PyTorch starts and chooses its kernels once for the whole run.
    import torch

    from ..trainer import train

    result = train(training) or {}
    torch.cuda.empty_cache()
    return result


def measure_agreement(config: LoopConfig, folder: IterationFolder) -> Json:
    return run_for_json(
        [config.tokin, "agree", *config.test, f"--model={folder.model}", f"--backend={config.runtime.backend}"]
    )


def play_match(config: LoopConfig, folder: IterationFolder) -> Json:
    settings = config.loop
    command = [str(config.tokin), "duel", f"--first-option=DNN_Model={folder.model}"]
    command += [f"--second-option=DNN_Model={folder.previous.model}"]
    flags: dict[str, object] = {
        "--games": settings.match_games,
        "--playouts": settings.match_playouts,
        "--seed": _seed(config, folder),
        "--backend": config.runtime.backend,
        "--device": _devices(config),
    }
    return run_for_json(command + _flags(flags, settings.match_flags))
