"""The time limit of one call of the loop, and what fits into the rest of it."""

import math
import time
from collections.abc import Iterable

# For saving, exporting and leaving, once the work has stopped.
CLOSING_SECONDS = 8
# An iteration is planned to fill this share of the time that is left, since the pace varies.
PLANNED_SHARE = 0.9
# In an iteration that is smaller than this share of the others, the fixed costs would take most of the time.
SMALLEST_SHARE = 0.2


class Clock:
    """The pace comes from this call's latest iteration alone, since an earlier call may have had another machine."""

    def __init__(self, limit: float) -> None:
        """A limit of 0 is none."""
        self.deadline = time.time() + limit - min(CLOSING_SECONDS, limit / 4) if limit else math.inf
        self._stage_seconds: dict[str, float] = {}
        self._positions = self._most_positions = 0

    def left(self) -> float:
        return self.deadline - time.time()

    def timeout(self) -> float | None:
        return self.left() if self.deadline < math.inf else None

    def note(self, stage: str, seconds: float, positions: int) -> None:
        self._stage_seconds[stage] = seconds
        if stage == "selfplay":
            self._positions, self._most_positions = positions, max(positions, self._most_positions)

    def selfplay_limits(self, measurements: Iterable[str]) -> tuple[float, float] | None:
        """The positions and seconds for self-play that leave time to train and measure. None if they are too few."""
        times = self._stage_seconds
        left = self.left() - sum(times.get(stage, 0) for stage in measurements)
        if "selfplay" not in times:
            return math.inf, left / 2
        iterations_left = left / (times["selfplay"] + times["network"])
        positions = PLANNED_SHARE * iterations_left * self._positions
        if positions < SMALLEST_SHARE * self._most_positions:
            return None
        return positions, iterations_left * times["selfplay"]
