"""The queue of features that probably say the same. Each duplicate fakes a distinguishing feature."""

from collections import defaultdict
from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import CodeGroup, CodingSettings, DuplicatePair, DuplicateSearch
from modelling.coder import detect_language, get_language
from norms import bulk, jobs
from norms.models import Feature, NormSet, Observation, Project, Source
from norms.models.jobs import ACTIVE_STATES
from norms.projects.actions import lock_project

_SIDES = ("kept", "duplicate")


@transaction.atomic
def start_search(*, project: Project, by: User | None, queue: bool = True) -> DuplicateSearch:
    lock_project(project)
    job, is_new = DuplicateSearch.objects.get_or_create(
        project=project, state__in=ACTIVE_STATES, defaults={"created_by": by}
    )
    if is_new and queue:
        jobs.enqueue(job)
    return job


def search_duplicates(attempt: jobs.Attempt[DuplicateSearch]) -> None:
    """Compare the features of all the sets, and those of the coding that two people gave for one word."""
    from modelling.coder.duplicates import likely_duplicates

    project = attempt.job.project
    attempt.progress("Reading the features", 0, 0)
    holdings = _holdings(project)
    used = set().union(*holdings.values())
    features = {each.pk: each for each in project.features.unmerged().order_by("key") if each.pk in used}
    infos = {feature.info: pk for pk, feature in features.items()}
    language = CodingSettings.of(project).language or detect_language(info.wording for info in infos)
    labels = {holder: {features[pk].label for pk in ids if pk in features} for holder, ids in holdings.items()}
    found = likely_duplicates(list(infos), get_language(language), labels, attempt.progress)
    pairs = DuplicatePair.objects.filter(kept__project=project)
    with attempt.finishing():
        pairs.filter(is_distinct=False).delete()
        distinct = set(map(frozenset, pairs.values_list("kept", "duplicate")))
        still_there = set(project.features.values_list("pk", flat=True))
        rows = [(infos[pair.one], infos[pair.other], pair.score, False) for pair in found]
        new = (row for row in rows if frozenset(row[:2]) not in distinct and still_there.issuperset(row[:2]))
        bulk.insert_rows(DuplicatePair, ("kept_id", "duplicate_id", "score", "is_distinct"), new)
        DuplicateSearch.objects.filter(project=project, pk__lt=attempt.job.pk).delete()


def open_pairs(project: Project, norm_set: NormSet | None = None) -> QuerySet[DuplicatePair]:
    """Return the undecided pairs, likeliest first. With a set, those that join one of its wordings to another's."""
    pairs = DuplicatePair.objects.filter(kept__project=project, is_distinct=False)
    pairs = pairs.filter(kept__merged_into=None, duplicate__merged_into=None)
    # A feature that others are merged into cannot itself be merged, so one of the two must have none.
    has_kept, has_duplicate = (Exists(Feature.objects.filter(merged_into=OuterRef(side))) for side in _SIDES)
    if norm_set:
        in_set = [Exists(norm_set.observations.filter(feature=OuterRef(side))) for side in _SIDES]
        pairs = pairs.filter(in_set[0] & ~in_set[1] | ~in_set[0] & in_set[1])
    return pairs.exclude(has_kept & has_duplicate).select_related(*_SIDES).order_by("-score", "pk")


def keep_apart(*, project: Project, pair_ids: Collection[int]) -> int:
    """Record that these pairs differ, so that no search offers them again."""
    return DuplicatePair.objects.filter(kept__project=project, pk__in=pair_ids).update(is_distinct=True)


def _holdings(project: Project) -> dict[str, set[int]]:
    """Return the feature ids of each concept in each file, and in the coding.

    One study that gives a concept both features has told them apart. Two studies have not.
    """
    holdings = defaultdict(set)
    rows = Observation.objects.filter(concept__project=project, concept__withdrawn=False, is_true=True)
    rows = rows.filter(Q(norm_set=None) | Q(norm_set__kind=Source.Kind.FILE))
    for norm_set, concept, feature, kept in rows.values_list("norm_set", "concept", "feature", "feature__merged_into"):
        holdings[f"{concept} in set {norm_set}"].add(kept or feature)
    groups = CodeGroup.objects.filter(concept__project=project, concept__withdrawn=False, listers__gt=1)
    for pk, concept, feature, confirmed in groups.values_list("pk", "concept", "feature", "confirmed"):
        holdings[f"{concept} as coded" if confirmed else f"group {pk}"].add(feature)
    return holdings
