"""Sets of stimuli that differ on one measure and match on others, and the table of means that shows it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np
from scipy import special

from norms.errors import UserError
from norms.formats import WordList
from norms.formats.report import Report, counted, listing, quoted
from norms.formats.writers.table import Column, Row, Table, plain_number, rounded
from norms.labels import label_key, split_label
from norms.stimuli.concepts import CONCEPT, ConceptLookup, measure_title

DEFAULT_SETS, MOST_SETS = 2, 6
DEFAULT_SIZE, MOST_IN_A_SET = 20, 500
# Sets match on a measure if no two means are this many standard deviations apart, which is Cohen's small effect.
LARGEST_MATCHED_D = 0.2
# Beside equal means, the search values equal spreads this much, and a wide gap on the differing measure this much.
_SPREAD_WEIGHT, _GAP_WEIGHT = 0.3, 0.01
_MOST_PASSES = 30
_LEVELS = {2: ["low", "high"], 3: ["low", "middle", "high"]}
_SET = Column("set", "string", "The set that the concept was chosen for.")


@dataclass(frozen=True)
class MatchingDesign:
    differ: str  # the names of columns
    match: Sequence[str] = ()
    sets: int = DEFAULT_SETS
    size: int = DEFAULT_SIZE
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.differ:
            raise UserError("Name the measure that the sets are to differ on, such as intercorrelational_density.")
        if not (2 <= self.sets <= MOST_SETS and 2 <= self.size <= MOST_IN_A_SET) or self.seed < 0:
            raise UserError(f"Ask for 2 to {MOST_SETS} sets of 2 to {MOST_IN_A_SET} words, with a seed of 0 or more.")


class MatchedSets:
    """Chooses from the rows of a concept table. The same table and design always give the same sets."""

    def __init__(self, concepts: Table, design: MatchingDesign) -> None:
        differ, *match = (_place_of(name, concepts.columns) for name in (design.differ, *design.match))
        places = [differ, *dict.fromkeys(match)]
        self._columns = [concepts.columns[place] for place in places]
        if differ in match:
            raise UserError(f"The sets cannot both differ and match on {quoted(design.differ)}: leave it out of one.")
        if texts := [column.name for column in self._columns[1:] if not is_numeric(column)]:
            raise UserError(f"Sets are matched on numbers, and {listing(texts)} holds text: leave it out.")
        self._report, random = Report(), np.random.default_rng(design.seed)
        self._rows = self._candidates([[row[0], *(row[place] for place in places)] for row in concepts.rows], random)
        pools = _pools([row[1] for row in self._rows], self._columns[0], design)
        chosen = _search(self._scores(), list(pools.values()), design.size, random)
        self.sets = {name: sorted(self._rows[at] for at in own) for name, own in zip(pools, chosen, strict=True)}

    def stimuli(self) -> Table:
        rows = [[name, *row] for name, own in self.sets.items() for row in own]
        return Table([_SET, CONCEPT, *self._columns], rows)

    def means(self) -> Table:
        """Give each measure's mean and standard deviation in each set, and a one-way analysis of variance."""
        columns = [Column("measure", "string"), Column("role", "string", "differs or matched.")]
        columns += [Column(f"{name}_{each}", "number") for name in self.sets for each in ("mean", "sd")]
        columns += [
            Column("d", "number", "The largest difference between two sets’ means, in pooled standard deviations."),
            Column("F", "number", "With two sets, it is the square of Student’s t."),
            Column("df_between", "integer"),
            Column("df_within", "integer"),
            Column("p", "number"),
        ]
        rows = []
        for place, column in enumerate(self._columns):
            if is_numeric(column):
                values = np.array([[row[place + 1] for row in own] for own in self.sets.values()], dtype=float)
                *figures, p = _compare(values)
                role = "matched" if place else "differs"
                rows.append([column.name, role, *map(rounded, figures), plain_number(float(f"{p:.4g}"))])
        return Table(columns, rows)

    def notes(self) -> list[str]:
        apart = [measure_title(row[0]) for row in self.means().rows if row[1] == "matched" and not _is_matched(row)]
        if not apart:
            return self._report.warnings
        failure = f"The sets could not be matched on {listing(apart)}: ask for smaller sets, or fewer measures."
        return [failure, *self._report.warnings]

    def _candidates(self, rows: list[Row], random: np.random.Generator) -> list[Row]:
        """Keep the concepts that have every measure, and one sense of each word, since people see only the word."""
        by_word: dict[str, Row] = {}
        for at in random.permutation(len(rows)):
            if all(cell is not None and cell == cell for cell in rows[at]):
                by_word.setdefault(label_key(split_label(rows[at][0])[0]), rows[at])
        lacking = (quoted(row[0]) for row in rows if any(cell is None or cell != cell for cell in row))
        self._report.note_any("Not considered, since they lack one of the measures", lacking)
        return list(by_word.values())

    def _scores(self) -> np.ndarray:
        """Standardise the measures. The first column, of the differing one, is 0 if that is text."""
        first = [row[1] if is_numeric(self._columns[0]) else 0 for row in self._rows]
        values = np.column_stack([first, np.array([row[2:] for row in self._rows], dtype=float)])
        return (values - values.mean(axis=0)) / np.where(values.std(axis=0) > 0, values.std(axis=0), 1)


