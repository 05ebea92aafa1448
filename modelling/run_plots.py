"""The lines of the plots on the model's pages."""

from collections.abc import Sequence
from typing import Any

from modelling.models import Run
from norms.templatetags.plots import Line

MOST_POINTS = 300
GREY = 1
#: The series colours other than grey, which is kept for baselines.
MODEL_COLOURS = (0, 2, 3, 4, 5, GREY)


def loss_lines(run: Run) -> list[Line]:
    points = list(enumerate(run.losses, start=1))
    return [Line("Loss", points[:: len(points) // MOST_POINTS + 1])] if len(points) > 1 else []


def reliability_lines(run: Run) -> list[Line]:
    points = [(100 * confidence, 100 * observed) for confidence, observed, _ in run.held_out.get("reliability", [])]
    perfect = Line("Perfect", [(0, 0), (100, 100)], dashed=True)
    return [Line(f"Run {run.number}", points, dots=True), perfect] if points else []


def study_lines(outcomes: Sequence[dict[str, Any]], measure: str, first_round: int) -> list[Line]:
    lines = []
    for colour, outcome in zip(MODEL_COLOURS, outcomes, strict=False):
        retrained, kept = (list(enumerate(one[measure], first_round)) for one in (outcome, outcome["never_retrained"]))
        lines.append(Line(outcome["model"], retrained, dots=True, colour=colour))
        lines.append(Line(f"{outcome['model']}, never retrained", kept, dashed=True, colour=colour))
    return lines
