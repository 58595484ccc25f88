"""The stages that measure a network. Each returns the JSON that marks it as done."""

from ..files import Json, file_checksum
from .config import LoopConfig
from .folder import IterationFolder
from .plan import seed_of
from .programs import merged_flags, run_for_json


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
        "--device": config.devices,
    }
    result = run_for_json(command + merged_flags(flags, settings.match_flags), timeout)
    if config.teacher:
        return result | {"opponent": None, "teacher": file_checksum(config.teacher)}
    return result | {"opponent": opponent}
