"""The columns of a table with one row for each pair, or for each participant's answer."""

from dataclasses import dataclass
from itertools import pairwise

from norms.formats import headers, vocabulary
from norms.formats.headers import SURE_QUALIFIED, best_fits, fit, plain
from norms.formats.numbers import mostly_numbers, number
from norms.formats.options import ReadOptions
from norms.formats.report import NoTableError, ReadError, Report, listing
from norms.formats.sheet import Grid

_ORIGINS = {"listed", "verified", "predicted"}
_VOTES = {"yes", "no", "unsure", "all", "most", "some", "none", "undo", "true", "false", "1", "0", ""}


@dataclass
class Columns:
    concept: int
    features: list[int]  # more than one where a row holds a participant's first, second and later answers
    frequency: int | None = None
    participant: int | None = None
    type: int | None = None
    origin: int | None = None
    verdict: int | None = None
    sense: int | None = None
    definition: int | None = None
    wording: int | None = None

    @property
    def roles(self) -> dict[str, int]:
        found = {role: index for role, index in vars(self).items() if isinstance(index, int)}
        return found | {"feature": self.features[0]}


def find_columns(grid: Grid, options: ReadOptions, report: Report) -> Columns:
    columns = label_columns(grid, options, report)
    _refuse_votes(grid, columns)
    _add_counts(grid, columns, options)
    report.outline.roles = columns.roles
    report.outline.layout = "long" if columns.participant is None else "responses"
    return columns


def label_columns(grid: Grid, options: ReadOptions, report: Report) -> Columns:
    """The columns that the user gave, and those that name or describe the pair."""
    report.outline.layout = "long"
    if not grid.rows:
        raise NoTableError("The table has a header but no rows.")
    given = {
        role: headers.chosen(grid, choice, role)
        for role in ("concept", "feature", "frequency", "participant")
        if (choice := getattr(options, role)) is not None and not headers.is_none(choice)
    }
    if len(set(given.values())) < len(given):
        raise ReadError("One column was named for two roles; give each role a column of its own.")
    report.outline.roles = given
    taken = list(given.values())
    features = [given["feature"]] if "feature" in given else _feature_columns(grid, taken)
    concept = given.get("concept")
    if concept is None:
        concept = headers.only(grid, best_fits(grid.names, "concept", taken + features), "concept")
    if concept is None or not features:
        raise ask_for_columns(grid)
    columns = Columns(concept, features, given.get("frequency"), given.get("participant"))
    _add_descriptions(grid, columns)
    report.outline.roles = columns.roles
    return columns


def ask_for_columns(grid: Grid) -> NoTableError:
    return NoTableError(
        f"Cannot tell which columns hold the concepts and the features, as {headers.columns_are(grid)}; "
        "give them by name or number (--concept, --feature, and --frequency or --participant)."
    )


def _feature_columns(grid: Grid, taken: list[int]) -> list[int]:
    found = best_fits(grid.names, "feature", taken)
    stems = {plain(grid.names[index]).rstrip("0123456789") for index in found}
    if len(stems) == 1 and len({plain(grid.names[index]) for index in found}) == len(found):
        return found  # one column, or `feature 1`, `feature 2` and so on
    headers.only(grid, found, "feature")
    return found


def _free(grid: Grid, columns: Columns, role: str) -> list[int]:
    return best_fits(grid.names, role, [*columns.roles.values(), *columns.features])


def _values(grid: Grid, index: int) -> set[str]:
    return {cell.strip().lower() for cell in set(grid.column(index))}


def _add_descriptions(grid: Grid, columns: Columns) -> None:
    for role in ("type", "origin", "verdict", "sense", "definition", "wording"):
        found = _free(grid, columns, role)
        if len(found) == 1 and (role != "origin" or _values(grid, found[0]) & _ORIGINS):
            setattr(columns, role, found[0])


def _refuse_votes(grid: Grid, columns: Columns) -> None:
    for index, name in enumerate(grid.names):
        is_vote = (
            plain(name) in ("answer", "vote", "response", "judgement", "judgment") and index not in columns.features
        )
        if is_vote and {""} != _values(grid, index) <= _VOTES:
            raise NoTableError("The table holds yes and no answers, not listed features; use import-judgements for it.")


