"""What a loop is asked to do."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..settings import Recipe, Runtime, setting

# As --iterations, it leaves the end to --seconds and --fall.
ENDLESS = 9999


@dataclass(frozen=True)
class LoopSettings:
    """The loop"""

    iterations: int = setting(
        10, "Stop when the folder has so many; with --seconds or --fall, only if given.", (0, ENDLESS)
    )
    seconds: float = setting(0.0, "End this call within so many seconds; 0 for no limit.", (0, 1e9))
    fall: int = setting(
        0, "Let the rate fall over the last so many of --iterations, or else the next; 0 holds it level.", (0, ENDLESS)
    )
    positions: int = setting(500_000, "New self-play positions in an iteration.", (1, 2 * 10**9))
    selfplay_seconds: int = setting(0, "End self-play sooner, after so many seconds; 0 for never.", (0, 10**9))
    playouts: int = setting(100, "Playouts a move in self-play; 0 takes the network's own outputs.", (0, 10**8))
    gumbel: bool = setting(False, "Gumbel root search in self-play.")
    selfplay_flags: str = setting("", "More flags for 'tokin selfplay', as in --selfplay-flags='--full-share 25'.")
    reuse: float = setting(4.0, "Samples to train on for each new position.", (0.001, 1000))
    train_seconds: float = setting(0.0, "End training sooner, after so many seconds; 0 for never.", (0, 1e9))
    match_games: int = setting(400, "Games against the teacher or an earlier network; 0 for no match.", (0, 100_000))
    match_every: int = setting(1, "Play the match only once in so many iterations.", (1, ENDLESS))
    match_playouts: int = setting(100, "Playouts a move in the match.", (1, 10**8))
    match_flags: str = setting("", "More flags for 'tokin duel', as in --match-flags='--precision fp8-tc'.")
    gpus: int = setting(1, "GPUs of this machine for self-play and training.", (1, 64))
    slurm: int = setting(0, "Spread self-play over so many Slurm jobs; 0 plays on this machine.", (0, 1000))


# A trained network needs a lower rate than a random one. Only a run's first iteration warms up, and it is a short one.
LOOP_RECIPE = Recipe(rate=0.0005, warm_up=0.5, window=4_000_000, hold_out=0.01)


@dataclass(frozen=True)
class LoopConfig:
    out: Path
    tokin: Path
    start: Path | None
    # The settings of Architecture that were given.
    architecture: dict[str, Any]
    teacher: Path | None
    # Counts as older than all self-play.
    data: list[Path]
    test: list[Path]
    openings: Path | None
    slurm_options: dict[str, str]
    loop: LoopSettings
    recipe: Recipe
    runtime: Runtime
