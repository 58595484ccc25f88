"""Runs self-play shards as Slurm jobs, through submitit. The cluster must share the run folder."""

import getpass
import hashlib
import logging
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

from ..errors import Error
from .programs import run_into_file

DEFAULT_MINUTES = 60
MOST_FRUITLESS_ROUNDS = 2
LONGEST_PAUSE = 15
# A busy controller drops requests.
MOST_FAILED_QUERIES = 5

log = logging.getLogger(__name__)


def require_slurm() -> Any:
    """The module submitit."""
    try:
        import submitit
    except ImportError as error:
        raise Error("--slurm needs submitit: pip install submitit") from error
    if not shutil.which("sbatch"):
        raise Error("--slurm needs Slurm, but there is no sbatch on PATH")
    return submitit


def _ask(*command: str) -> str:
    for failures in range(MOST_FAILED_QUERIES):
        time.sleep(failures**2)
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode == 0:
            return done.stdout
    raise Error(f"{command[0]} failed: {done.stderr.strip()}")


def default_resources(nodes: str, partition: str | None) -> dict[str, str]:
    """One GPU with its share of a node's cores, if the partition has GPUs. `nodes` is sinfo's "%P %c %G"."""
    cores = []
    for name, cpus, resources in (line.split(maxsplit=2) for line in nodes.splitlines()):
        is_chosen = name.rstrip("*") in partition.split(",") if partition else name.endswith("*")
        gpus = sum(map(int, re.findall(r"\bgpu(?::[^:,(]+)*:(\d+)(?:[(,]|$)", resources)))
        if is_chosen and gpus:
            cores.append(max(1, int(cpus.rstrip("+")) // gpus))
    return {"gres": "gpu:1", "cpus_per_task": str(min(cores))} if cores else {}


class _Cluster:
    """Jobs are found again by their name, so a resumed loop waits for those of the killed one."""

    def __init__(self, folder: Path, options: dict[str, str]) -> None:
        self._folder, self._options = folder, options
        self._name = "tokin-" + hashlib.sha256(bytes(folder.resolve())).hexdigest()[:12]
        self._own_jobs = (f"--name={self._name}", f"--user={getpass.getuser()}")

    def submit(self, commands: dict[Path, list[str]]) -> None:
        submitit = require_slurm()
        options = self._options
        if not any(key == "gres" or "gpu" in key for key in options):
            options = default_resources(_ask("sinfo", "-h", "-o", "%P %c %G"), options.get("partition")) | options
        executor = submitit.SlurmExecutor(self._folder / "slurm")
        # Some versions of srun do not inherit the job's cores.
        step = [f"--cpus-per-task={options['cpus_per_task']}"] if "cpus_per_task" in options else []
        executor.update_parameters(
            job_name=self._name, time=DEFAULT_MINUTES, additional_parameters=options, srun_args=step
        )
        try:
            jobs = executor.map_array(run_into_file, list(commands.values()), list(commands))
        except submitit.core.utils.FailedJobError as error:
            raise Error(f"Slurm refused the jobs: {error}") from error
        log.info("Submitted the Slurm jobs %s", ", ".join(job.job_id for job in jobs))

    def wait(self) -> None:
        pause, reported = 1.0, ""
        while listed := _ask("squeue", "-h", "--array", "-o", "%T", *self._own_jobs).lower().split():
            states = ", ".join(f"{listed.count(state)} {state}" for state in sorted(set(listed)))
            if states != reported:
                log.info("Slurm jobs: %s", reported := states)
            time.sleep(pause)
            pause = min(1.2 * pause, LONGEST_PAUSE)

    def cancel(self) -> None:
        subprocess.run(["scancel", *self._own_jobs], check=False)

    def bytes_made(self) -> int:
        return sum(path.stat().st_size for path in self._folder.glob("*.zst"))

    def last_words(self) -> str:
        logs = sorted((self._folder / "slurm").glob("*_log.err"), key=lambda path: path.stat().st_mtime)
        if not logs:
            return "they left no log"
        lines = logs[-1].read_text(errors="replace").splitlines() or ["nothing"]
        return f"{logs[-1]} says: {next((line for line in lines if 'error: ' in line), lines[-1])}"


def run_on_slurm(commands: dict[Path, list[str]], folder: Path, options: dict[str, str]) -> None:
    """Until each command's result file exists. A job that is cut short is submitted again, and continues its file."""
    cluster, fruitless = _Cluster(folder, options), 0
    try:
        cluster.wait()
        while missing := {result: command for result, command in commands.items() if not result.exists()}:
            if fruitless == MOST_FRUITLESS_ROUNDS:
                raise Error(f"{len(missing)} Slurm jobs ended {fruitless} times without a game; {cluster.last_words()}")
            before = cluster.bytes_made()
            cluster.submit(missing)
            cluster.wait()
            fruitless = fruitless + 1 if cluster.bytes_made() == before else 0
    except KeyboardInterrupt:
        cluster.cancel()
        raise