def _add_counts(grid: Grid, columns: Columns, options: ReadOptions) -> None:
    """Settle where production frequencies come from: a column, a count of participants, or nowhere."""
    if columns.frequency is not None and columns.participant is not None:
        raise ReadError("Give either a frequency column or a participant column, not both.")
    if columns.frequency is not None or columns.participant is not None:
        return
    counts = [] if options.frequency else [i for i in _free(grid, columns, "frequency") if _may_count(grid, columns, i)]
    people = (
        [] if options.participant else [i for i in _free(grid, columns, "participant") if _may_answer(grid, columns, i)]
    )
    if counts and people and _tells_repeats_apart(grid, columns, people[0]):
        if not all(_values(grid, index) == {"1"} for index in counts):
            names = listing(map(grid.name, (counts[0], people[0])), "or from")
            raise ReadError(f"Frequencies could come from {names}; say which (--frequency or --participant).")
        counts = []
    columns.frequency = headers.only(grid, counts, "frequency")
    if columns.frequency is None:
        columns.participant = headers.only(grid, people, "participant")
    if not (counts or people or options.frequency or columns.origin is not None or columns.verdict is not None):
        _ask_about_unknown_columns(grid, columns, options)


def _varies_within(grid: Grid, group: int, index: int) -> bool:
    """False for a column that only describes the concept or the feature, such as the size of the sample."""
    groups = set(grid.column(group))
    return len(groups) == len(grid.rows) or len({(row[group], row[index]) for row in grid.rows}) > len(groups)


def _may_count(grid: Grid, columns: Columns, index: int) -> bool:
    if fit(grid.names[index], "frequency") >= SURE_QUALIFIED:
        return True
    values = _values(grid, index)
    return mostly_numbers(values) and (values == {"1"} or _varies_within(grid, columns.concept, index))


def _may_answer(grid: Grid, columns: Columns, index: int) -> bool:
    if fit(grid.names[index], "participant") >= SURE_QUALIFIED:
        return _values(grid, index) != {""}
    is_row_number = len(_values(grid, index)) == len(grid.rows) and mostly_numbers(_values(grid, index))
    return len(columns.features) > 1 or (not is_row_number and _tells_repeats_apart(grid, columns, index))


def _tells_repeats_apart(grid: Grid, columns: Columns, index: int) -> bool:
    """Whether pairs come again with another value here, more often than slips of the hand would explain."""
    concept, feature = columns.concept, columns.features[0]
    pairs = {(row[concept], row[feature]) for row in grid.rows}
    return len({(row[concept], row[feature], row[index]) for row in grid.rows}) > len(pairs) * 1.02


def _ask_about_unknown_columns(grid: Grid, columns: Columns, options: ReadOptions) -> None:
    """Reading on with no frequencies would lose them, if they stand under a name that is not known."""
    used = {*columns.roles.values(), *columns.features}
    for index, name in enumerate(grid.names):
        values = _values(grid, index) if index not in used else set()
        if len(values) < 2 or _is_measure(name) or _counts_rows(grid, index):
            continue
        if not options.participant and _tells_repeats_apart(grid, columns, index):
            question = "may name the participants; say so (--participant), or that no column does (--participant none)"
        elif mostly_numbers(values) and (fit(name, "frequency") or _varies_within(grid, columns.concept, index)):
            question = "may hold the frequencies; say so (--frequency), or that no column does (--frequency none)"
        else:
            continue
        raise ReadError(f"The column {listing([grid.name(index)])} {question}.")


def _is_measure(name: str) -> bool:
    words = set(plain(name).split())
    return plain(name) in vocabulary.MEASURES or bool(words & {"id", "rank", "order", "code", "length"})


def _counts_rows(grid: Grid, index: int) -> bool:
    """Row numbers rise, though a filtered table has gaps in them."""
    numbers = [value for cell in grid.column(index) if (value := number(cell)) is not None]
    rising = all(a < b for a, b in pairwise(numbers))
    return rising and len(numbers) > 1 and (index == 0 or numbers[-1] - numbers[0] == len(numbers) - 1 > 2)
