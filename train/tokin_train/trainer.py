"""A training run from its data to its exported network."""

import logging
import time
from contextlib import ExitStack, closing
from dataclasses import asdict

import torch

from .batches import Feeder
from .checkpoint import Checkpoint
from .curves import Curves
from .dataset import Dataset, load_dataset
from .errors import Error, Interrupted
from .files import Json, file_checksum, own_folder, write_json
from .first_network import is_onnx, load_network, random_network, require_shape
from .interruption import deferred_interruption
from .job import CHECKPOINT_FILE, MODEL_FILE, RESULT_FILE, Job
from .learner import Learner, mixed_precision
from .measures import measure
from .network import Network
from .onnx_export import export_onnx
from .onnx_import import fit_norms
from .sample_order import SampleOrder
from .schedule import Schedule
from .settings import Recipe, Shape, flag_of
from .team import Team, join_team

MOST_MEASURED_POSITIONS = 20_000
# The fused kernels index with 32 bits.
MOST_ACTIVATIONS = 2**31 - 2**20

log = logging.getLogger(__name__)


def _first_network(job: Job, resumed: Checkpoint | None) -> Network:
    torch.manual_seed(job.recipe.seed)
    if resumed:
        network, source = resumed.averaged_network(), job.out / CHECKPOINT_FILE
    elif job.start:
        network, source = load_network(job.start), job.start
    else:
        return random_network(Shape(**job.shape))
    require_shape(network.layout, job.shape, source)
    return network


def _load_data(job: Job) -> tuple[Dataset, Dataset]:
    """The positions to train on, and those to measure on."""
    data = load_dataset(job.data, job.file_format)
    data = data.latest(job.recipe.window or len(data))
    training, held_out = (data, load_dataset(job.test)) if job.test else data.split(job.recipe.hold_out)
    if len(training) == 0:
        raise Error("every game is held out; give more games, or --hold-out 0")
    return training, held_out.thinned(MOST_MEASURED_POSITIONS)


def _require_conditions(job: Job, saved: Json, present: Json) -> None:
    # A setting that is newer than the checkpoint was at its default.
    saved = asdict(Recipe()) | saved
    for name, value in present.items():
        if saved.get(name) != value:
            in_words = {"data": "other data", "start": "another --from"}
            change = in_words.get(name, f"{flag_of(name)} {saved.get(name)}, not {value}")
            raise Error(
                f"the run in {job.out} has {change}; "
                f"to go on from its network, give another --out and --from {job.out / CHECKPOINT_FILE}"
            )


def _describe(figures: dict[str, float]) -> str:
    return ", ".join(
        f"{name.replace('_', ' ')} {value:{'.1%' if name.endswith('agreement') else '.4f'}}"
        for name, value in figures.items()
    )


