from collections.abc import Iterable
from dataclasses import asdict

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, ManyToOneRel, OuterRef, QuerySet

from norms.errors import UserError
from norms.history import record
from norms.labels import MAX_LABEL_LENGTH, label_key, make_label
from norms.matrix import FeatureInfo
from norms.models import Feature, FeatureOrigin, Project

_BATCH = 500


def find_feature(project: Project, text: str) -> Feature | None:
    """The feature with this label or wording, followed through a merge."""
    features = project.features.select_related("merged_into").order_by("pk")
    feature = features.filter(key=label_key(text)).first() or features.filter(wording__iexact=text.strip()).first()
    return feature and (feature.merged_into or feature)


@transaction.atomic
def find_or_create_feature(*, project: Project, wording: str, by: User | None, type: str = "") -> Feature:
    wording = " ".join(wording.split())
    if not label_key(wording) or len(wording) > MAX_LABEL_LENGTH:
        raise UserError(f"Word the feature in 1 to {MAX_LABEL_LENGTH} characters.")
    if feature := find_feature(project, wording):
        return feature
    details = {"label": make_label(wording), "wording": wording, "type": type, "origin": FeatureOrigin.WRITTEN_IN}
    feature, _ = project.features.get_or_create(key=label_key(wording), defaults=details)
    record(project, by, f"added the feature “{wording}”")
    return feature


def store_features(project: Project, features: Iterable[FeatureInfo], origin: FeatureOrigin) -> dict[str, int]:
    """The id for each label, followed through a merge. Features that the project lacks are added, with this origin."""
    wanted = list(dict.fromkeys(features))
    ids: dict[str, int] = {}
    for start in range(0, len(wanted), _BATCH):
        keys = {info: label_key(info.label) for info in wanted[start : start + _BATCH]}
        stored = project.features.filter(key__in=keys.values())
        known = set(stored.values_list("key", flat=True))
        new = [Feature(project=project, key=key, origin=origin, **asdict(info)) for info, key in keys.items()]
        Feature.objects.bulk_create((feature for feature in new if feature.key not in known), ignore_conflicts=True)
        id_of = {key: kept or pk for key, pk, kept in stored.values_list("key", "pk", "merged_into")}
        ids |= {info.label: id_of[key] for info, key in keys.items()}
    return ids


def unused_features(features: QuerySet[Feature]) -> QuerySet[Feature]:
    """Keep those that no record points to, apart from records that say `keeps_features = False` and go with them."""
    for relation in Feature._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and getattr(relation.field.model, "keeps_features", True):
            uses = relation.field.model._default_manager.filter(**{relation.field.name: OuterRef("pk")})
            features = features.exclude(Exists(uses))
    return features


def check_mergeable(duplicate: Feature, kept: Feature) -> None:
    if duplicate == kept:
        raise UserError("A feature cannot be merged into itself: choose another.")
    if Feature.objects.merged().filter(pk__in=[duplicate.pk, kept.pk]).exists():
        raise UserError("One of these features has already been merged into another: undo that first.")
    if duplicate.duplicates.exists():
        raise UserError(f"Other features are merged into “{duplicate}”: undo that first, or merge the other way round.")
