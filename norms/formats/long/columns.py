"""The columns of a table with one row for each pair, or for each participant's answer."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from norms.formats import headers
from norms.formats.cells import is_empty_box, mostly_numbers
from norms.formats.headers import SURE_QUALIFIED, best_fits, fit, plain
from norms.formats.options import ReadOptions
from norms.formats.report import NoTableError, ReadError, Report, question, quoted
from norms.formats.sheet import Grid

_ORIGINS = {"listed", "verified", "predicted"}
_ROLES = ("concept", "frequency", "participant", "type", "origin", "verdict", "sense", "definition", "wording")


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
    counts_rows: bool = False  # each row is another person's, though no column names them
    are_typed: bool = False  # the features are answers that people typed, so no one was shown them to judge
    milliseconds: Sequence[float | None] = ()  # for each row, where a survey tool has timed it

    @property
    def roles(self) -> dict[str, int]:
        found = {role: index for role in _ROLES if (index := getattr(self, role)) is not None}
        return found | {"feature": self.features[0]}

    @property
    def holds_answers(self) -> bool:
        return self.participant is not None or self.counts_rows

    def unused(self, grid: Grid) -> list[int]:
        used = {*self.roles.values(), *self.features}
        return [index for index in range(len(grid.names)) if index not in used]

    def free(self, grid: Grid, role: str) -> list[int]:
        """Return the unused columns whose names suit `role` best."""
        return best_fits(grid.names, role, [*self.roles.values(), *self.features])

    def show_in(self, report: Report) -> None:
        report.outline.roles, report.outline.feature_columns = self.roles, self.features


def label_columns(grid: Grid, options: ReadOptions, report: Report, *, raw_answers: bool = False) -> Columns:
    """Find the columns that the user gave, and those that name or describe the pair."""
    report.outline.layout = "long"
    given = {
        role: headers.chosen(grid, choice, role)
        for role in ("concept", "frequency", "participant")
        if (choice := getattr(options, role)) is not None and not headers.is_none(choice)
    }
    report.outline.roles = given
    taken = list(given.values())
    features = (answer_columns if raw_answers else _feature_columns)(grid, options, taken)
    if len({*taken, *features}) < len(taken + features):
        raise ReadError("One column was named for two roles; give each role a column of its own.")
    concept = headers.column(grid, "concept", options.concept, suits=lambda at: at not in taken + features)
    if not features:
        raise ask_for_columns(grid)
    if concept is None:
        cause = f"Cannot tell which columns hold the concepts, as {headers.columns_are(grid)}"
        raise NoTableError(question(cause, ("say which", "--concept"), ("name the table's one word", "--word")))
    columns = Columns(concept, features, given.get("frequency"), given.get("participant"))
    name = grid.names[features[0]]
    is_answer = fit(name, "answer") or (raw_answers and fit(name, "feature") < SURE_QUALIFIED)
    columns.are_typed = len(features) > 1 or bool(is_answer)
    _add_descriptions(grid, columns)
    columns.show_in(report)
    return columns


def person_column(grid: Grid, options: ReadOptions, taken: Collection[int] = ()) -> int | None:
    """Return the column that names who answered, if it is given or named so and its IDs were not blanked."""

    def names_people(index: int) -> bool:
        is_sure = fit(grid.names[index], "participant") >= SURE_QUALIFIED
        is_free = index not in taken and headers.holds_ids(grid, index)
        return is_free and (is_sure or not headers.counts_rows(grid, index))

    if options.count_rows:
        return None
    index = headers.column(grid, "participant", options.participant, suits=names_people)
    if index is not None and not any(grid.values(index)):
        cause = f"The column {quoted(grid.name(index))} is empty, so it names no participants"
        raise ReadError(question(cause, ("say that no column does", "--participant none")))
    return index


def ask_for_columns(grid: Grid) -> NoTableError:
    cause = f"Cannot tell which columns hold the concepts and the features, as {headers.columns_are(grid)}"
    way_out = ("say which", "--concept and --feature") if grid.word is None else ("say which", "--feature")
    return NoTableError(question(cause, way_out, ("name another line as the header", "--header-row")))


def answer_columns(grid: Grid, options: ReadOptions, taken: list[int]) -> list[int]:
    """Find what people typed. Beside a column of answers, a column of features is someone's coding of them."""
    if options.feature is not None:
        return _feature_columns(grid, options, taken)
    named = best_fits(grid.names, "answer", taken)
    if holds_numbers(grid, *named):
        named = []
    found = _one_set(grid, named) or _feature_columns(grid, options, taken) or _numbered_boxes(grid, taken)
    if not found:
        raise ask_for_columns(grid)
    return found


def holds_numbers(grid: Grid, *boxes: int) -> bool:
    """Tell whether a question was answered in numbers. Its boxes count together, and empty ones do not count."""
    return mostly_numbers(cell for index in boxes for cell in grid.column(index) if not is_empty_box(cell))


def _feature_columns(grid: Grid, options: ReadOptions, taken: list[int]) -> list[int]:
    if options.feature is None:
        return _one_set(grid, best_fits(grid.names, "feature", taken))
    return headers.chosen_boxes(grid, options.feature, "feature")


def _one_set(grid: Grid, found: list[int]) -> list[int]:
    """Accept one column, or `feature 1`, `feature 2` and so on. Anything else is for the user to settle."""
    stems = {plain(grid.names[index]).rstrip("0123456789") for index in found}
    if len(stems) > 1 or len({plain(grid.names[index]) for index in found}) < len(found):
        headers.only(grid, found, "feature")
    return found


def _numbered_boxes(grid: Grid, taken: list[int]) -> list[int]:
    """Return the only set of numbered columns of text, such as `Q1_1`, `Q1_2` and so on."""
    by_stem = defaultdict(list)
    for index, name in enumerate(grid.names):
        if index not in taken and (stem := headers.box_stem(name)) and not fit(stem, "participant"):
            by_stem[stem].append(index)
    typed = [indexes for indexes in by_stem.values() if not holds_numbers(grid, *indexes)]
    sets = [indexes for indexes in typed if len(indexes) > 1] or typed
    return sets[0] if len(sets) == 1 else []


def _add_descriptions(grid: Grid, columns: Columns) -> None:
    for role in ("type", "origin", "verdict", "sense", "definition", "wording"):
        found = columns.free(grid, role)
        if len(found) == 1 and (role != "origin" or grid.values(found[0]) & _ORIGINS):
            setattr(columns, role, found[0])
