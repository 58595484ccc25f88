"""The stage "network": the run's first network, and each iteration's training."""

import logging
import math
import sys
from dataclasses import replace
from pathlib import Path

import torch

from ..checkpoint import Checkpoint
from ..config import TrainingConfig
from ..files import Json, file_checksum, write_atomically
from ..first_network import is_onnx, load_network, random_network, require_architecture
from ..onnx_export import export_onnx
from ..settings import Budget, to_flags
from ..trainer import Workspace, train
from . import plan
from .config import LoopConfig
from .folder import LATEST_CHECKPOINT_FILE, LATEST_FILE, IterationFolder
from .programs import run_for_json

log = logging.getLogger(__name__)


def _starting_network(config: LoopConfig) -> Path | None:
    """None for a new one."""
    if config.start:
        return config.start
    if (carried := config.out / LATEST_CHECKPOINT_FILE).exists():
        return carried
    return None if config.architecture else config.tokin.parent / "models" / "default.onnx"


def adopt_network(config: LoopConfig, folder: IterationFolder) -> Json:
    start = _starting_network(config)
    torch.manual_seed(config.recipe.seed)
    network = load_network(start) if start else random_network(config.architecture)
    result: Json = {"network": str(network.layout), "start": start and start.name}
    if start is None:
        Checkpoint(network.layout, {}, 0, 0.0, {}, network.state_dict()).save(folder.checkpoint)
    else:
        require_architecture(network.layout, config.architecture, start)
        checksum = file_checksum(start)
        result |= {"checksum": checksum, "seed_offset": int(checksum, 16) % plan.LARGEST_SEED}
        if not is_onnx(start):
            write_atomically(folder.checkpoint, start.read_bytes())
            result["fallen"] = Checkpoint.load(start).conditions.get("fallen", 0)
    export_onnx(network, folder.model, config.runtime.onnx_weights)
    return result


def require_same_architecture(config: LoopConfig) -> None:
    first = IterationFolder(config.out, 0).model
    require_architecture(load_network(first).layout, config.architecture, first)


def _can_continue(config: LoopConfig, start: Path) -> bool:
    """Whether its optimizer can go on. After a fall to 0 it cannot, since the rate must rise gradually."""
    if is_onnx(start):
        return False
    checkpoint = Checkpoint.load(start)
    has_same_heads = checkpoint.has_aux_policy == (config.recipe.aux_policy_weight > 0)
    return has_same_heads and checkpoint.conditions.get("final_rate", 0) > 0


def _as_begun(training: TrainingConfig, begun: Json) -> TrainingConfig:
    """A half-done stage keeps its schedule, though games were lost or --fall was added meanwhile."""
    recipe = replace(training.recipe, rate=begun["rate"], warm_up=begun["warm_up"], final_rate=begun["final_rate"])
    return replace(training, budget=Budget(begun["seconds"], begun["steps"]), recipe=recipe)


def _train_on_several_gpus(training: TrainingConfig, gpus: int) -> Json:
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={gpus}"]
    torchrun += ["--local-addr=127.0.0.1"]
    flags = [f"--out={training.out}", f"--from={training.start}", f"--deadline={training.deadline}"]
    flags += ["--keep-optimizer"] * training.keep_optimizer
    flags += to_flags(training.budget, training.recipe, training.runtime)
    return run_for_json([*torchrun, "-m", "tokin_train", *training.data, *flags])


def train_network(config: LoopConfig, folder: IterationFolder, deadline: float, workspace: Workspace) -> Json:
    settings, previous = config.loop, folder.previous
    start = previous.checkpoint if previous.checkpoint.exists() else previous.model
    continues = _can_continue(config, start)
    files, samples = plan.window_of(config, folder)
    training = TrainingConfig(
        data=files,
        out=folder.work("network"),
        start=start,
        keep_optimizer=continues,
        deadline=deadline,
        budget=Budget(seconds=settings.train_seconds, steps=math.ceil(samples / config.recipe.batch_size)),
        recipe=plan.recipe_of(config, folder, warms_up=not continues),
        runtime=config.runtime,
    )
    fallen = plan.fall_within(config, folder)[1]
    if folder.checkpoint.exists():
        planned, training = training, _as_begun(training, Checkpoint.load(folder.checkpoint).conditions)
        if training.recipe.final_rate != planned.recipe.final_rate:
            fallen = plan.fallen_by(previous)
    first, last = training.recipe.rate, training.recipe.rate * training.recipe.final_rate
    rate = f"{first:.3g}" if first == last else f"{first:.3g} to {last:.3g}"
    log.info(
        "%d steps at a rate of %s, %s", training.budget.steps, rate, "going on" if continues else "after a warm-up"
    )
    if settings.gpus > 1:
        return _train_on_several_gpus(training, settings.gpus) | {"fallen": fallen}
    result = train(training, workspace) or {}
    # Self-play needs the memory that is not in the graphs.
    torch.cuda.empty_cache()
    return result | {"fallen": fallen}


def publish(folder: IterationFolder) -> None:
    """Makes its network the run's latest."""
    write_atomically(folder.run / LATEST_FILE, folder.model.read_bytes())
    if folder.checkpoint.exists():
        checkpoint = Checkpoint.load(folder.checkpoint).compacted()
        checkpoint.conditions["fallen"] = plan.fallen_by(folder)
        checkpoint.save(folder.run / LATEST_CHECKPOINT_FILE)
