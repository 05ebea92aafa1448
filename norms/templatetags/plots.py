"""Line plots as inline SVG, which follows the page's colours in light and dark and is cheap enough to redraw live."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django import template

register = template.Library()

WIDTH, HEIGHT = 440, 280
LEFT, RIGHT, TOP, BOTTOM = 48, 420, 30, 234
COLOURS = 6


@dataclass(frozen=True)
class Line:
    name: str
    points: Sequence[tuple[float, float]]
    dots: bool = False
    dashed: bool = False
    colour: int | None = None  # by default, its place in the list
    intervals: Sequence[tuple[float, float]] = ()  # the low and the high end at each point, drawn as a band

    @property
    def outline(self) -> list[tuple[float, float]]:
        """Return the corners of the intervals' band: along the low ends, and back along the high ones."""
        ends = [(x, *interval) for (x, _), interval in zip(self.points, self.intervals, strict=False)]
        return [(x, low) for x, low, _ in ends] + [(x, high) for x, _, high in reversed(ends)]


class Axis:
    def __init__(self, values: Sequence[float], start: int, end: int) -> None:
        low, high = min(values, default=0), max(values, default=1)
        span = high - low or abs(high) or 1
        magnitude = 10 ** math.floor(math.log10(span / 5))
        step = next(magnitude * factor for factor in (1, 2, 5, 10) if span / (magnitude * factor) <= 6)
        if all(isinstance(value, int) for value in values):
            step = max(step, 1)
        first = math.floor(round(low / step, 6))
        last = max(math.ceil(round(high / step, 6)), first + 1)
        self.low, self.high, self.start, self.end = first * step, last * step, start, end
        self.ticks = [(self.place(n * step), f"{n * step:,.6g}") for n in range(first, last + 1)]

    def place(self, value: float) -> float:
        return round(self.start + (value - self.low) / (self.high - self.low) * (self.end - self.start), 1)


@register.inclusion_tag("parts/plot.html")
def line_plot(lines: Sequence[Line], x_label: str, y_label: str, y_from: float | None = None) -> dict[str, Any]:
    points = [point for line in lines for point in line.points]
    across = Axis([x for x, _ in points], LEFT, RIGHT)
    ends = [end for line in lines for interval in line.intervals for end in interval]
    up = Axis([y for _, y in points] + ends + ([] if y_from is None else [y_from]), BOTTOM, TOP)
    drawn = [
        {
            "name": line.name,
            "dots": line.dots,
            "style": f"series-{(place if line.colour is None else line.colour) % COLOURS}" + " dashed" * line.dashed,
            "points": [(across.place(x), up.place(y)) for x, y in line.points],
            "band": [(across.place(x), up.place(y)) for x, y in line.outline],
        }
        for place, line in enumerate(lines)
    ]
    frame = {"width": WIDTH, "height": HEIGHT, "left": LEFT, "right": RIGHT, "bottom": BOTTOM}
    return {
        **frame,
        "lines": drawn,
        "x_ticks": across.ticks,
        "y_ticks": up.ticks,
        "x_label": x_label,
        "y_label": y_label,
    }
