"""The report's plots: the geometry of those that templates draw as SVG, and the figure for a paper."""

import io
from collections.abc import Sequence
from typing import Any

from norms.measures.fitness.groups import DISTINGUISHING, FEATURES, Comparison
from norms.measures.fitness.inputs import Group
from norms.measures.fitness.report import Fitness
from norms.templatetags.plots import Axis
from publishing.fitness.results import NOUNS, groups_to_print

SERIES = {Group.IMPORTED: "series-1", Group.LISTED: "series-0", Group.VERIFIED: "series-2"}
_WIDTH, _LEFT, _RIGHT, _ROW, _BAR = 440, 12, 424, 66, 40
_SIDE, _NEAR, _FAR = 260, 40, 246


def histograms(comparison: Comparison) -> dict[str, Any]:
    """Lay out a row for each group, on one scale. Bars are shares of their group, so that its size does not matter."""
    width, bins = comparison.bin_width, len(comparison.groups[0].histogram)
    are_counts = comparison.measure in (FEATURES, DISTINGUISHING)
    axis = Axis([0, int(width * bins) if are_counts else width * bins], _LEFT, _RIGHT)
    shift = -0.5 if are_counts else 0  # a count's bar stands over its number
    rows = []
    for place, own in enumerate(comparison.groups, start=1):
        base, tallest = place * _ROW, max(own.histogram)
        bars = [
            {
                "x": axis.place(at * width + shift),
                "y": round(base - _BAR * count / tallest, 1),
                "width": round(axis.place(width) - axis.place(0) - 1, 1),
                "height": round(_BAR * count / tallest, 1),
            }
            for at, count in enumerate(own.histogram)
            if count
        ]
        mean = axis.place(min(own.mean, axis.high))
        rows.append({"own": own, "style": SERIES[own.group], "base": base, "bars": bars, "mean": mean})
    bottom = len(rows) * _ROW
    frame = {"left": _LEFT, "right": _RIGHT, "bottom": bottom, "box": f"-14 0 {_WIDTH + 24} {bottom + 28}"}
    return {**frame, "measure": comparison.measure, "rows": rows, "ticks": axis.ticks}


def scatter(points: Sequence[tuple[float, float]], name: str) -> dict[str, Any]:
    """Give both axes one scale, so that agreement lies on the diagonal."""
    values = [0, *(int(value) if value % 1 == 0 else value for point in points for value in point)]
    across, up = Axis(values, _NEAR, _FAR), Axis(values, _SIDE - _NEAR + 10, _SIDE - _FAR + 10)
    return {
        "box": f"0 0 {_SIDE} {_SIDE + 12}",
        "name": name,
        "across": across,
        "up": up,
        "points": [(across.place(x), up.place(y)) for x, y in points],
    }


def paper_figure(fitness: Fitness) -> bytes:
    """Draw a row of histograms for each group that the results compare, as a PNG that prints in black and white."""
    from matplotlib.figure import Figure

    rows = [fitness.comparisons_for(summary.group) for summary in groups_to_print(fitness)]
    figure = Figure(figsize=(7, 2.05 * len(rows)), layout="constrained")
    for strip, comparisons in zip(figure.subfigures(len(rows), 1, squeeze=False).flat, rows, strict=True):
        panels = strip.subplots(1, len(comparisons), squeeze=False)[0]
        for panel, comparison in zip(panels, comparisons, strict=True):
            _draw_histograms(panel, comparison, fitness.reference)
        panels[0].set_ylabel("% of words", fontsize=8)
        strip.legend(
            *panels[0].get_legend_handles_labels(), loc="outside upper left", ncols=2, frameon=False, fontsize=8
        )
    figure.savefig(image := io.BytesIO(), format="png", dpi=300)
    return image.getvalue()


def _draw_histograms(panel: Any, comparison: Comparison, reference: Group | None) -> None:
    shift = -0.5 if comparison.measure in (FEATURES, DISTINGUISHING) else 0
    for own in comparison.groups:
        edges = [place * comparison.bin_width + shift for place in range(len(own.histogram) + 1)]
        is_reference = own.group == reference
        colour = "0.75" if is_reference else "black"
        shares = [100 * count / own.n for count in own.histogram]
        panel.stairs(shares, edges, fill=is_reference, color=colour, label=f"{NOUNS[own.group].capitalize()}s")
        panel.plot(own.mean, 0, "^", color=colour, markeredgecolor="black", markersize=5, clip_on=False, zorder=3)
    panel.set_xlabel(comparison.measure.capitalize(), fontsize=8)
    panel.set_ylim(bottom=0)
    panel.tick_params(labelsize=7)
    panel.spines[["top", "right"]].set_visible(False)
