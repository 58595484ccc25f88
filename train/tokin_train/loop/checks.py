"""Refuses at once what would otherwise fail only after hours of self-play, or overwrite another run."""

from ..binding import find_library
from ..errors import Error
from ..files import file_checksum, read_json
from ..settings import split_flags
from .config import LoopConfig
from .folder import LATEST_CHECKPOINT_FILE, LATEST_FILE, REPORT_FILE, IterationFolder
from .slurm import require_slurm


def _check_folder(config: LoopConfig) -> None:
    out, adopted = config.out, IterationFolder(config.out, 0).result("network")
    if adopted.exists():
        if config.start and file_checksum(config.start) != read_json(adopted).get("checksum"):
            raise Error(f"the run in {out} started from another network; leave --from out, or give another --out")
        return
    # A run goes on from its latest checkpoint, if that is all that is left of it.
    if (out / LATEST_CHECKPOINT_FILE).exists() and not config.start and not any(out.glob("*/summary.json")):
        return
    for name in (LATEST_CHECKPOINT_FILE, LATEST_FILE, REPORT_FILE):
        if (out / name).exists():
            raise Error(f"{out} has a {name}, but no run to resume; give another --out, and its network as --from")


def check_loop(config: LoopConfig) -> None:
    find_library()
    for path in [*config.data, *config.test, *filter(None, [config.openings, config.teacher])]:
        if not path.exists():
            raise Error(f"cannot open {path}: there is no such file or folder")
    if config.recipe.batch_size % config.loop.gpus != 0:
        raise Error(f"--batch-size {config.recipe.batch_size} cannot be shared evenly by {config.loop.gpus} GPUs")
    for flags in (config.loop.selfplay_flags, config.loop.match_flags):
        split_flags(flags)
    if config.loop.slurm and config.loop.seconds:
        raise Error("--seconds does not work with --slurm, whose jobs may wait for any length of time")
    if config.loop.slurm:
        require_slurm()
    _check_folder(config)
