"""A representational dissimilarity matrix (RDM) for a list of words, and its noise ceiling."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from norms.errors import UserError
from norms.formats import WordList
from norms.formats.report import counted, listing, quoted
from norms.formats.writers.table import Column, Row, Table
from norms.labels import label_key, type_name
from norms.measures.fitness.estimates import FEWEST_WORDS, Estimate
from norms.measures.fitness.reliability import FEWEST_LISTERS, MOST_WORDS_FOR_COSINES, SPLITS, corrected, correlation
from norms.measures.pairs import concept_vectors, unit_rows
from norms.measures.threshold import LOWEST_THRESHOLD
from norms.stimuli.concepts import CONCEPT, ConceptLookup

# So many of so many people listed a pair, or judged it true.
TALLY = np.dtype([("concept", "i8"), ("feature", "i8"), ("hits", "i8"), ("people", "i8"), ("type", "O")])
Tally = tuple[int, int, float, int, str]
_ROWS_AT_ONCE = 200
_MOST_NAMED = 50  # of the concepts that are left out. Every word of a list is named


class Basis(NamedTuple):
    """What the dissimilarities are worked out from, and what two halves of the people would each have given."""

    name: str  # completes "1 − the cosine of"
    pairs: np.ndarray  # as `pair_array` gives them
    is_weighted: bool  # by each pair's `frequency`
    lack: str  # what a concept has that gets no row
    people: str
    tallied: str  # which words have tallies
    tallies: np.ndarray  # of `TALLY`
    # A half holds a pair if so many of its people, and such a share of them, gave it.
    fewest_hits: int
    least_share: float


def frequency_basis(pairs: np.ndarray, listed: Iterable[Tally], has_estimates: bool = False) -> Basis:
    """Use production frequencies. Each half of the listers gets the norms' own threshold, in proportion."""
    uncounted = pairs["concept"][pairs["listed"] & np.isnan(pairs["frequency"])]
    counts = (row for row in listed if row[2] % 1 == 0 and row[3] >= max(row[2], FEWEST_LISTERS))
    tallies = np.fromiter(counts, TALLY)
    return Basis(
        name="production frequencies" + ", or their estimates" * has_estimates,
        pairs=pairs[pairs["listed"] & ~np.isin(pairs["concept"], uncounted)],
        is_weighted=True,
        lack="no production frequencies",
        people="listers",
        tallied="whose number of listers is known" + ", with counts and not estimates" * has_estimates,
        tallies=tallies,
        fewest_hits=int(tallies["hits"].min(initial=LOWEST_THRESHOLD)),
        least_share=float((tallies["hits"] / tallies["people"]).min(initial=1)),
    )


def binary_basis(pairs: np.ndarray, judged: Iterable[Tally]) -> Basis:
    """Count each true pair as 1. Each half of the raters decides by its majority, for words that nobody listed."""
    tallies = np.fromiter((row for row in judged if row[3] >= 2), TALLY)
    return Basis(
        name="true features, each counted as 1",
        pairs=pairs,
        is_weighted=False,
        lack="no true feature",
        people="raters",
        tallied="that were only verified, each by several raters. Listed words have one with frequencies",
        tallies=tallies[~np.isin(tallies["concept"], pairs["concept"][pairs["listed"]])],
        fewest_hits=1,
        least_share=0.501,
    )


def block_basis(pairs: np.ndarray, name: str) -> Basis:
    """Count each true cell of a completed block as 1. Most are a model's, so there are no two halves to compare."""
    return Basis(
        name=f"true cells in the completed block “{name}”, each counted as 1",
        pairs=pairs,
        is_weighted=False,
        lack="no true cell in this block, or is not in it",
        people="raters",
        tallied="whose every cell several people judged",
        tallies=np.empty(0, TALLY),
        fewest_hits=1,
        least_share=1,
    )


def default_values(pairs: np.ndarray, lookup: ConceptLookup, words: WordList | None) -> str:
    """Choose frequencies if every word that has a feature has them, so that no word is lost to the default."""
    numbers = [each.number for each in lookup.find_all(words)[0] if each.number is not None]
    own = pairs[np.isin(pairs["concept"], numbers)]
    has_all = np.isin(own["concept"], frequency_basis(own, ()).pairs["concept"]).all()
    return "frequency" if has_all and len(own) else "binary"


class NoiseCeiling(NamedTuple):
    """The highest Pearson correlation with the matrix that any model can be expected to reach."""

    ceiling: Estimate  # the square root of the reliability
    reliability: float  # split-half, corrected by Spearman and Brown's formula
    words: int


