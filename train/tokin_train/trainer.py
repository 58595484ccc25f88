"""A training run from its data to its exported network."""

import logging
import time
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, field

import torch

from .batches import BatchLoader
from .checkpoint import Checkpoint
from .config import CHECKPOINT_FILE, MODEL_FILE, RESULT_FILE, TrainingConfig
from .curves import Curves
from .dataset import Dataset, load_dataset
from .errors import Error, Interrupted
from .files import Json, file_checksum, own_folder, write_json
from .first_network import is_onnx, load_network, random_network, require_architecture
from .interruption import deferred_interruption
from .learner import Learner, mixed_precision
from .metrics import measure
from .network import Network
from .onnx_export import export_onnx
from .onnx_import import fit_norms
from .process_group import ProcessGroup, join_process_group
from .sample_order import SampleOrder
from .schedule import Schedule
from .settings import Recipe, flag_of
from .window import Window

MOST_MEASURED_POSITIONS = 20_000
# The fused kernels index with 32 bits.
MOST_ACTIVATIONS = 2**31 - 2**20
# Room in a kept batch for later data with more candidate moves, which would otherwise need new CUDA graphs.
SPARE_CANDIDATES = 32

log = logging.getLogger(__name__)


@dataclass
class Workspace:
    """What a run leaves to the next one in this process, which may differ only in data, start, budget, rate and seed.

    That run then reads only its new files, and neither compiles kernels nor captures CUDA graphs.
    """

    window: Window = field(default_factory=Window)
    loader: BatchLoader | None = None
    learner: Learner | None = None


def _continued_checkpoint(config: TrainingConfig) -> Checkpoint | None:
    if not config.keep_optimizer:
        return None
    checkpoint = Checkpoint.load(config.start) if config.start and not is_onnx(config.start) else None
    if not checkpoint or not checkpoint.optimizer:
        raise Error("--keep-optimizer needs --from with the checkpoint of a trained network")
    if checkpoint.has_aux_policy != (config.recipe.aux_policy_weight > 0):
        raise Error(f"with --keep-optimizer, --aux-policy-weight cannot add or remove the heads of {config.start}")
    return checkpoint


def _first_network(config: TrainingConfig, resumed: Checkpoint | None) -> Network:
    torch.manual_seed(config.recipe.seed)
    if resumed:
        network, source = resumed.averaged_network(), config.out / CHECKPOINT_FILE
    elif config.start:
        network, source = load_network(config.start), config.start
    else:
        return random_network(config.architecture)
    require_architecture(network.layout, config.architecture, source)
    return network


def _split_data(config: TrainingConfig, data: Dataset, holds_out_families: bool) -> tuple[Dataset, Dataset]:
    """The positions to train on, and those to measure on."""
    data = data.latest(config.recipe.window or len(data))
    split = data.split if holds_out_families else data.split_by_record
    training, held_out = (data, load_dataset(config.test)) if config.test else split(config.recipe.hold_out)
    if len(training) == 0:
        raise Error("every game is held out; give more games, or --hold-out 0")
    return training, held_out.thinned(MOST_MEASURED_POSITIONS)


def _require_conditions(config: TrainingConfig, saved: Json, present: Json) -> None:
    # A setting that is newer than the checkpoint was at its default.
    saved = asdict(Recipe()) | saved
    for name, value in present.items():
        if saved.get(name) != value:
            in_words = {"data": "other data", "start": "another --from"}
            change = in_words.get(name, f"{flag_of(name)} {saved.get(name)}, not {value}")
            raise Error(
                f"the run in {config.out} has {change}; "
                f"to go on from its network, give another --out and --from {config.out / CHECKPOINT_FILE}"
            )


def _describe(figures: dict[str, float]) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value:{'.1%' if name.endswith('agreement') else '.4f'}}"
        for name, value in figures.items()
    )


