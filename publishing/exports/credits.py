"""Whose rows an export passes on, and on what terms."""

from dataclasses import dataclass

from django.db.models import Count, QuerySet

from annotation.coding.samples.free_text import published_answers
from annotation.models import Proposal, Round
from annotation.rule import VERDICTS
from annotation.tasks.verifying.suggested.acceptance import Acceptance, acceptance_by_source
from modelling.models import SuggestionSource
from modelling.suggestions.sources import sources_with_keys
from norms import mcrae
from norms.formats.report import counted
from norms.models import Entry, Origin, Project, Source
from norms.models.entries import FROM_A_FILE
from norms.sets.summary import get_set
from publishing.exports.options import ExportOptions, selected_pairs


@dataclass(frozen=True)
class Credit:
    """A file that gave the project pairs."""

    source: Source
    has_listed: bool  # or else only judgements
    pairs_included: int

    @property
    def citations(self) -> list[str]:
        if mcrae.is_theirs(self.source):
            return [self.source.citation or mcrae.CITATION, mcrae.MATERIALS_CITATION]
        return [self.source.citation] if self.source.citation else []

    @property
    def notice(self) -> str:
        """For whoever is about to pass these rows on."""
        if not self.pairs_included:
            return ""
        rows = f"{counted(self.pairs_included, 'pair')} from {self.source}"
        if mcrae.is_theirs(self.source):
            return f"This includes {rows}. {mcrae.REDISTRIBUTION}"
        return f"This includes {rows}, whose terms are: {self.source.terms}" if self.source.terms else ""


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
    included = dict(selected.values_list("norm_set").annotate(Count("pk")))
    sources = project.sources.filter(pk__in={source for source, _ in origins}).defer("report").order_by("pk")
    return [Credit(source, (source.pk, Origin.LISTED) in origins, included.get(source.pk, 0)) for source in sources]


def answer_credits(project: Project) -> list[Credit]:
    """The files whose raw answers are behind the sample. They hold no pair of the norms."""
    sources = project.sources.filter(pk__in=published_answers(project).values("feature_list__source"))
    return [Credit(source, False, 0) for source in sources.defer("report").order_by("pk")]


def word_lists(project: Project, credits: list[Credit]) -> list[Source]:
    """The other files: they gave words, and are no source of the norms."""
    others = project.sources.exclude(pk__in=[credit.source.pk for credit in [*credits, *answer_credits(project)]])
    return list(others.filter(pk__in=project.concepts.active().values("source")).defer("report").order_by("pk"))


def redistribution_notices(project: Project, options: ExportOptions) -> list[str]:
    notices = [credit.notice for credit in source_credits(project, options)]
    return list(filter(None, [*notices, *(suggester.notice for suggester in suggesters(project))]))


def notices_by_choice(project: Project) -> dict[str, list[str]]:
    """For a page that offers the options, and shows the notices of the one that is ticked."""
    if not project.sources.exists():
        return {}
    return {
        "everything": redistribution_notices(project, ExportOptions()),
        "additions": redistribution_notices(project, ExportOptions(additions_only=True)),
    }


@dataclass(frozen=True)
class Suggester:
    source: SuggestionSource
    acceptance: Acceptance

    @property
    def notice(self) -> str:
        """For whoever is about to pass its phrases on."""
        if not (self.acceptance.decided and self.source.terms):
            return ""
        pairs = counted(self.acceptance.decided, "judged pair")
        return f"{self.source} suggested {pairs}. Its terms are: {' '.join(self.source.terms)}"


def suggesters(project: Project) -> list[Suggester]:
    """Those that raised a question which was answered, or that helped to rank a round with one."""
    if not project.suggestion_sources.exists():
        return []
    proposals = Proposal.objects.filter(project=project, concept__withdrawn=False)
    judged = proposals.exclude(yes=0, no=0, unsure=0) | proposals.filter(state__in=VERDICTS)
    raised = judged.exclude(suggested_by="").values_list("suggested_by", flat=True).distinct()
    ranked = Round.objects.filter(pk__in=judged.values("round")).values_list("report__suggestion_sources", flat=True)
    keys = {key for keys in raised for key in keys.split()} | {key for keys in ranked for key in keys or ()}
    acceptance = {row.key: row for row in acceptance_by_source(project)}
    return [Suggester(one, acceptance.get(one.key, Acceptance())) for one in sources_with_keys(project, keys)]
