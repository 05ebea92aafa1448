"""Taking back an import, as long as nothing has been built on it.

What a later file holds too passes to that file first, so that it stays whole.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Subquery

from annotation import models as annotation
from annotation.coding.codebook import delete_unused_features
from annotation.coding.samples.entries import renew_entries
from annotation.coding.words import recount_groups
from annotation.tasks.listing.words import report_changed_lists
from annotation.tasks.verifying.verdicts import refresh_askable
from modelling.models import Suggestion, SuggestionSource
from norms import bulk
from norms.errors import UserError
from norms.features import unused_features
from norms.formats.report import counted
from norms.history import record
from norms.jobs import job_models
from norms.models import (
    Concept,
    Entry,
    Feature,
    FeatureOrigin,
    JobState,
    NormSet,
    Observation,
    SetConcept,
    Source,
    WordMatch,
)
from norms.models.entries import FROM_A_FILE
from norms.projects.actions import lock_project
from norms.sets.entries import candidates

# Rows that only follow from a file's own rows, and so go with them.
DERIVED_ROWS: dict[type[models.Model], Q] = {
    NormSet: Q(),
    Entry: Q(),
    Observation: FROM_A_FILE,
    SetConcept: FROM_A_FILE,
    annotation.Code: Q(confirmed_at=None),
    annotation.AnswerReview: Q(reviewed_by=None, state="waiting"),
    annotation.CodeGroup: Q(),
    annotation.CodingPrompt: Q(),
    annotation.CodingWord: Q(),
    annotation.DuplicatePair: Q(),
    annotation.Expectation: Q(),
    annotation.ListingWord: Q(wanted=0),
    annotation.Picture: Q(current=False),
    annotation.QuotedAnswer: Q(),
    annotation.RawAnswer: Q(),
    annotation.SpellingFlag: Q(),
    # A model's lists come back from its stored replies. Other suggestions hold an import until they are removed.
    Suggestion: Q(source__kind=SuggestionSource.Kind.LANGUAGE_MODEL),
}
# For records that no page names, the work that they belong to. Other records are counted under their own names.
_RECORDS_OF_WORK: dict[str, list[type[models.Model]]] = {
    "a word list that has some of its words": [WordMatch],
    "what was listed or verified here about its words": [Observation, SetConcept],
    "the choice of its words for listing": [annotation.ListingWord],
    "coding that someone has done": [
        annotation.Code,
        annotation.CodeChange,
        annotation.CodingStep,
        annotation.AuditedCode,
    ],
    "a published sample": [annotation.SampleWord, annotation.PublishedCode, annotation.AnswerReview],
    "a block that has some of its words": [annotation.BlockWord],
    "words that people have been shown": [annotation.Assignment, annotation.Question],
    "features that raters have written in": [annotation.WriteIn],
    "a study that was exported to Qualtrics or jsPsych": [annotation.OfflineScreen, annotation.OfflineResult],
    "the exclusion of one of its participants": [annotation.Recount],
}
WORK_OF = {model: work for work, records in _RECORDS_OF_WORK.items() for model in records}
_BATCH = 2000


class Consequences(NamedTuple):
    dependents: list[str]  # what would lose its ground, in words for the admin
    concepts: int  # the words that only this file has
    replaced: int  # the concepts for which another set will stand
    withdrawn: int  # the words that it brought back, and that will be withdrawn again


def contents_of(source: Source) -> str:
    """Return what the file holds, such as "12 pairs", or "" for a source that is no import of pairs or answers."""
    counts = {noun: source.report.get(f"new_{noun}s") for noun in ("pair", "value", "list", "example")}
    if "is_new" in source.report:  # a set that was stored whole
        counts["pair"] = source.report["pairs"]
    return next((counted(count, noun) for noun, count in counts.items() if count), "")


@transaction.atomic
def consequences_of(source: Source) -> Consequences:
    """Work out what taking the import back would do, by starting on it and rolling that back."""
    consequences = _hand_over(Source.objects.get(pk=source.pk))
    transaction.set_rollback(True)
    return consequences


@transaction.atomic
def take_back_import(*, source: Source, by: User | None) -> None:
    """Delete a file's rows, and the words and features that only it brought."""
    project = source.project
    lock_project(project)
    if not (current := project.sources.filter(pk=source.pk).first()):
        return
    source = current
    if not (contents := contents_of(source)):
        raise UserError(f"“{source}” is not an import that can be taken back; withdraw words on the New words page.")
    if dependents := _hand_over(source).dependents:
        raise UserError(f"“{source}” cannot be taken back, as this depends on it: {'; '.join(dependents)}.")
    _delete_lists(source)
    _delete_set(source)
    source.concepts.all().delete()
    record(project, by, f"took back the import of {source.name}, with its {contents}")
    source.delete()
    delete_unused_features(project)
    if project.is_demo and not project.concepts.exists():
        project.is_demo = False
        project.save(update_fields=["is_demo"])


