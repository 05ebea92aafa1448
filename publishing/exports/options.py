"""An export's options, and the pairs and votes that they select."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from functools import cached_property

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import Proposal, Reason, Vote
from annotation.models.votes import VoteQuerySet
from modelling.models import SuggestionSource
from norms.counts import among
from norms.errors import UserError
from norms.formats import WordList
from norms.formats.report import quoted
from norms.formats.word_pairs import WordPairs
from norms.models import Concept, Entry, NormSet, Project
from norms.models.entries import EntryQuerySet
from norms.stimuli.matching import DEFAULT_SETS, DEFAULT_SIZE

DEFAULT_TOP = 20
MAX_TOP = 1000


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    set: str = ""  # the name of one norm set, whose own rows stand in for the norms
    include_false: bool = False
    collected_only: bool = False  # no row of any file
    shareable_only: bool = False  # no row that may not be passed on, as in a release
    imported_columns: bool = False
    raw: bool = False
    top: int = DEFAULT_TOP  # predictions for each word
    values: str | None = None  # frequency, share, binary or completed. By default, frequencies if the norms have any
    listers: int | None = None  # for shares, where a file does not say
    min_cosine: float | None = None
    max_cosine: float | None = None
    pairs: WordPairs | None = None
    words: WordList | None = None  # in place of every concept
    feature_type: tuple[str, ...] = ()
    block: str = ""  # its name, which a project with only one need not give
    # The fields of `MatchingDesign`.
    differ: str = ""
    match: tuple[str, ...] = ()
    sets: int = DEFAULT_SETS
    size: int = DEFAULT_SIZE
    seed: int = 0

    @property
    def chosen(self) -> list[str]:
        return [field.name for field in fields(self) if getattr(self, field.name) != field.default]


NO_OPTIONS = ExportOptions()
SHAREABLE = ExportOptions(shareable_only=True)


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    """Refuse a misspelt option: passing over it could send out the very rows that it was meant to keep back."""
    for name in given:
        if name not in known:
            meant = name.lower().replace("-", "_")
            way_out = f"write {meant}" if meant in known else f"the options are {', '.join(known)}"
            raise UserError(f"There is no export option called {quoted(name)}: {way_out}.")


class Withheld:
    """What the options keep back: some files' rows, and the questions that only restricted suggestions raised."""

    def __init__(self, project: Project, options: ExportOptions) -> None:
        self._project, self._options = project, options

    @cached_property
    def files(self) -> list[int]:
        files = self._project.sources.with_data().values_list("pk", flat=True)
        if self._options.collected_only:
            return list(files)
        return list(files.filter(shareable=False)) if self._options.shareable_only else []

    @cached_property
    def has_norms(self) -> bool:
        """Whether any of the files is a norm set."""
        return NormSet.objects.filter(pk__in=self.files).exists()

    @cached_property
    def suggesters(self) -> dict[str, SuggestionSource]:
        """The sources of suggestions, by key."""
        if not (self._options.collected_only or self._options.shareable_only):
            return {}
        return {source.key: source for source in self._project.suggestion_sources.filter(shareable=False)}

    @cached_property
    def questions(self) -> QuerySet[Proposal]:
        """The questions that would give such a source's pairs away. One that the model ranked is the project's own."""
        if not self.suggesters:
            return Proposal.objects.none()
        raised = self._project.proposals.filter(reason__in=[Reason.NEW, Reason.SUGGESTED]).exclude(suggested_by="")
        combinations = raised.values_list("suggested_by", flat=True).distinct()
        restricted = [keys for keys in combinations if set(keys.split()) <= self.suggesters.keys()]
        return raised.filter(suggested_by__in=restricted)

    @cached_property
    def entries(self) -> Q:
        """A filter for the entries that are kept back."""
        of_files = Q(norm_set__in=self.files)
        if not self.suggesters:
            return of_files
        asked = self.questions.filter(concept=OuterRef("concept"), feature=OuterRef("judgement__feature"))
        return of_files | Q(Exists(asked), norm_set=None)


def selected_pairs(project: Project, options: ExportOptions) -> EntryQuerySet:
    """Return the true and the false ones. `Pairs` streams the same pairs, with their labels and votes."""
    return Entry.objects.current(project).exclude(Withheld(project, options).entries)


def selected_concepts(project: Project, options: ExportOptions) -> QuerySet[Concept]:
    """Leave out the concepts whose listed rows are kept back, since their measures describe those rows."""
    kept_back = Entry.objects.filter(concept=OuterRef("pk"), listing__isnull=False)
    return project.concepts.active().exclude(Exists(kept_back.filter(norm_set__in=Withheld(project, options).files)))


def selected_votes(project: Project, options: ExportOptions) -> VoteQuerySet:
    """Return the votes, whether they count or not."""
    votes = Vote.objects.of_active_words().filter(rater__project=project, rater__withdrawn=False)
    withheld = Withheld(project, options)
    if withheld.has_norms:
        # A drawn concept was asked about as if no file held it. Gaps among its votes would mark the file's pairs.
        of_files = Entry.objects.current(project).filter(norm_set__in=withheld.files, concept__drawn_at=None)
        # Checks are drawn from the sources' rows, and would give them away.
        votes = votes.exclude(proposal__reason=Reason.CHECK).exclude(among(of_files, "proposal__"))
    return votes.exclude(proposal__in=withheld.questions)
