"""A project's measures: the published ones over its listed pairs, and binary ones over all its true pairs."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Max, Sum

from norms.consistency import one_moment
from norms.measures import Measures
from norms.measures.pairs import binary_measures, listed_measures, pair_array
from norms.models import Entry, Origin, Project
from norms.sets.listers import Listers


class ProjectMeasures(NamedTuple):
    listed: Measures
    binary: Measures


def true_pairs(project: Project) -> np.ndarray:
    """Each once, as `pair_array` gives them. Call it inside `one_moment`."""
    types = dict(project.features.values_list("pk", "type"))
    entries = Entry.objects.current(project).filter(is_true=True)
    rows = entries.values_list("concept", "feature", "norm_set", "frequency", "type", "origin")
    listers = Listers(project)
    return pair_array(
        (concept, feature, listers.comparable(given, concept, source), origin == Origin.LISTED, type or types[feature])
        for concept, feature, source, given, type, origin in rows.iterator(10_000)
    )


def measure(project: Project) -> ProjectMeasures:
    """Call it inside `one_moment`."""
    pairs = true_pairs(project)
    return ProjectMeasures(listed_measures(pairs), binary_measures(pairs))


def remembered_measures(project: Project) -> ProjectMeasures:
    """For pages, which ask again and again. Verdicts show in the entries, and every other change in the history."""
    with one_moment():
        entries = Entry.objects.filter(concept__project=project)
        state = entries.aggregate(count=Count("pk"), ids=Sum("pk"))
        return _measured_at(project, *state.values(), *project.events.aggregate(Max("pk"), Max("at")).values())


@lru_cache(2)
def _measured_at(project: Project, *state: object) -> ProjectMeasures:
    return measure(project)