def _hand_over(source: Source) -> Consequences:
    """Pass on what other files hold too, and report on the rest."""
    rows = Observation.objects.filter(norm_set=source.pk)
    dependents = [*_later_work(source), *_calibration(rows)] if rows.exists() else []
    dependents += [
        f"“{later}”, of which only the rows that the project lacked were stored: take that back and import it again"
        for later in _later_partial_files(source)
    ]
    _hand_over_lists(source)
    _hand_over_concepts(source)
    _hand_over_study(source)
    others = candidates(SetConcept.objects.exclude(norm_set=source.pk))
    standing = SetConcept.objects.filter(norm_set=source.pk, stands=True)
    return Consequences(
        dependents=list(dict.fromkeys([*dependents, *_records_about(source)])),
        concepts=source.concepts.count(),
        replaced=standing.filter(concept__in=others.values("concept")).count(),
        withdrawn=len(source.report.get("restored", [])),
    )


def _calibration(rows: QuerySet[Observation]) -> list[str]:
    is_drawn = rows.filter(concept__drawn_at__isnull=False).exists()
    return ["the calibration sample, which was drawn from its concepts"] if is_drawn else []


def _later_partial_files(source: Source) -> Iterator[Source]:
    """Yield the files that an earlier version stored without the rows that this one already held."""
    later = source.project.sources.filter(pk__gt=source.pk).order_by("pk")
    if Observation.objects.filter(norm_set=source.pk).exists():
        yield from later.filter(normset__is_partial=True)
    if source.lists.exists():
        for each in later.filter(report__has_key="new_lists").exclude(report__has_key="knows_repeats"):
            if each.report["new_lists"] < each.report["lists"]:
                yield each


def _hand_over_lists(source: Source) -> None:
    repeats = annotation.RepeatedList.objects.filter(feature_list=OuterRef("pk")).order_by("source")
    heir, line = (Subquery(repeats.values(name)[:1]) for name in ("source", "line"))
    source.lists.filter(Exists(repeats)).update(source=heir, line=line)
    annotation.RepeatedList.objects.filter(source=F("feature_list__source")).delete()
    later_lists = annotation.FeatureList.objects.filter(rater=OuterRef("pk")).exclude(source=source).order_by("source")
    source.raters.filter(Exists(later_lists)).update(source=Subquery(later_lists.values("source")[:1]))
    others = source.project.sources.filter(report__has_key="new_lists").exclude(pk=source.pk)
    if other := others.order_by("pk").last():  # so that no later file brings an erased person back
        source.raters.filter(withdrawn=True).update(source=other)
    source_of = dict(source.project.raters.filter(source__in=others).values_list("pk", "source"))
    for each in others:
        inherited = {
            key: pk for key, pk in source.report.get("first_lists", {}).items() if source_of.get(pk) == each.pk
        }
        if inherited:
            each.report["first_lists"] = each.report.get("first_lists", {}) | inherited
            each.save(update_fields=["report"])


def _hand_over_concepts(source: Source) -> None:
    in_other_files = Observation.objects.filter(FROM_A_FILE).exclude(norm_set=source.pk).order_by("norm_set")
    imported_lists = annotation.FeatureList.objects.filter(source__isnull=False).exclude(source=source)
    for rows, column in ((in_other_files, "norm_set"), (imported_lists.order_by("source"), "source")):
        heirs = rows.filter(concept=OuterRef("pk")).values(column)
        source.concepts.filter(Exists(heirs)).update(source=Subquery(heirs[:1]))
    for concept in list(source.report.get("restored", [])):
        if heir := Source.objects.filter(pk__in=in_other_files.filter(concept=concept).values("norm_set")).first():
            source.report["restored"].remove(concept)
            heir.report.setdefault("restored", []).append(concept)
            heir.save(update_fields=["report"])


