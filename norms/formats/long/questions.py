"""What a table of pairs leaves in doubt. Each check asks the user, where reading on would be a guess."""

from collections import Counter
from itertools import pairwise

from norms.formats import vocabulary
from norms.formats.cells import example_of_a_list, mostly_numbers, number
from norms.formats.headers import fit, plain
from norms.formats.long.columns import Columns
from norms.formats.messages import Flag, Message, advice
from norms.formats.report import NoTableError, ReadError, listing, quoted
from norms.formats.sheet import Grid
from norms.formats.table import Pair

_VOTES = {"yes", "no", "unsure", "undo", "true", "false", "1", "0", "1.0", "0.0", "", "na"} | vocabulary.QUANTIFIERS
_VOTE_NAMES = {"answer", "vote", "response", "judgement", "judgment"}
_MOST_SAMPLES = 12


def refuse_votes(grid: Grid, columns: Columns) -> None:
    for index, name in enumerate(grid.names):
        if index not in columns.features and plain(name) in _VOTE_NAMES and holds_votes(grid, index):
            raise _votes_error(grid, index)


def refuse_votes_as_answers(grid: Grid, columns: Columns) -> None:
    if all(holds_votes(grid, index) for index in columns.features):
        raise _votes_error(grid, columns.features[0])


def refuse_verdicts(grid: Grid, columns: Columns) -> None:
    """In a table with no frequencies, a column of true and false says which of the pairs hold."""
    for index in columns.unused(grid):
        name, values = plain(grid.names[index]), grid.values(index)
        is_verdict = name in vocabulary.VERDICT_NAMES or (not name and not mostly_numbers(values))
        if holds_votes(grid, index) and values != {"1"} and (is_verdict or values & {"all", "most", "some", "few"}):
            raise _votes_error(grid, index)


def holds_votes(grid: Grid, index: int) -> bool:
    values = grid.values(index)
    return bool(values - {"", "na"}) and values <= _VOTES


def _votes_error(grid: Grid, index: int) -> NoTableError:
    return NoTableError(
        Message(
            f"The table holds yes and no answers in {quoted(grid.name(index))}, not listed features; ",
            "import it as judgements",
            Flag("import-judgements"),
            advice(", or ignore that column", "--ignore"),
        )
    )


def varies_within(grid: Grid, group: int, index: int) -> bool:
    """False for a column that only describes the concept or the feature, such as the size of the sample."""
    groups = set(grid.column(group))
    return len(groups) == len(grid.rows) or len({(row[group], row[index]) for row in grid.rows}) > len(groups)


def _distinct(grid: Grid, columns: Columns, *others: int) -> int:
    """How many different rows there are, going by the pair and the `others` columns."""
    indexes = (columns.concept, columns.features[0], *others)
    return len(set(zip(*map(grid.column, indexes), strict=True)))


def tells_repeats_apart(grid: Grid, columns: Columns, index: int) -> bool:
    """Whether pairs come again with another value here, more often than slips of the hand would explain."""
    return _distinct(grid, columns, index) > _distinct(grid, columns) * 1.02


def _unknown_columns(grid: Grid, columns: Columns) -> list[int]:
    return [
        index
        for index in columns.unused(grid)
        if len(grid.values(index)) > 1 and not _is_measure(grid.names[index]) and not counts_rows(grid, index)
    ]


def ask_about_participants(grid: Grid, columns: Columns) -> None:
    """Another wording of the feature tells repeats apart too, so the likeliest column has short and few values."""

    def likelihood(index: int) -> tuple[bool, int, int]:
        values = grid.values(index)
        are_phrases = sum(" " in value for value in values) * 2 > len(values)
        return not are_phrases, _distinct(grid, columns, index), -len(values)

    suspects = [
        index
        for index in _unknown_columns(grid, columns)
        if not vocabulary.CODINGS.intersection(plain(grid.names[index]).split())
        and tells_repeats_apart(grid, columns, index)
    ]
    if suspects:
        raise ReadError(
            Message(
                f"The column {quoted(grid.name(max(suspects, key=likelihood)))} may name the participants; say so",
                Flag("--participant"),
                advice(", or that no column does", "--participant none"),
            )
        )


