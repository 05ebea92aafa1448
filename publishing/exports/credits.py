"""Whose rows an export passes on, on what terms, and whether they are only the demo's."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, QuerySet

from annotation.coding.samples.free_text import published_answers
from annotation.models import Proposal, Round
from annotation.rule import VERDICTS
from annotation.tasks.verifying.suggested.acceptance import Acceptance, acceptance_by_source
from modelling.models import SuggestionSource
from modelling.suggestions.sources import sources_with_keys
from norms import mcrae
from norms.formats.report import counted
from norms.formats.writers.table import Column, Table
from norms.models import Entry, Origin, Project, Source
from norms.models.entries import FROM_A_FILE
from norms.sets.summary import get_set
from publishing.exports.options import ExportOptions, Withheld, selected_pairs

DEMO_WARNING = "This project started from a model-written demo. No people listed its features: do not use it as data."
_DEMO_COLUMN = Column("sample_note", "string", DEMO_WARNING)
# What a file holds, by a key of its report.
_CONTENTS = {"new_lists": "raw answers", "new_values": "word variables"}


@dataclass(frozen=True)
class Credit:
    """A file that gave the project pairs."""

    source: Source
    has_listed: bool  # or else only judgements
    pairs_included: int
    is_withheld: bool = False

    @property
    def citations(self) -> list[str]:
        if mcrae.is_theirs(self.source):
            return [self.source.citation or mcrae.CITATION, mcrae.MATERIALS_CITATION]
        return [self.source.citation] if self.source.citation else []

    @property
    def notice(self) -> str:
        """What to tell whoever has these rows in a file."""
        if self.source.shareable or not self.pairs_included:
            return ""
        return (
            f"This includes {counted(self.pairs_included, 'pair')} from {self.source}, which may not be passed on. "
            "A release leaves them out."
        )


def source_credits(project: Project, options: ExportOptions) -> list[Credit]:
    """Credit each file whose rows stand in the norms or, for the export of one set, that file."""
    if options.set:
        imported: QuerySet = get_set(project, options.set).observations.filter(FROM_A_FILE)
        selected = imported
    else:
        imported = Entry.objects.filter(FROM_A_FILE, concept__project=project)
        selected = selected_pairs(project, options).filter(FROM_A_FILE)
    origins = set(imported.values_list("norm_set", "origin").distinct())
    if not options.set:  # a file may only have judged pairs that another lists
        judged = Entry.objects.filter(concept__project=project, judgement__norm_set__kind=Source.Kind.FILE)
        origins.update(judged.values_list("judgement__norm_set", "judgement__origin").distinct())
    included, withheld = dict(selected.values_list("norm_set").annotate(Count("pk"))), Withheld(project, options).files
    sources = project.sources.filter(pk__in={source for source, _ in origins}).defer("report").order_by("pk")
    return [
        Credit(source, (source.pk, Origin.LISTED) in origins, included.get(source.pk, 0), source.pk in withheld)
        for source in sources
    ]


def answer_credits(project: Project) -> list[Credit]:
    """Credit the files whose raw answers are behind the sample. They hold no pair of the norms."""
    sources = project.sources.filter(pk__in=published_answers(project).values("feature_list__source"))
    return [Credit(source, False, 0) for source in sources.defer("report").order_by("pk")]


def word_lists(project: Project, credits: list[Credit]) -> list[Source]:
    """Return the other files, which gave words and are no source of the norms."""
    others = project.sources.exclude(pk__in=[credit.source.pk for credit in [*credits, *answer_credits(project)]])
    return list(others.filter(pk__in=project.concepts.active().values("source")).defer("report").order_by("pk"))


def redistribution_notices(project: Project, options: ExportOptions) -> list[str]:
    return [credit.notice for credit in source_credits(project, options) if credit.notice]


def left_out(project: Project, options: ExportOptions) -> list[str]:
    """Name each part of the project's data that these options keep back."""
    withheld = Withheld(project, options)
    parts = []
    for source in project.sources.filter(pk__in=withheld.files).order_by("pk"):
        kind = next((name for key, name in _CONTENTS.items() if key in source.report), "rows")
        parts.append(f"the {kind} of {source}")
    if decided := withheld.questions.filter(state__in=VERDICTS, concept__withdrawn=False).count():
        keys = " ".join(withheld.questions.values_list("suggested_by", flat=True).distinct()).split()
        names = " or ".join(str(source) for source in sources_with_keys(project, keys))
        parts.append(f"{counted(decided, 'judged pair')} that only {names} suggested")
    return parts


class Suggester(NamedTuple):
    source: SuggestionSource
    acceptance: Acceptance


def suggesters(project: Project) -> list[Suggester]:
    """Return the sources that raised a question which was answered, or that helped to rank a round with one."""
    if not project.suggestion_sources.exists():
        return []
    proposals = Proposal.objects.filter(project=project, concept__withdrawn=False)
    judged = proposals.exclude(yes=0, no=0, unsure=0) | proposals.filter(state__in=VERDICTS)
    raised = judged.exclude(suggested_by="").values_list("suggested_by", flat=True).distinct()
    ranked = Round.objects.filter(pk__in=judged.values("round")).values_list("report__suggestion_sources", flat=True)
    keys = {key for keys in raised for key in keys.split()} | {key for keys in ranked for key in keys or ()}
    acceptance = {row.key: row for row in acceptance_by_source(project)}
    return [Suggester(one, acceptance.get(one.key, Acceptance())) for one in sources_with_keys(project, keys)]


def marked(table: Table, project: Project) -> Table:
    """Add a column that says that the demo project's rows are not data."""
    return table.with_constant(_DEMO_COLUMN, "model-written sample") if project.is_demo else table


def file_stem(project: Project) -> str:
    return f"{project.slug}-model-written" if project.is_demo and "model-written" not in project.slug else project.slug
