"""The features that answers can be coded as: those of the norms, and the new ones that coding has put forward."""

from collections.abc import Collection

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Length

from annotation.models import CodeGroup, CodingSettings
from annotation.tasks.verifying.verdicts import refresh_askable
from modelling.coder import FeatureStyle, get_language
from norms import bulk
from norms.errors import UserError
from norms.features import find_feature, store_features, unused_features
from norms.history import record
from norms.labels import MAX_LABEL_LENGTH, label_key, make_label
from norms.matrix import FeatureInfo
from norms.models import Concept, Entry, Feature, FeatureOrigin, Project

_FEATURES_THAT_SHOW_A_STYLE = 3000
_HOLDERS_NAMED = 4


def codebook(project: Project) -> QuerySet[Feature]:
    in_use = Q(pk__in=project.features.in_norms()) | Q(origin=FeatureOrigin.LISTED_HERE)
    return project.features.unmerged().filter(in_use)


def search_codebook(project: Project, typed: str, limit: int) -> list[Feature]:
    """Return the features that hold every typed word, shortest first."""
    features = codebook(project)
    for word in label_key(typed).split():
        features = features.filter(Q(key__contains=word) | Q(wording__icontains=word))
    return list(features.order_by(Length("wording"), "wording")[:limit]) if typed.strip() else []


def feature_types(project: Project) -> list[str]:
    return list(project.features.exclude(type="").order_by("type").values_list("type", flat=True).distinct())


def feature_for(project: Project, wording: str) -> Feature:
    """Return the feature with this wording or label, or else add one."""
    if wording.strip() and (feature := find_feature(project, " ".join(wording.split()))):
        return feature
    (pk,) = store_features(project, [styled_feature(project, wording)], FeatureOrigin.LISTED_HERE).values()
    return project.features.get(pk=pk)


def styled_feature(project: Project, wording: str) -> FeatureInfo:
    """Label and type a coder's wording like the project's other features."""
    wording = " ".join(wording.split())
    if not label_key(wording) or len(wording) > MAX_LABEL_LENGTH:
        raise UserError(f"Word the feature in 1 to {MAX_LABEL_LENGTH} characters.")
    oldest = project.features.in_norms().order_by("pk")[:_FEATURES_THAT_SHOW_A_STYLE]
    known = [FeatureInfo(*row) for row in oldest.values_list("label", "wording", "type")]
    styled = FeatureStyle(known, get_language(CodingSettings.of(project).language or "en")).feature(wording)
    # The style also tidies what a lister typed, but a coder's wording is meant as it is.
    label = styled.label if label_key(styled.wording) == label_key(wording) else make_label(wording)
    return FeatureInfo(label, wording, styled.type)


def holders_of(feature_ids: Collection[int], but: Concept | None = None) -> dict[int, str]:
    """Name for each feature some of the words that have it, in the norms or in the coding."""
    active = Concept.objects.active().exclude(pk=but.pk if but else 0)
    named = {}
    for pk in feature_ids:
        listed = Entry.objects.filter(feature=pk, is_true=True).values("concept")
        coded = CodeGroup.objects.filter(feature=pk).values("concept")
        holders = active.filter(pk__in=listed.union(coded))
        words = [str(concept) for concept in holders.only("word", "sense").order_by("pk")[: _HOLDERS_NAMED + 1]]
        more = f" and {holders.count() - _HOLDERS_NAMED:,} more" if len(words) > _HOLDERS_NAMED else ""
        named[pk] = ", ".join(words[:_HOLDERS_NAMED]) + more
    return named


def delete_unused_features(project: Project, among: Collection[int] | None = None) -> None:
    """A new feature is worded as someone's answer was, so it goes when the last use of it does."""
    features = project.features.filter(origin=FeatureOrigin.LISTED_HERE)
    for some in [features] if among is None else (features.filter(pk__in=ids) for ids in bulk.batches(among, 500)):
        # One that others are merged into is in use until those have gone.
        unused_features(some.merged()).delete()
        unused_features(some).delete()


@transaction.atomic
def reword_feature(*, feature: Feature, wording: str, type: str, by: User) -> None:
    """The label stays as imported, and earlier votes keep the wording that they answered."""
    Feature.objects.filter(pk=feature.pk).update(wording=wording, type=type)
    record(
        feature.project, by, f"changed “{feature}” ({feature.type or 'no type'}) to “{wording}” ({type or 'no type'})"
    )


@transaction.atomic
def set_retired(*, feature: Feature, retired: bool, by: User) -> None:
    if Feature.objects.filter(pk=feature.pk, retired=not retired).update(retired=retired):
        refresh_askable(feature.proposals.all())
        record(feature.project, by, f"retired “{feature}” from proposals" if retired else f"brought “{feature}” back")
