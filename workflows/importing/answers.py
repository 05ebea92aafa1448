"""Answers that were collected elsewhere."""

from django.contrib.auth.models import User
from django.db import transaction

from annotation.models import FeatureList, Rater, RawAnswer
from annotation.models.listing import RepeatedList
from annotation.tasks.listing.lists import count_characters, fingerprint
from annotation.tasks.listing.words import add_listing_words, report_changed_lists
from norms import bulk
from norms.errors import UserError
from norms.formats import ReadOptions
from norms.formats.answers import AnswerTable, TypingCounts
from norms.formats.report import counted
from norms.history import record
from norms.models import Concept, Project, Source
from norms.projects.actions import lock_project
from norms.sources import Provenance
from workflows.importing.new_lists import NewLists, list_digest

_BATCH = 2000


@transaction.atomic
def import_answers(*, project: Project, table: AnswerTable, provenance: Provenance, by: User | None) -> dict:
    """Store the lists that the project lacks, all or none, and report. Words that it lacks are added as new words."""
    lock_project(project)
    new = NewLists(project, table)
    report = new.report
    if not new.lists:
        return report
    _refuse_second_reading(project, provenance)
    # An ID in a note would outlive the erasure of its person.
    source = provenance.store(project, by, {**report, "warnings": [], "knows_repeats": True})
    bulk.insert_like(RepeatedList(source=source), ("feature_list_id", "line"), new.repeated_lines().items())
    concept_ids = _store_concepts(new, source)
    _store_lists(new, source, concept_ids, _store_raters(new, source))
    add_listing_words(project, set(concept_ids.values()))
    report_changed_lists(project.pk, set(concept_ids.values()))
    record(project, by, f"imported {counted(len(new.lists), 'list')} of answers from {source.name}")
    return report


def _refuse_second_reading(project: Project, provenance: Provenance) -> None:
    """Refuse the same rows split in another way, which would pass for other people's lists."""
    options = provenance.options or ReadOptions()
    for report in project.sources.filter(sha256=provenance.sha256).values_list("report", flat=True):
        earlier = ReadOptions(**report.get("options", {}))
        if "new_lists" in report and (earlier.sheet, earlier.where) == (options.sheet, options.where):
            raise UserError(
                "This file has been imported already, and was read in another way. "
                "An admin can take that import back on the Import page."
            )


def _store_concepts(new: NewLists, source: Source) -> dict[str, int]:
    """Add the new words with the questions about them, and return the id of each list's word."""
    for concept in new.new_words:
        concept.source = source
    for match, _ in new.doubts.matches:
        match.source = source
    Concept.objects.bulk_create(new.new_words, batch_size=_BATCH)
    new.doubts.save()
    concepts = new.concepts | {concept.label: concept for concept in new.new_words}
    return {each.concept: concepts[each.concept].pk for each in new.lists}


def _store_raters(new: NewLists, source: Source) -> dict[str, int]:
    first_lists = {each.participant: each for each in reversed(new.lists)}
    people = [person for person in reversed(first_lists) if person and person not in new.rater_ids]
    raters = [Rater(project=new.project, source=source, imported_id=person) for person in people]
    _make_pseudonyms_unique(new.project, raters)
    Rater.objects.bulk_create(raters, batch_size=_BATCH)
    # Once a person is erased, this is how a longer export of the same survey is kept from bringing them back.
    source.report["first_lists"] = {list_digest(new.project, first_lists[each.imported_id]): each.pk for each in raters}
    source.save(update_fields=["report"])
    return new.rater_ids | {rater.imported_id: rater.pk for rater in raters}


def _make_pseudonyms_unique(project: Project, raters: list[Rater]) -> None:
    """Draw a pseudonym again where it is taken, as it may be among thousands that are drawn at once."""
    taken = set(project.raters.values_list("pseudonym", flat=True))
    for rater in raters:
        while rater.pseudonym in taken:
            rater.pseudonym = Rater().pseudonym
        taken.add(rater.pseudonym)


def _store_lists(new: NewLists, source: Source, concept_ids: dict[str, int], rater_ids: dict[str, int]) -> None:
    template = FeatureList(state=FeatureList.State.LISTED, source=source)
    lists = (
        (
            *(concept_ids[each.concept], rater_ids.get(each.participant), each.line),
            *(fingerprint(each.answers), count_characters(each.answers), *each.typing),
        )
        for each in new.lists
    )
    columns = ("concept_id", "rater_id", "line", "fingerprint", "characters", *TypingCounts._fields)
    bulk.insert_like(template, columns, lists)
    ids = source.lists.order_by("pk").values_list("pk", flat=True)
    answers = (
        (pk, position, text)
        for pk, each in zip(list(ids), new.lists, strict=True)
        for position, text in enumerate(each.answers, start=1)
    )
    bulk.insert_like(RawAnswer(), ("feature_list_id", "position", "text"), answers)
    if len(new.lists) > _BATCH:
        bulk.refresh_statistics(FeatureList, RawAnswer)