def ask_about_frequencies(grid: Grid, columns: Columns) -> None:
    """Reading on with no frequencies would lose them, if they stand under a name that is not known."""
    for index in _unknown_columns(grid, columns):
        name, values = grid.name(index), grid.values(index)
        if not mostly_numbers(values) or not (fit(name, "frequency") or varies_within(grid, columns.concept, index)):
            continue
        if holds_votes(grid, index):
            raise _votes_error(grid, index)
        raise ReadError(
            Message(
                f"The column {quoted(name)} may hold the frequencies; say so",
                Flag("--frequency"),
                advice(", or that no column does", "--frequency none"),
            )
        )


def ask_about_repeated_pairs(rows: list[Pair]) -> None:
    """With no participants and no frequencies, the repeats of a pair may be the people who gave it."""
    pairs = Counter((pair.concept, pair.feature) for pair in rows)
    if len(rows) - len(pairs) < max(2, len(rows) * 0.05):
        return
    (concept, feature), times = pairs.most_common(1)[0]
    raise ReadError(
        Message(
            f"Pairs come again and again ({quoted(concept)} {quoted(feature)} {times:,} times), ",
            "and no column names the participants; say that each row is one person's answer",
            Flag("--count-rows"),
            advice(", or that there are no frequencies", "--frequency none"),
        )
    )


def ask_about_samples(grid: Grid, columns: Columns) -> None:
    """Two groups' frequencies in one table: keeping the first row of each pair would mix them."""
    pairs = _distinct(grid, columns)
    if len(grid.rows) <= pairs * 1.02 or columns.frequency is None:
        return
    repeats = len(grid.rows) - pairs
    if (_distinct(grid, columns, columns.frequency) - pairs) * 2 < repeats:
        return
    for index in columns.unused(grid):
        sizes = Counter(cell.strip() for cell in grid.column(index))
        is_grouping = len(sizes) <= _MOST_SAMPLES and min(sizes.values()) > 1
        if is_grouping and _distinct(grid, columns, index) - pairs >= repeats * 0.9:
            name = grid.name(index)
            raise ReadError(
                Message(
                    f"The column {quoted(name)} parts the table into samples, {listing(sizes)}, ",
                    "which give the same pairs different frequencies; read the rows of one",
                    Flag(f"--where {quoted(f'{name}={next(iter(sizes))}')}"),
                    advice(", or ignore the column to keep the first row of each pair", "--ignore"),
                )
            )


def list_in_a_cell(grid: Grid, columns: Columns) -> str | None:
    """An example, if a cell is a whole list. Where people have a row or a box for each answer, it is not."""
    if len(columns.features) > 1:
        return None
    if columns.participant is not None:
        lists = set(zip(grid.column(columns.participant), grid.column(columns.concept), strict=True))
        if len(grid.rows) > len(lists) * 1.25:
            return None
    return example_of_a_list(grid.column(columns.features[0]))


def ask_about_splitting(grid: Grid, columns: Columns) -> None:
    if example := list_in_a_cell(grid, columns):
        raise ReadError(
            Message(
                f"Cells such as {quoted(example)} seem to hold several answers; split them",
                Flag("--split auto"),
                advice(", or keep each cell whole", "--split none"),
            )
        )


def _is_measure(name: str) -> bool:
    words = set(plain(name).split())
    return plain(name) in vocabulary.MEASURES or bool(words & {"id", "rank", "order", "code", "length"})


def counts_rows(grid: Grid, index: int) -> bool:
    """Row numbers rise, though a filtered table has gaps in them."""
    numbers = [value for cell in grid.column(index) if (value := number(cell)) is not None]
    rising = all(a < b for a, b in pairwise(numbers))
    return rising and len(numbers) > 1 and (index == 0 or numbers[-1] - numbers[0] == len(numbers) - 1 > 2)
