"""Which pairs and votes an export holds, given its options."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields

from django.db.models import Q

from annotation.models import Reason, Vote
from annotation.models.votes import VoteQuerySet
from norms.counts import among
from norms.errors import UserError
from norms.formats.report import quoted
from norms.formats.word_pairs import WordPairs
from norms.models import Entry, Origin, Project
from norms.models.entries import FROM_A_FILE, EntryQuerySet

DEFAULT_TOP = 20
MAX_TOP = 1000


@dataclass(frozen=True, kw_only=True)
class ExportOptions:
    set: str = ""  # the name of one norm set, whose own rows stand in for the norms
    include_false: bool = False
    additions_only: bool = False  # no pair that a file lists
    collected_only: bool = False  # no pair that a file holds, whether listed or judged
    imported_columns: bool = False
    raw: bool = False
    top: int = DEFAULT_TOP  # predictions for each word
    values: str = "frequency"  # or "share" or "binary"
    listers: int | None = None  # for shares, where a file does not say
    min_cosine: float | None = None
    max_cosine: float | None = None
    pairs: WordPairs | None = None

    @property
    def chosen(self) -> list[str]:
        return [field.name for field in fields(self) if getattr(self, field.name) != field.default]

    @property
    def withholds_sources(self) -> bool:
        return self.additions_only or self.collected_only


NO_OPTIONS = ExportOptions()


def refuse_unknown(given: Iterable[str], known: Collection[str]) -> None:
    """A misspelt option that was passed over could send out the very rows that it was meant to keep back."""
    for name in given:
        if name not in known:
            meant = name.lower().replace("-", "_")
            way_out = f"write {meant}" if meant in known else f"the options are {', '.join(known)}"
            raise UserError(f"There is no export option called {quoted(name)}: {way_out}.")


def selected_pairs(project: Project, options: ExportOptions) -> EntryQuerySet:
    """True and false ones alike. `Pairs` streams the same pairs, with their labels and votes."""
    pairs = Entry.objects.current(project)
    return pairs.exclude(_withheld(options)) if options.withholds_sources else pairs


def selected_votes(project: Project, options: ExportOptions) -> VoteQuerySet:
    """Whether they count or not."""
    votes = Vote.objects.of_active_words().filter(rater__project=project, rater__withdrawn=False)
    if not options.withholds_sources:
        return votes
    withheld = Entry.objects.current(project).filter(_withheld(options))
    # Checks are drawn from the sources' rows, and would give them away.
    return votes.exclude(proposal__reason=Reason.CHECK).exclude(among(withheld, "proposal__"))


def _withheld(options: ExportOptions) -> Q:
    """A sample was collected here, so its entries stay."""
    return FROM_A_FILE if options.collected_only else FROM_A_FILE & Q(origin=Origin.LISTED)