class _Run:
    def __init__(self, config: TrainingConfig, group: ProcessGroup, workspace: Workspace | None) -> None:
        self._config, self._group = config, group
        began = time.monotonic()
        path = config.out / CHECKPOINT_FILE
        resumed = Checkpoint.load(path) if path.exists() else None
        if not resumed and (config.out / MODEL_FILE).exists():
            raise Error(f"{config.out / MODEL_FILE} exists, with no checkpoint to resume; give another --out")
        self._conditions = asdict(config.budget) | asdict(config.recipe)
        # A resumed run does not need its first network any more.
        if config.start and (config.start.exists() or not resumed):
            self._conditions["start"] = file_checksum(config.start)
        if resumed:
            self._conditions = resumed.conditions | self._conditions
            _require_conditions(config, resumed.conditions, self._conditions)
        else:
            self._conditions["holds_out_families"] = True
        self._steps, self._seconds = (resumed.steps, resumed.seconds) if resumed else (0, 0.0)
        self._latest_figures: dict[str, float] = {}
        self._is_past_deadline = False
        continued = resumed or _continued_checkpoint(config)
        network = _first_network(config, resumed)
        self._layout = network.layout

        loading = time.monotonic()
        data = workspace.window.move_to(config.data) if workspace else load_dataset(config.data, config.file_format)
        self._training, self._held_out = _split_data(config, data, "holds_out_families" in self._conditions)
        self._load_seconds = time.monotonic() - loading
        counts = f"{len(self._training):,} positions to train on and {len(self._held_out):,} to measure on"
        log.info("Loaded %s in %.1f s", counts, self._load_seconds)
        # The loop's window is whatever games it still has.
        if not workspace:
            self._conditions["data"] = [len(self._training), self._training.checksum()]
        if resumed:
            _require_conditions(config, resumed.conditions, self._conditions)

        self._schedule = Schedule(config.budget, config.recipe, len(self._training))
        self._order = SampleOrder(len(self._training), config.recipe.seed, config.recipe.mirror)
        width = max(self._training.most_candidates(), self._held_out.most_candidates())
        loader, learner = (workspace.loader, workspace.learner) if workspace else (None, None)
        if continued and loader and learner and width <= loader.batch.labels.shape[1]:
            self._loader, self._learner = loader, learner
            continued.restore(learner.optimizer)
        else:
            if workspace:
                # Frees their GPU memory for the new ones.
                workspace.loader = workspace.learner = loader = learner = None
                width += SPARE_CANDIDATES
            self._loader = BatchLoader(config.recipe.batch_size // group.world_size, width, group.device)
            self._learner = self._prepare_learner(network.to(group.device), continued)
        if workspace:
            workspace.loader, workspace.learner = self._loader, self._learner
        name = torch.cuda.get_device_name(group.device) if group.device.type == "cuda" else "CPU"
        self._hardware = name if group.world_size == 1 else f"{group.world_size} x {name}"
        verb = f"Resuming at step {self._steps:,}:" if resumed else "Training"
        log.info("%s %s on %s, ready after %.1f s", verb, self._layout, self._hardware, time.monotonic() - began)

    def _prepare_learner(self, network: Network, continued: Checkpoint | None) -> Learner:
        config, device = self._config, self._group.device
        if self._loader.size * 81 * network.layout.channels > MOST_ACTIVATIONS:
            raise Error(f"--batch-size {config.recipe.batch_size} is too large for {network.layout.channels} channels")
        torch.backends.cudnn.benchmark = not config.runtime.deterministic
        torch.backends.cudnn.deterministic = config.runtime.deterministic
        self._load_batch()
        if config.start and is_onnx(config.start) and not continued:
            with mixed_precision(config.runtime, device):
                fit_norms(network, self._loader.batch.features)
        learner = Learner(network, self._loader.batch, config.recipe, config.runtime, self._group)
        if continued:
            continued.restore(learner.optimizer)
        if device.type == "cuda" and config.runtime.graphs:
            learner.capture_graphs()
        return learner

    def _load_batch(self) -> None:
        start = self._steps * self._config.recipe.batch_size + self._group.rank * self._loader.size
        indices, mirrored = self._order.at(start, self._loader.size)
        self._loader.load(self._training.take(indices), mirrored)

    def _is_finished(self) -> bool:
        return self._is_past_deadline or (self._steps > 0 and self._schedule.spent(self._steps, self._seconds) >= 1)

    def _samples_per_second(self) -> float:
        return self._steps * self._config.recipe.batch_size / self._seconds

    def _measure(self) -> dict[str, float]:
        if len(self._held_out) == 0:
            return {}
        with mixed_precision(self._config.runtime, self._group.device):
            network = self._learner.optimizer.averaged_network
            return measure(network, self._held_out, self._loader, self._config.recipe)

    def _require_finite_weights(self) -> None:
        if not self._learner.optimizer.weights.isfinite().all():
            raise Error(f"the weights are no longer finite at step {self._steps:,}; try a lower --rate")

    def _report(self, curves: Curves, rate: float) -> None:
        self._require_finite_weights()
        losses, held_out = self._learner.take_losses(), self._measure()
        self._latest_figures = held_out
        speed = self._samples_per_second()
        curves.add("training", losses | {"rate": rate, "samples_per_second": speed}, self._steps)
        curves.add("held_out", held_out, self._steps)
        spent = self._schedule.spent(self._steps, self._seconds)
        line = f"{spent:4.0%} step {self._steps:,}, {speed:,.0f} samples/s, {_describe(losses)}"
        log.info("%s", f"{line}; held out: {_describe(held_out)}" if held_out else line)

    def _save(self) -> None:
        self._require_finite_weights()
        optimizer = self._learner.optimizer
        network = optimizer.averaged_network.state_dict()
        checkpoint = Checkpoint(self._layout, self._conditions, self._steps, self._seconds, optimizer.state(), network)
        checkpoint.save(self._config.out / CHECKPOINT_FILE)

    def learn(self, curves: Curves | None) -> None:
        """Only the main process has curves."""
        runtime = self._config.runtime
        if curves and self._steps == 0 and (held_out := self._measure()):
            curves.add("held_out", held_out, 0)
            log.info("At the start, held out: %s", _describe(held_out))
        reported = saved = self._seconds
        origin = time.monotonic() - self._seconds
        with deferred_interruption() as interruption:
            while not self._is_finished():
                rate = self._schedule.rate(self._steps, self._seconds)
                self._load_batch()
                self._learner.step(rate)
                self._steps += 1
                self._seconds, must_stop, now = self._group.all_reduce_max(
                    time.monotonic() - origin, interruption.is_set(), time.time()
                )
                self._is_past_deadline = now >= self._config.deadline
                is_last = must_stop or self._is_finished()
                if curves and (is_last or self._seconds - reported >= runtime.report_seconds):
                    self._report(curves, rate)
                    reported = self._seconds
                if curves and (is_last or self._seconds - saved >= runtime.checkpoint_seconds):
                    self._save()
                    saved = self._seconds
                if must_stop:
                    raise Interrupted(f"interrupted at step {self._steps:,}; the same command resumes the run")

    def finish(self) -> Json:
        out = self._config.out
        export_onnx(self._learner.optimizer.averaged_network, out / MODEL_FILE, self._config.runtime.onnx_weights)
        result = {
            "model": str(out / MODEL_FILE),
            "network": str(self._layout),
            "hardware": self._hardware,
            "positions": len(self._training),
            "load_seconds": self._load_seconds,
            "steps": self._steps,
            "finished": self._schedule.spent(self._steps, self._seconds) >= 1,
            "samples": self._steps * self._config.recipe.batch_size,
            "seconds": self._seconds,
            "samples_per_second": self._samples_per_second(),
            "held_out": {"positions": len(self._held_out)} | (self._latest_figures or self._measure()),
        }
        write_json(out / RESULT_FILE, result)
        return result

    def open_curves(self) -> Curves:
        return Curves(self._config.out / "tensorboard", self._steps)


def train(config: TrainingConfig, workspace: Workspace | None = None) -> Json | None:
    """Starts or resumes the run. Under torchrun, only the main process returns the result."""
    with join_process_group(config.runtime.backend) as group, ExitStack() as stack:
        if config.recipe.batch_size % group.world_size != 0:
            raise Error(
                f"--batch-size {config.recipe.batch_size} cannot be shared evenly by {group.world_size} processes"
            )
        if group.is_main:
            stack.enter_context(own_folder(config.out))
        try:
            run = _Run(config, group, workspace)
            run.learn(stack.enter_context(closing(run.open_curves())) if group.is_main else None)
        except torch.cuda.OutOfMemoryError as error:
            raise Error(f"the GPU has too little memory for --batch-size {config.recipe.batch_size}") from error
        return run.finish() if group.is_main else None
