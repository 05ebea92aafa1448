"""Choosing which of a concept's norm sets stands, and stating what a file could not."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Min, Q, QuerySet

from annotation.coding.samples.entries import renew_entries
from annotation.coding.samples.recounts import with_two_sources
from annotation.tasks.listing.words import lock_words
from modelling.models import SuggestionSource
from norms import bulk
from norms.errors import UserError
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, NormSet, Observation, Project, SetConcept, Source
from norms.projects.actions import lock_project
from norms.sets.entries import candidates
from norms.sets.summary import blended_concepts

# So many concepts change sets in a tenth of a second or so.
_CONCEPTS_A_BATCH = 200


def choose_set(*, norm_set: NormSet, by: User | None, concepts: QuerySet[Concept] | None = None) -> int:
    """Let this set's rows stand for these concepts, or for all that it lists. Return for how many that is new."""
    places = norm_set.listed_concepts.all()
    return _choose(norm_set.project, places if concepts is None else places.filter(concept__in=concepts), norm_set, by)


def choose_source(*, project: Project, concepts: QuerySet[Concept], use_sample: bool, by: User | None) -> int:
    """For published words that a file lists too, let either their lists or their oldest file's rows stand."""
    words = with_two_sources(project).filter(concept__in=concepts).exclude(in_set__stands=use_sample)
    kind = Source.Kind.SAMPLE if use_sample else Source.Kind.FILE
    places = candidates(SetConcept.objects.filter(concept__in=words.values("concept"), norm_set__kind=kind))
    oldest = places.values("concept").annotate(first=Min("pk")).values("first")
    name = "the lists collected here" if use_sample else "the imported rows"
    return _choose(project, SetConcept.objects.filter(pk__in=oldest), name, by)


@transaction.atomic
def continue_set(*, norm_set: NormSet, earlier: NormSet | None, by: User | None) -> None:
    """Make a file a later part of an earlier file's study or, with None, a study of its own."""
    lock_project(norm_set.project)
    study = study_continued(earlier) if earlier else None
    if not norm_set.is_file or (study and study >= norm_set.pk):
        raise UserError(f"“{norm_set}” can only continue a file that was imported before it.")
    if not NormSet.objects.filter(pk=norm_set.pk).exclude(continues=study).update(continues=study):
        return
    if study:
        norm_set.continuations.update(continues=study)
    else:
        norm_set.listed_concepts.update(chosen=False)
    study_rows = Observation.objects.filter(Q(norm_set=norm_set) | Q(norm_set__continues=study or norm_set))
    renew_entries(set(study_rows.values_list("concept", flat=True)))
    said = f"continues {earlier}" if earlier else "is a study of its own"
    record(norm_set.project, by, f"stated that {norm_set} {said}")


def study_continued(earlier: NormSet) -> int:
    if not earlier.is_file:
        raise UserError(f"“{earlier}” was collected here, and a file can only continue another file.")
    return earlier.study_id


@transaction.atomic
def state_listers(*, norm_set: NormSet, listers: int, by: User | None) -> None:
    if norm_set.listed_concepts.exclude(listers=listers).update(listers=listers):
        record(norm_set.project, by, f"stated that each concept of {norm_set} had {counted(listers, 'lister')}")


@transaction.atomic
def describe_source(
    *, source: Source | SuggestionSource, by: User | None, shareable: bool | None, model_written: bool | None = None
) -> None:
    """State whether releases may pass a source on, and whether a model wrote it. None leaves either as it is."""
    lock_project(source.project)
    source.refresh_from_db()
    if shareable is not None and shareable != source.shareable:
        source.shareable = shareable
        record(source.project, by, f"stated that {source} may {'' if shareable else 'not '}be passed on")
    if model_written is not None and model_written != source.model_written:
        source.model_written = model_written
        record(source.project, by, f"stated that {'a model' if model_written else 'no model'} wrote {source}")
    source.save(update_fields=["shareable", "model_written"])


def _choose(project: Project, places: QuerySet[SetConcept], name: object, by: User | None) -> int:
    """Each concept changes whole, in one of several short transactions."""
    changing = candidates(places).filter(Q(stands=False) | Q(concept__in=blended_concepts(project)))
    labels = list(changing.values_list("concept__label", flat=True))
    for ids in bulk.id_batches(changing, _CONCEPTS_A_BATCH):
        with transaction.atomic():
            lock_project(project)
            concepts = list(SetConcept.objects.filter(pk__in=ids).values_list("concept", flat=True))
            lock_words(concepts)
            SetConcept.objects.filter(concept__in=concepts).update(chosen=Q(pk__in=ids))
            renew_entries(concepts)
    if labels:
        which = f"“{labels[0]}”" if len(labels) == 1 else counted(len(labels), "concept")
        record(project, by, f"chose {name} for {which}")
    return len(labels)
