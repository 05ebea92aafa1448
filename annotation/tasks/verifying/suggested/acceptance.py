"""How many of each source's suggestions were accepted. Quality, the API and a release all ask here."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count

from annotation.models import Reason
from annotation.rule import VERDICTS, State
from annotation.tasks.verifying.question_counts import asked_pairs
from modelling.suggestions.sources import source_names
from norms.models import FeatureOrigin, Project

MODEL_ALONE = ""


@dataclass
class Acceptance:
    key: str = MODEL_ALONE
    name: str = "The model alone"
    decided: int = 0
    accepted: int = 0
    # Of those, the pairs whose feature the norms lacked until it was suggested.
    new_decided: int = 0
    new_accepted: int = 0


def acceptance_by_source(project: Project) -> list[Acceptance]:
    """Count each source's verdicts.

    A pair counts for each source that suggested it. The list is empty until a suggested pair has a verdict.
    """
    reasons = [Reason.LIKELY, Reason.NEW, Reason.SUGGESTED]
    decided = asked_pairs(project).filter(state__in=VERDICTS, reason__in=reasons)
    rows: dict[str, Acceptance] = defaultdict(Acceptance)
    for keys, state, origin, count in decided.values_list("suggested_by", "state", "feature__origin").annotate(
        Count("pk")
    ):
        is_accepted, is_new = state == State.ACCEPTED, origin == FeatureOrigin.SUGGESTED
        for key in keys.split() or [MODEL_ALONE]:
            rows[key].decided += count
            rows[key].accepted += count * is_accepted
            rows[key].new_decided += count * is_new
            rows[key].new_accepted += count * (is_new and is_accepted)
    sources = []
    for key, name in source_names(project).items():
        if key in rows:
            rows[key].key, rows[key].name = key, name
            sources.append(rows[key])
    return [*sources, rows[MODEL_ALONE]] if sources and MODEL_ALONE in rows else sources
