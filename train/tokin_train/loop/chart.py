"""A line chart as SVG."""

import math

from .history import Estimate

WIDTH, HEIGHT = 520, 240
LEFT, RIGHT, TOP, BOTTOM = 58, 16, 10, 40


def _round_step(span: float, most_steps: int) -> float:
    power = 10.0 ** math.floor(math.log10(span / most_steps))
    return next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= most_steps)


def line_chart(points: dict[int, Estimate], last: int, scale: float = 1, unit: str = "") -> str:
    """By iteration up to `last`, with a band where the points have intervals. Labels are `scale` times the values."""
    ends = [end * scale for point in points.values() for end in point if math.isfinite(end)]
    step = _round_step(max(ends) - min(ends) or abs(ends[0]) / 10 or 10, 5)
    lowest = math.floor(min(ends) / step)
    highest = max(lowest + 1, math.ceil(max(ends) / step))
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))

    def x(number: int) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * number / max(1, last), 1)

    def y(value: float) -> float:
        share = min(1, max(0, (value * scale / step - lowest) / (highest - lowest)))
        return round(HEIGHT - BOTTOM - (HEIGHT - BOTTOM - TOP) * share, 1)

    def label(text: str, left: float, top: float, anchor: str = "middle") -> str:
        return f'<text x="{left}" y="{top}" text-anchor="{anchor}">{text}</text>'

    parts = [label("Iteration", (LEFT + WIDTH - RIGHT) / 2, HEIGHT - 4)]
    for tick in range(lowest, highest + 1):
        level = y(tick * step / scale)
        parts.append(f'<path class="grid" d="M{LEFT} {level}H{WIDTH - RIGHT}"/>')
        parts.append(label(f"{tick * step:.{decimals}f}{unit}", LEFT - 8, level + 4, "end"))
    for number in range(0, last + 1, round(_round_step(max(10, last), 10))):
        parts.append(label(str(number), x(number), HEIGHT - BOTTOM + 18))
    bounded = [(x(n), point) for n, point in points.items() if math.isfinite(point.low) or math.isfinite(point.high)]
    band = [f"{left},{y(point.high)}" for left, point in bounded]
    band += [f"{left},{y(point.low)}" for left, point in reversed(bounded)]
    line = [(x(number), y(point.value)) for number, point in points.items()]
    parts.append(f'<polygon class="band" points="{" ".join(band)}"/>')
    parts.append(f'<polyline points="{" ".join(f"{left},{top}" for left, top in line)}"/>')
    parts += [f'<circle cx="{left}" cy="{top}" r="{3 if last < 50 else 1}"/>' for left, top in line]
    return f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img">{"".join(parts)}</svg>'
