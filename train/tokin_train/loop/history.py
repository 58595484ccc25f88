"""The figures of each finished iteration."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..files import Json

AGREEMENTS = ("move_agreement", "result_agreement", "value_mse", "policy_loss")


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
    # Wins, draws and losses against the opponent.
    match: tuple[int, int, int] | None
    # An iteration's number, or None for the teacher.
    opponent: int | None
    # The checksum of the teacher, if it lost the match.
    beaten_teacher: str | None
    has_teacher: bool
    is_played_by_teacher: bool
    # AGREEMENTS as far as they are known, and "elo" over the teacher or else iteration 0, if matches link them.
    figures: dict[str, Estimate]
    has_test: bool

    @property
    def elo_origin(self) -> str:
        return "the teacher" if self.has_teacher else "iteration 0"

    def describe(self) -> str:
        parts = [f"Iteration {self.number} is done"]
        if moves := self.figures.get("move_agreement"):
            parts.append(f"move agreement {moves.value:.1%}")
        if self.has_test and (loss := self.figures.get("policy_loss")):
            parts.append(f"policy loss {loss.value:.3f}")
        if self.match:
            opponent = "the teacher" if self.opponent is None else f"iteration {self.opponent}"
            parts.append("+{} ={} -{} against {}".format(*self.match, opponent))
        if self.match and (elo := self.figures.get("elo")):
            parts.append(f"Elo {elo.value:+.0f} [{elo.low:+.0f}, {elo.high:+.0f}] over {self.elo_origin}")
        return "; ".join(parts)

    def json(self) -> Json:
        counts = {name: getattr(self, name) for name in ("games", "positions", "samples", "seconds")}
        match = dict(zip(("wins", "draws", "losses"), self.match, strict=True)) if self.match else {}
        figures = {name: each.value for name, each in self.figures.items()}
        return {"iteration": self.number, "played_by_teacher": self.is_played_by_teacher} | counts | match | figures


def add_row(rows: list[Row], summary: Json) -> None:
    network, match, played = summary["network"], summary.get("match"), summary.get("selfplay", {})
    measured = summary.get("agreement") or network.get("held_out", {})
    figures = {
        name: _estimate(measured[name], *(measured.get("intervals", {}).get(name) or (None, None)))
        for name in AGREEMENTS
        if measured.get(name) is not None
    }
    has_teacher = summary.get("settings", {}).get("teacher") is not None
    opponent = match.get("opponent", len(rows) - 1) if match else None
    origin = Estimate(0, 0, 0)
    if match and (base := origin if opponent is None else rows[opponent].figures.get("elo")):
        figures["elo"] = base.plus(_estimate(match["elo"], match["elo_low"], match["elo_high"]))
    elif not rows and not has_teacher:
        figures["elo"] = origin
    row = Row(
        number=len(rows),
        network=network["network"],
        games=played.get("games", 0),
        positions=played.get("positions", 0),
        samples=network.get("samples", 0),
        seconds=sum(stage.get("stage_seconds", 0) for stage in summary.values()),
        match=(match["wins"], match["draws"], match["losses"]) if match else None,
        opponent=opponent,
        beaten_teacher=match.get("teacher") if match and match["wins"] > match["losses"] else None,
        has_teacher=has_teacher,
        is_played_by_teacher=played.get("by_teacher", False),
        figures=figures,
        has_test="agreement" in summary,
    )
    rows.append(row)


def last_rated(rows: list[Row]) -> Row:
    """The latest that has an Elo, or else the latest."""
    return next((row for row in reversed(rows) if "elo" in row.figures), rows[-1])
