"""The database's norms as the science code wants them."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from operator import attrgetter

from norms.matrix import NormMatrix
from norms.models import Entry, Observation, Origin, Project, SetConcept, Source
from norms.models.entries import FROM_A_FILE
from norms.sets.calibration import collected_pairs
from norms.sets.entries import observed, strongest
from norms.sets.listers import Listers


def project_matrix(project: Project, *, for_training: bool = False) -> NormMatrix:
    """Every active concept and unmerged feature, in the order of their keys, so that equal norms give equal models.

    `for_training`: a concept that is being calibrated has only what was collected for it here, as a new word would.
    """
    concepts = sorted(project.concepts.active().defer("extra"), key=lambda concept: concept.key)
    features = sorted(project.features.unmerged().in_norms(), key=lambda feature: feature.key)
    row_of = {concept.pk: row for row, concept in enumerate(concepts)}
    column_of = {feature.pk: column for column, feature in enumerate(features)}
    hidden = {concept.pk for concept in concepts if concept.calibrating and for_training}
    listed, verified = [], []
    for concept, feature, origin, is_true, frequency in _pairs(project, hidden):
        if concept not in row_of or feature not in column_of:
            continue  # added since the labels were read; the next snapshot has it
        if origin == Origin.LISTED:
            listed.append((row_of[concept], column_of[feature], frequency or 1.0))
        else:
            verified.append((row_of[concept], column_of[feature], 1.0 if is_true else -1.0))
    return NormMatrix.build([c.info for c in concepts], [f.info for f in features], listed, verified)


def _pairs(project: Project, hidden: set[int]) -> Iterator[tuple[int, int, str, bool, float | None]]:
    listers = Listers(project)
    columns = ("concept", "feature", "norm_set", "origin", "frequency", "estimate", "judgement__is_true")
    entries = Entry.objects.current(project).values_list(*columns)
    for concept, feature, norm_set, origin, frequency, estimate, verdict in entries.iterator(10_000):
        if concept in hidden:
            continue
        if origin == Origin.LISTED:
            yield concept, feature, origin, True, listers.comparable(frequency, estimate, concept, norm_set)
        if verdict is not None:
            yield concept, feature, Origin.VERIFIED, verdict, None
    if hidden:
        for pair in collected_pairs(project.concepts.filter(pk__in=hidden)):
            yield pair.concept, pair.feature, pair.origin, pair.is_true, pair.standard_frequency


def imported_matrix(project: Project, concept_ids: Collection[int]) -> NormMatrix:
    """Return these concepts' listed rows from files, whether or not those stand: one study's for each concept."""
    in_files = SetConcept.objects.filter(concept__in=concept_ids, norm_set__kind=Source.Kind.FILE)
    studies: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    places = in_files.order_by("-stands", "pk").values_list("concept", "norm_set", "norm_set__continues")
    for concept, norm_set, continued in places:
        studies[concept][continued or norm_set].append(norm_set)
    sets = {concept: next(iter(own.values())) for concept, own in studies.items()}
    rows = observed(Observation.objects.filter(FROM_A_FILE, concept__in=concept_ids, origin=Origin.LISTED))
    pairs = strongest(row for row in rows if row.norm_set_id in sets[row.concept_id])
    concepts = sorted(project.concepts.filter(pk__in=sets).defer("extra"), key=attrgetter("key"))
    features = sorted(project.features.in_bulk({pair[1] for pair, _ in pairs}).values(), key=attrgetter("key"))
    row_of, column_of = ({each.pk: at for at, each in enumerate(side)} for side in (concepts, features))
    cells = [
        (row_of[concept], column_of[feature], row.estimate or row.frequency or 1.0)
        for ((concept, feature), _), row in pairs.items()
    ]
    return NormMatrix.build([each.info for each in concepts], [each.info for each in features], cells)
