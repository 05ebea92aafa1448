"""The features that answers can be coded as: those of the norms, and the new ones that coding has put forward."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Length

from annotation.models import CodingSettings
from annotation.tasks.verifying.verdicts import refresh_askable
from modelling.coder import FeatureStyle, get_language
from norms.errors import UserError
from norms.features import find_feature, store_features, unused_features
from norms.history import record
from norms.labels import MAX_LABEL_LENGTH, label_key, make_label
from norms.matrix import FeatureInfo
from norms.models import Feature, FeatureOrigin, Project


def codebook(project: Project) -> QuerySet[Feature]:
    in_use = Q(pk__in=project.features.in_norms()) | Q(origin=FeatureOrigin.LISTED_HERE)
    return project.features.unmerged().filter(in_use)


def search_codebook(project: Project, typed: str, limit: int) -> list[Feature]:
    """The features that hold every typed word, shortest first."""
    features = codebook(project)
    for word in label_key(typed).split():
        features = features.filter(Q(key__contains=word) | Q(wording__icontains=word))
    return list(features.order_by(Length("wording"), "wording")[:limit]) if typed.strip() else []


def feature_types(project: Project) -> list[str]:
    return list(project.features.exclude(type="").order_by("type").values_list("type", flat=True).distinct())


def feature_for(project: Project, wording: str) -> Feature:
    """The feature with this wording or label, or else a new one, labelled and typed like the project's others."""
    wording = " ".join(wording.split())
    if not wording or len(wording) > MAX_LABEL_LENGTH:
        raise UserError(f"Word the feature in 1 to {MAX_LABEL_LENGTH} characters.")
    if feature := find_feature(project, wording):
        return feature
    known = [FeatureInfo(*row) for row in project.features.in_norms().values_list("label", "wording", "type")]
    styled = FeatureStyle(known, get_language(CodingSettings.of(project).language or "en")).feature(wording)
    # The style also tidies what a lister typed, but a coder's wording is meant as it is.
    label = styled.label if label_key(styled.wording) == label_key(wording) else make_label(wording)
    (pk,) = store_features(project, [FeatureInfo(label, wording, styled.type)], FeatureOrigin.LISTED_HERE).values()
    return project.features.get(pk=pk)


def delete_unused_features(project: Project) -> None:
    """A new feature is worded as someone's answer was, so it goes when the last use of it does."""
    unused_features(project.features.filter(origin=FeatureOrigin.LISTED_HERE)).delete()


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