def _hand_over_study(source: Source) -> None:
    """The study goes on under its next file, and stands where it stood."""
    stood = SetConcept.objects.filter(norm_set=source.pk, stands=True).values("concept")
    SetConcept.objects.filter(concept__in=stood, stands=True).update(chosen=True)
    continuing = NormSet.objects.filter(continues=source.pk)
    if first := continuing.order_by("pk").first():
        continuing.exclude(pk=first.pk).update(continues=first)
        continuing.update(continues=None)


def _delete_lists(source: Source) -> None:
    concept_ids = set(source.lists.values_list("concept", flat=True))
    annotation.CodingPrompt.objects.filter(quoted__answer__feature_list__source=source).delete()
    source.lists.all().delete()
    report_changed_lists(source.project_id, concept_ids)
    recount_groups(concept_ids)
    for batch in bulk.batches(concept_ids, _BATCH):
        annotation.ListingWord.objects.filter(concept__in=batch, wanted=0, concept__lists=None).delete()


def _delete_set(source: Source) -> None:
    rows = Observation.objects.filter(norm_set=source.pk)
    concepts, features = (set(rows.values_list(name, flat=True)) for name in ("concept", "feature"))
    rows.delete()
    SetConcept.objects.filter(norm_set=source.pk).delete()
    renew_entries(concepts)
    for batch in bulk.batches(source.report.get("restored", []), _BATCH):
        Concept.objects.filter(pk__in=batch).update(withdrawn=True)
        refresh_askable(annotation.Proposal.objects.filter(concept__in=batch))
    for batch in bulk.batches(features, _BATCH):
        unused_features(Feature.objects.filter(pk__in=batch, origin=FeatureOrigin.IMPORTED).unmerged()).delete()


def _records_about(source: Source) -> Iterator[str]:
    """Whatever points at the file's rows, in any app, and neither came with the file nor is derived from them."""
    counts = Counter[type[models.Model]]()
    unvisited: list[QuerySet] = [Source.objects.filter(pk=source.pk)]
    visited: set[type[models.Model]] = {Source}
    while unvisited:
        rows = unvisited.pop()
        for related, field in _references_to(rows.model):
            found = related._base_manager.filter(**{f"{field}__in": rows})
            own = _own_rows(related, source)
            counts[related] = max(counts[related], found.exclude(pk__in=own).count())
            if related not in visited and found.filter(pk__in=own).exists():
                visited.add(related)
                unvisited.append(found.filter(pk__in=own) if related in DERIVED_ROWS else own)
    for model, count in (+counts).items():
        name = model._meta.verbose_name_plural if count > 1 else model._meta.verbose_name
        yield WORK_OF.get(model) or f"{count:,} {name} about its words or answers"


def _references_to(model: type[models.Model]) -> list[tuple[type[models.Model], str]]:
    relations = (each for each in model._meta.get_fields(include_hidden=True) if isinstance(each, models.ManyToOneRel))
    return [(relation.field.model, relation.field.name) for relation in relations]


def _later_work(source: Source) -> Iterator[str]:
    for model in job_models():
        if model.keeps_the_norms:
            # Work that was asked for before the import may still have read the norms after it.
            later = Q(finished_at=None) | Q(finished_at__gte=source.created_at)
            jobs = model.objects.filter(later, project=source.project_id)
            for job in jobs.exclude(state__in=[JobState.FAILED, JobState.CANCELLED]).order_by("pk"):
                yield f"“{job}”, a {model._meta.verbose_name} that was made with its rows"


def _own_rows(model: type[models.Model], source: Source) -> QuerySet:
    rows = model._base_manager.all()
    if model in DERIVED_ROWS:
        return rows.filter(DERIVED_ROWS[model])
    return rows.filter(source=source) if (model, "source") in _references_to(Source) else rows.none()