class _Run:
    def __init__(self, job: Job, team: Team) -> None:
        self._job, self._team = job, team
        began = time.monotonic()
        path = job.out / CHECKPOINT_FILE
        resumed = Checkpoint.load(path) if path.exists() else None
        if not resumed and (job.out / MODEL_FILE).exists():
            raise Error(f"{job.out / MODEL_FILE} exists, with no checkpoint to resume; give another --out")
        self._conditions = asdict(job.budget) | asdict(job.recipe)
        # A resumed run does not need its first network any more.
        if job.start and (job.start.exists() or not resumed):
            self._conditions["start"] = file_checksum(job.start)
        if resumed:
            self._conditions = resumed.conditions | self._conditions
            _require_conditions(job, resumed.conditions, self._conditions)
        self._steps, self._seconds = (resumed.steps, resumed.seconds) if resumed else (0, 0.0)
        self._latest_figures: dict[str, float] = {}
        network = _first_network(job, resumed)
        self._layout = network.layout

        loading = time.monotonic()
        self._training, self._held_out = _load_data(job)
        self._load_seconds = time.monotonic() - loading
        counts = f"{len(self._training):,} positions to train on and {len(self._held_out):,} to measure on"
        log.info("Loaded %s in %.1f s", counts, self._load_seconds)
        self._conditions["data"] = [len(self._training), self._training.checksum()]
        if resumed:
            _require_conditions(job, resumed.conditions, self._conditions)

        self._schedule = Schedule(job.budget, job.recipe, len(self._training))
        self._order = SampleOrder(len(self._training), job.recipe.seed, job.recipe.mirror)
        width = max(self._training.most_candidates(), self._held_out.most_candidates())
        self._feeder = Feeder(job.recipe.batch_size // team.size, width, team.device)
        self._learner = self._prepare_learner(network.to(team.device), resumed)
        name = torch.cuda.get_device_name(team.device) if team.device.type == "cuda" else "CPU"
        self._hardware = name if team.size == 1 else f"{team.size} x {name}"
        verb = f"Resuming at step {self._steps:,}:" if resumed else "Training"
        log.info("%s %s on %s, ready after %.1f s", verb, self._layout, self._hardware, time.monotonic() - began)

    def _prepare_learner(self, network: Network, resumed: Checkpoint | None) -> Learner:
        job, device = self._job, self._team.device
        if self._feeder.size * 81 * network.layout.channels > MOST_ACTIVATIONS:
            raise Error(f"--batch-size {job.recipe.batch_size} is too large for {network.layout.channels} channels")
        torch.backends.cudnn.benchmark = not job.machine.deterministic
        torch.backends.cudnn.deterministic = job.machine.deterministic
        self._load_batch()
        if job.start and is_onnx(job.start) and not resumed:
            with mixed_precision(job.machine, device):
                fit_norms(network, self._feeder.batch.features)
        learner = Learner(network, self._feeder.batch, job.recipe, job.machine, self._team)
        if resumed:
            learner.optimizer.load_state(resumed.optimizer)
        if device.type == "cuda" and job.machine.graphs:
            learner.capture_graphs()
        return learner

    def _load_batch(self) -> None:
        start = self._steps * self._job.recipe.batch_size + self._team.rank * self._feeder.size
        indices, mirrored = self._order.at(start, self._feeder.size)
        self._feeder.load(self._training.take(indices), mirrored)

    def _is_finished(self) -> bool:
        return self._steps > 0 and self._schedule.spent(self._steps, self._seconds) >= 1

    def _samples_per_second(self) -> float:
        return self._steps * self._job.recipe.batch_size / self._seconds

    def _measure(self) -> dict[str, float]:
        if len(self._held_out) == 0:
            return {}
        with mixed_precision(self._job.machine, self._team.device):
            network = self._learner.optimizer.averaged_network
            return measure(network, self._held_out, self._feeder, self._job.recipe)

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
        checkpoint.save(self._job.out / CHECKPOINT_FILE)

    def learn(self, curves: Curves | None) -> None:
        """Only the leader has curves."""
        machine = self._job.machine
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
                self._seconds, must_stop = self._team.highest(time.monotonic() - origin, interruption.is_set())
                is_last = must_stop or self._is_finished()
                if curves and (is_last or self._seconds - reported >= machine.report_seconds):
                    self._report(curves, rate)
                    reported = self._seconds
                if curves and (is_last or self._seconds - saved >= machine.checkpoint_seconds):
                    self._save()
                    saved = self._seconds
                if must_stop:
                    raise Interrupted(f"interrupted at step {self._steps:,}; the same command resumes the run")

    def finish(self) -> Json:
        out = self._job.out
        export_onnx(self._learner.optimizer.averaged_network, out / MODEL_FILE, self._job.machine.onnx_weights)
        result = {
            "model": str(out / MODEL_FILE),
            "network": str(self._layout),
            "hardware": self._hardware,
            "positions": len(self._training),
            "load_seconds": self._load_seconds,
            "steps": self._steps,
            "samples": self._steps * self._job.recipe.batch_size,
            "seconds": self._seconds,
            "samples_per_second": self._samples_per_second(),
            "held_out": {"positions": len(self._held_out)} | (self._latest_figures or self._measure()),
        }
        write_json(out / RESULT_FILE, result)
        return result

    def open_curves(self) -> Curves:
        return Curves(self._job.out / "tensorboard", self._steps)


def train(job: Job) -> Json | None:
    """Runs or resumes the job. Under torchrun, only the leader returns the result."""
    with join_team(job.machine.backend) as team, ExitStack() as stack:
        if job.recipe.batch_size % team.size != 0:
            raise Error(f"--batch-size {job.recipe.batch_size} cannot be shared evenly by {team.size} processes")
        if team.is_leader:
            stack.enter_context(own_folder(job.out))
        try:
            run = _Run(job, team)
            run.learn(stack.enter_context(closing(run.open_curves())) if team.is_leader else None)
        except torch.cuda.OutOfMemoryError as error:
            raise Error(f"the GPU has too little memory for --batch-size {job.recipe.batch_size}") from error
        return run.finish() if team.is_leader else None