class Rdm:
    """A word that it cannot give keeps its place, with empty cells, so that the matrix still lines up with the list."""

    def __init__(
        self, basis: Basis, lookup: ConceptLookup, words: WordList | None = None, feature_types: Collection[str] = ()
    ) -> None:
        self._basis, self._types = basis, _known_types(basis.pairs, feature_types)
        found, self._notes = lookup.find_all(words)
        pairs = self._of_types(basis.pairs)
        with_any, with_type = (set(rows["concept"].tolist()) for rows in (basis.pairs, pairs))
        self.missing: dict[str, str] = {}  # why, by the word
        for number, label, problem in found:
            if number not in with_type:
                lack = "no feature of this type" if number in with_any else basis.lack
                self.missing[label] = problem or f"{quoted(label)} has {lack}"
        if words is None:  # there is no list to line up with
            found = [each for each in found if each.label not in self.missing]
        self.labels = [each.label for each in found]
        self._is_list = words is not None
        with_frequencies = set(basis.pairs["concept"][~np.isnan(basis.pairs["frequency"])].tolist())
        uncounted = with_any - with_frequencies if with_frequencies else set()
        self._uncounted = [each.label for each in found if each.number in uncounted]
        self._numbers = sorted(with_type.intersection(each.number for each in found))
        place_of = {number: place for place, number in enumerate(self._numbers)}
        self._places = np.array([place_of.get(each.number, -1) for each in found], dtype=int)
        self._vectors = unit_rows(concept_vectors(pairs, self._numbers, weighted=basis.is_weighted))

    def rows(self) -> Iterator[np.ndarray]:
        """Yield each word's dissimilarities, with NaN for a word that is missing."""
        transposed = sparse.csr_array(self._vectors.T)
        for start in range(0, len(self.labels), _ROWS_AT_ONCE):
            places = self._places[start : start + _ROWS_AT_ONCE]
            # One more row and column, of NaN, for the place -1.
            cosines = np.full((len(places), len(self._numbers) + 1), np.nan)
            cosines[places >= 0, :-1] = (self._vectors[places[places >= 0]] @ transposed).toarray()
            yield from np.abs((1 - cosines[:, self._places]).round(6))

    def table(self) -> Table:
        def cells() -> Iterator[Row]:
            for label, row in zip(self.labels, self.rows(), strict=True):
                yield [label, *np.where(np.isnan(row), np.array(None), row).tolist()]

        meaning = f"1 − the cosine of two concepts’ {self._basis.name}."
        return Table([CONCEPT, *(Column(label, "number", meaning) for label in self.labels)], cells())

    def noise_ceiling(self) -> NoiseCeiling | None:
        """Deal each pair's people into two halves at random, and correlate the matrices that the halves give."""
        tallies, random = self._of_types(self._basis.tallies), np.random.default_rng(0)
        words = np.intersect1d(tallies["concept"], np.array(self._numbers, dtype=int))
        if len(words) < FEWEST_WORDS:
            return None
        correlations = []
        for _ in range(SPLITS):
            some = np.sort(random.permutation(words)[:MOST_WORDS_FOR_COSINES])
            own = tallies[np.isin(tallies["concept"], some)]
            half = own["people"] // 2
            hits = random.hypergeometric(own["hits"], own["people"] - own["hits"], half)
            halves = [(hits, half), (own["hits"] - hits, own["people"] - half)]
            correlations.append(correlation(*(self._cosines_of_half(own, some, *each) for each in halves)))
        if not (found := corrected(np.array(correlations), len(words))):
            return None
        value, low, high = (float(np.sqrt(max(each or 0, 0))) for each in (found.value, found.low, found.high))
        return NoiseCeiling(Estimate(value, low, high, len(words)), found.value, len(words))

    @property
    def warnings(self) -> list[str]:
        """What became of the list, and each word that is missing."""
        if not self.missing:
            return self._notes
        named = list(self.missing.values())
        if not self._is_list and len(named) > _MOST_NAMED:
            named[_MOST_NAMED:] = ["and more"]
        fate = "Empty rows and columns for" if self._is_list else "Left out"
        return [*self._notes, f"{fate} {counted(len(self.missing), 'word')}: {'; '.join(named)}."]

    def notes(self, ceiling: NoiseCeiling | None) -> list[str]:
        types = f", of the type {listing(map(type_name, self._types), 'or')}" if self._types else ""
        notes = [f"The cells are 1 − the cosine of {self._basis.name}{types}.", *self.warnings]
        if self._uncounted and not self._basis.is_weighted:
            notes[0] += f" There are no production frequencies for {listing(self._uncounted)}."
        people = self._basis.people
        if ceiling is None:
            return [*notes, f"There is no noise ceiling, which needs {FEWEST_WORDS} words {self._basis.tallied}."]
        return [
            *notes,
            f"The noise ceiling is r = {ceiling.ceiling.value:.2f}, from a split-half reliability of "
            f"{ceiling.reliability:.2f} between the {people} of {counted(ceiling.words, 'word')}.",
        ]

    def _of_types(self, rows: np.ndarray) -> np.ndarray:
        return rows[np.isin(rows["type"], self._types)] if self._types else rows

    def _cosines_of_half(
        self, tallies: np.ndarray, words: np.ndarray, hits: np.ndarray, people: np.ndarray
    ) -> np.ndarray:
        holds = hits >= np.maximum(self._basis.fewest_hits, self._basis.least_share * people - 1e-9)
        values = hits[holds].astype(float) if self._basis.is_weighted else np.ones(holds.sum())
        cells = (np.searchsorted(words, tallies["concept"][holds]), tallies["feature"][holds])
        vectors = unit_rows(sparse.csr_array((values, cells), shape=(len(words), tallies["feature"].max() + 1)))
        return (vectors @ vectors.T).toarray()[np.triu_indices(len(words), 1)]


def _known_types(pairs: np.ndarray, asked: Collection[str]) -> list[str]:
    """Return the types as the norms spell them."""
    types = sorted(set(pairs["type"].tolist()) - {""})
    for name in asked:
        if _type_key(name) not in map(_type_key, types):
            way_out = f"choose from {', '.join(types)}" if types else "these norms have no feature types"
            raise UserError(f"There is no feature type called {quoted(name)}: {way_out}.")
    return [name for name in types if _type_key(name) in map(_type_key, asked)]


def _type_key(name: str) -> str:
    return label_key(name.replace("-", " "))
