"""The figures of each finished iteration."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..files import Json

AGREEMENTS = ("move_agreement", "result_agreement", "value_mse")


class Estimate(NamedTuple):
    """With the ends of its 95% interval, which are infinite where it has none."""

    value: float
    low: float = -math.inf
    high: float = math.inf

    def plus(self, other: "Estimate") -> "Estimate":
        """For independent errors."""
        value = self.value + other.value
        below = math.hypot(self.value - self.low, other.value - other.low)
        return Estimate(value, value - below, value + math.hypot(self.high - self.value, other.high - other.value))


def _estimate(value: float, low: float | None, high: float | None) -> Estimate:
    return Estimate(value, -math.inf if low is None else low, math.inf if high is None else high)


@dataclass(frozen=True)
class Row:
    number: int
    network: str
    games: int
    positions: int
    samples: int
    seconds: float
    # Wins, draws and losses against the previous network.
    match: tuple[int, int, int] | None
    # AGREEMENTS as far as they are known, and "elo" over iteration 0 while no match is missing.
    figures: dict[str, Estimate]
    has_test: bool

    def describe(self) -> str:
        parts = [f"Iteration {self.number} is done"]
        if moves := self.figures.get("move_agreement"):
            parts.append(f"move agreement {moves.value:.1%}")
        if self.match:
            parts.append("+{} ={} -{} against the previous network".format(*self.match))
        if self.match and (elo := self.figures.get("elo")):
            parts.append(f"Elo {elo.value:+.0f} [{elo.low:+.0f}, {elo.high:+.0f}] over the first")
        return "; ".join(parts)

    def json(self) -> Json:
        counts = {name: getattr(self, name) for name in ("games", "positions", "samples", "seconds")}
        match = dict(zip(("wins", "draws", "losses"), self.match, strict=True)) if self.match else {}
        return {"iteration": self.number} | counts | match | {name: each.value for name, each in self.figures.items()}


def add_row(rows: list[Row], summary: Json) -> None:
    network, match, played = summary["network"], summary.get("match"), summary.get("selfplay", {})
    measured = summary.get("agreement") or network.get("held_out", {})
    figures = {
        name: _estimate(measured[name], *(measured.get("intervals", {}).get(name) or (None, None)))
        for name in AGREEMENTS
        if measured.get(name) is not None
    }
    if not rows:
        figures["elo"] = Estimate(0, 0, 0)
    elif match and "elo" in rows[-1].figures:
        figures["elo"] = rows[-1].figures["elo"].plus(_estimate(match["elo"], match["elo_low"], match["elo_high"]))
    row = Row(
        number=len(rows),
        network=network["network"],
        games=played.get("games", 0),
        positions=played.get("positions", 0),
        samples=network.get("samples", 0),
        seconds=sum(stage.get("stage_seconds", 0) for stage in summary.values()),
        match=(match["wins"], match["draws"], match["losses"]) if match else None,
        figures=figures,
        has_test="agreement" in summary,
    )
    rows.append(row)