def choose_matched(
    concepts: Table, design: MatchingDesign, lookup: ConceptLookup, words: WordList | None
) -> tuple[MatchedSets, list[str]]:
    """Choose from these words, or from every concept. Also return what to tell the user."""
    (found, warnings), report = lookup.find_all(words), Report()
    report.note_any("Not considered", filter(None, (each.problem for each in found)))
    labels = {each.label for each in found if not each.problem}
    chosen = MatchedSets(Table(concepts.columns, [row for row in concepts.rows if row[0] in labels]), design)
    return chosen, [*chosen.notes(), *report.warnings, *warnings]


def is_numeric(column: Column) -> bool:
    return column.type in ("number", "integer")


def _is_matched(row: Row) -> bool:
    return row[-5] is not None and row[-5] < LARGEST_MATCHED_D


def _place_of(name: str, columns: Sequence[Column]) -> int:
    places = {label_key(column.name): place for place, column in enumerate(columns) if place}
    places |= {column.name: place for place, column in enumerate(columns) if place}
    if (place := places.get(name) or places.get(label_key(name))) is None:
        near = get_close_matches(name, [column.name for column in columns], cutoff=0.4)
        way_out = f"perhaps {listing(near, 'or')}" if near else "name a column of the concept table"
        raise UserError(f"There is no measure called {quoted(name)}: {way_out}.")
    return place


def _pools(values: list[Any], column: Column, design: MatchingDesign) -> dict[str, np.ndarray]:
    """Return the rows that each set may draw on: a number's bands, with gaps between, or a text's commonest values."""
    cells = np.array(values)
    if is_numeric(column) and values:
        # Bands and gaps hold equal numbers of words. A tie stays in one band, so that the sets cannot overlap.
        edges = np.quantile(cells, np.linspace(0, 1, 2 * design.sets), method="nearest").reshape(-1, 2)
        floors = [-np.inf, *edges[:-1, 1]]
        lows = np.maximum(edges[:, 0], np.nextafter(floors, np.inf))
        bands = [(cells >= low) & (cells <= high) for low, high in zip(lows, edges[:, 1], strict=True)]
        names = _LEVELS.get(design.sets) or [f"level_{number + 1}" for number in range(design.sets)]
    else:
        names = sorted(name for name, _ in Counter(sorted(values)).most_common(design.sets))
        bands = [cells == name for name in names]
    most = min(int(band.sum()) for band in bands) if len(bands) == design.sets else 0
    if most < design.size:
        way_out = f"ask for {most} words in each at most" if most >= 2 else "ask for fewer sets, or give more words"
        raise UserError(
            f"Too few of the {counted(len(values), 'word')} with these measures differ in {quoted(column.name)} to "
            f"fill {design.sets} sets of {design.size}: {way_out}."
        )
    return {str(name): np.flatnonzero(band) for name, band in zip(names, bands, strict=True)}


def _search(scores: np.ndarray, pools: list[np.ndarray], size: int, random: np.random.Generator) -> list[np.ndarray]:
    """Start from random sets, and swap each word for the best other in its pool, until no swap helps."""
    # A word's part in its set's means of the scores and of their squares.
    parts = np.hstack([scores, scores[:, 1:] ** 2]) / size
    width = scores.shape[1]
    weights = np.array([0, *[1] * (width - 1), *[_SPREAD_WEIGHT / 4] * (width - 1)])
    pull = [-1, *[0] * (len(pools) - 2), 1]  # the lowest set is drawn down the differing measure, and the highest up
    chosen = [random.permutation(pool)[:size] for pool in pools]
    for _ in range(_MOST_PASSES):
        swaps = 0
        for member, number in np.ndindex(size, len(pools)):
            own = chosen[number]
            others = np.mean([parts[each].sum(axis=0) for each in chosen if each is not own], axis=0)
            options = np.concatenate([own[[member]], np.setdiff1d(pools[number], own, assume_unique=True)])
            means = parts[own].sum(axis=0) - parts[own[member]] + parts[options]
            costs = (means - others) ** 2 @ weights - _GAP_WEIGHT * pull[number] * means[:, 0]
            if costs.min() < costs[0] - 1e-12:
                own[member], swaps = options[costs.argmin()], swaps + 1
        if not swaps:
            break
    return chosen


def _compare(values: np.ndarray) -> list[float]:
    """From a row of values for each set, return the sets' means and deviations, d, F, its degrees of freedom and p."""
    (sets, size), means, variances = values.shape, values.mean(axis=1), values.var(axis=1, ddof=1)
    within, between = variances.mean(), size * means.var(ddof=1)
    if within < 1e-24:  # no set varies
        d = f = 0.0 if between < 1e-24 else np.nan
    else:
        d, f = np.ptp(means) / np.sqrt(within), between / within
    degrees = sets - 1, sets * (size - 1)
    figures = [*np.column_stack([means, np.sqrt(variances)]).flat, d, f, *degrees, special.fdtrc(*degrees, f)]
    return list(map(float, figures))
