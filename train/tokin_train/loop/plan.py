"""Each iteration's part of the one long training run: its data, its number of steps and its rate."""

import math
from dataclasses import replace
from pathlib import Path

from ..files import read_json
from ..settings import Recipe
from .config import ENDLESS, LoopConfig
from .folder import IterationFolder

LARGEST_SEED = 2_000_000_000
# A window that holds so many iterations' positions counts as full, however large it is.
ITERATIONS_TO_FILL = 8


def seed_of(config: LoopConfig, folder: IterationFolder) -> int:
    """The offset keeps a teacher from playing the same games again when a run goes on in a new folder."""
    first = IterationFolder(folder.run, 0).result("network")
    offset: int = read_json(first).get("seed_offset", 0) if first.exists() else 0
    return (config.recipe.seed * 10_000 + offset + folder.number) % LARGEST_SEED


def window_of(config: LoopConfig, folder: IterationFolder) -> tuple[list[Path], float]:
    """The files that hold the latest positions, oldest first, and the samples to draw from them.

    Fewer are drawn while the window fills, or its first games would be drawn many times more often than later ones.
    """
    new = read_json(folder.result("selfplay"))["positions"]
    size = config.recipe.window or math.inf
    files: list[Path] = []
    held = 0
    while held < size and folder.number > 0:
        if games := folder.games():
            files[:0] = games
            held += read_json(folder.result("selfplay"))["positions"]
        folder = folder.previous
    filled = 1 if config.data else min(1, held / min(size, ITERATIONS_TO_FILL * new))
    return config.data + files if held < size else files, config.loop.reuse * new * filled


def fallen_by(folder: IterationFolder) -> float:
    """How much of the rate's fall lies behind its finished network, from 0 to 1."""
    fallen: float = read_json(folder.result("network")).get("fallen", 0)
    return fallen


def fall_within(config: LoopConfig, folder: IterationFolder) -> tuple[float, float]:
    """How much of the rate's fall lies behind at the iteration's beginning, and at its end."""
    length = config.loop.fall
    if length == 0:
        return 0, 0
    if config.loop.iterations == ENDLESS:
        begun = fallen_by(folder.previous)
        return begun, 1 if math.isclose(begun + 1 / length, 1) else min(1, begun + 1 / length)
    left = config.loop.iterations - folder.number
    return max(0, 1 - (left + 1) / length), max(0, 1 - left / length)


def is_past_the_end(config: LoopConfig, folder: IterationFolder) -> bool:
    return folder.number > config.loop.iterations or (folder.number > 0 and fall_within(config, folder)[0] == 1)


def is_last(config: LoopConfig, folder: IterationFolder) -> bool:
    return folder.number == config.loop.iterations or fall_within(config, folder)[1] == 1


def recipe_of(config: LoopConfig, folder: IterationFolder, warms_up: bool) -> Recipe:
    recipe = config.recipe
    first, last = (1 - fallen * (1 - recipe.final_rate) for fallen in fall_within(config, folder))
    return replace(
        recipe,
        rate=recipe.rate * first,
        final_rate=last / first,
        warm_up=recipe.warm_up if warms_up else 0.0,
        seed=seed_of(config, folder),
    )
