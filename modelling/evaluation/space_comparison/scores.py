"""The field's word tests: similarity ratings, analogies and multiple-choice synonyms.

Words are looked up and skipped as gensim does it, so that the figures can stand beside published ones.
"""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from modelling.evaluation.space_comparison.questions import Analogy, SynonymQuestion
from modelling.evaluation.space_comparison.report import Result
from modelling.spaces.base import Space
from modelling.spaces.table import TableSpace
from modelling.spaces.vocabulary import folded
from norms.formats.word_pairs import RatedPair
from norms.matrix import ConceptInfo
from norms.progress import Progress, silent

SIMILARITY_WORDS = 300_000
# As in word2vec's own compute-accuracy. gensim's default of 300,000 takes ten times as long.
ANALOGY_WORDS = 30_000
_BATCH = 500


def similarity_score(space: Space, pairs: Sequence[RatedPair]) -> Result:
    """Return Spearman's rho between people's ratings and the cosines."""
    from scipy.stats import spearmanr  # importing it would add a third to every command's start

    vectors = _unit_vectors(space, (word for pair in pairs for word in pair[:2]), SIMILARITY_WORDS)
    known = [pair for pair in pairs if pair.first in vectors and pair.second in vectors]
    ratings = [pair.rating for pair in known]
    cosines = [float(vectors[pair.first] @ vectors[pair.second]) for pair in known]
    varies = len(known) > 2 and len(set(ratings)) > 1 and len(set(cosines)) > 1
    return Result(float(spearmanr(ratings, cosines).statistic) if varies else None, len(known), len(pairs))


def synonym_score(space: Space, questions: Sequence[SynonymQuestion]) -> Result:
    """Return the percentage in which the answer is nearest to the word. A tie earns its share of a point."""
    words = (word for question in questions for word in (question.word, question.answer, *question.others))
    vectors = _unit_vectors(space, words, None)
    points = []
    for word, answer, others in questions:
        if all(choice in vectors for choice in (word, answer, *others)):
            cosines = np.array([vectors[word] @ vectors[choice] for choice in (answer, *others)])
            points.append((cosines[0] == cosines.max()) / np.count_nonzero(cosines == cosines.max()))
    return Result(100 * float(np.mean(points)) if points else None, len(points), len(questions))


def analogy_score(space: Space, analogies: Sequence[Analogy], progress: Progress = silent) -> Result:
    """Return the percentage in which d is the word nearest to b - a + c, leaving out those three.

    The candidates are the commonest words. A contextual space has no vocabulary, so its candidates are the words of
    the questions themselves, which is an easier test.
    """
    words, vectors = _candidates(space, analogies)
    first_of = {word: row for row, word in reversed(list(enumerate(words)))}
    same_word = np.array([first_of[word] for word in words])
    asked = [[first_of.get(folded(word), -1) for word in analogy] for analogy in analogies]
    known = np.array([rows for rows in asked if min(rows) >= 0]).reshape(-1, 4)
    right = 0
    for start in range(0, len(known), _BATCH):
        progress("Solving analogies", start, len(known))
        a, b, c, d = known[start : start + _BATCH].T
        cosines = (vectors[b] - vectors[a] + vectors[c]) @ vectors.T
        for given in (a, b, c):
            cosines[same_word == given[:, None]] = -np.inf
        right += int(np.count_nonzero(same_word[cosines.argmax(axis=1)] == d))
    return Result(100 * right / len(known) if len(known) else None, len(known), len(analogies))


def _candidates(space: Space, analogies: Sequence[Analogy]) -> tuple[list[str], np.ndarray]:
    if not isinstance(space, TableSpace):
        found = _unit_vectors(space, chain.from_iterable(analogies), None)
        return [folded(word) for word in found], np.array(list(found.values()))
    words = [folded(word) for word in space.vocabulary.first(ANALOGY_WORDS)]
    return words, _unit(space.vectors[space.rows[: len(words)]])


def _unit_vectors(space: Space, words: Iterable[str], commonest: int | None) -> dict[str, np.ndarray]:
    """Return the words' unit vectors.

    With `commonest`, a table gives a word's commonest form if it is that high in the list, and guesses nothing.
    """
    wanted = sorted(set(words))
    if commonest and isinstance(space, TableSpace):
        ranks = np.array([min(space.vocabulary.variants(word), default=commonest) for word in wanted])
        found = ranks < commonest
        vectors = space.vectors[space.rows[ranks[found]]]
    else:
        vectors, found = space.embed([ConceptInfo(word, word) for word in wanted])
        vectors = vectors[found]
    return dict(zip((word for word, has in zip(wanted, found, strict=True) if has), _unit(vectors), strict=True))


def _unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
