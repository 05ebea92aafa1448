"""A project's measures: the published ones over its listed pairs, and binary ones over all its true pairs."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Max, Q, Sum, Value
from django.db.models.functions import Coalesce, NullIf

from norms.consistency import snapshot_read
from norms.measures import Measures
from norms.measures.pairs import binary_measures, listed_measures, pair_array
from norms.models import Entry, Origin, Project, SetConcept
from norms.sets.listers import Listers

# An entry's feature type: that of its row, or else its feature's.
OWN_TYPE = Coalesce(NullIf("type", Value("")), "feature__type")
_NONE = Q()


class ProjectMeasures(NamedTuple):
    listed: Measures
    binary: Measures


def true_pairs(project: Project, without: Q = _NONE) -> np.ndarray:
    """Return each true pair once, as `pair_array` gives them. Call it inside `snapshot_read`."""
    types = dict(project.features.values_list("pk", "type"))
    entries = Entry.objects.current(project).filter(~without, is_true=True)
    rows = entries.values_list("concept", "feature", "norm_set", "frequency", "estimate", "type", "origin")
    listers = Listers(project)
    return pair_array(
        (
            concept,
            feature,
            listers.comparable(count, estimate, concept, source),
            origin == Origin.LISTED,
            type or types[feature],
        )
        for concept, feature, source, count, estimate, type, origin in rows.iterator(10_000)
    )


def remembered_measures(project: Project) -> ProjectMeasures:
    """Return the measures, which are kept until the entries, the numbers of listers or the history change."""
    with snapshot_read():
        entries = Entry.objects.current(project).aggregate(Count("pk"), Sum("pk"), Sum("frequency"))
        listers = SetConcept.objects.filter(norm_set__project=project).aggregate(Sum("listers"))
        history = project.events.aggregate(Max("pk"), Max("at"))
        return _measured_at(project, *entries.values(), *listers.values(), *history.values())


@lru_cache(2)
def _measured_at(project: Project, *state: object) -> ProjectMeasures:
    pairs = true_pairs(project)
    return ProjectMeasures(listed_measures(pairs), binary_measures(pairs))
