"""A linear discriminant over a word's vector and how it is inflected, weighed by the kinds of its list."""

from collections.abc import Collection, Sequence
from functools import lru_cache

import numpy as np

from modelling.coder.english_frequencies import zipf_frequencies
from modelling.coder.english_words import dictionary, verb_forms
from modelling.predictors.arrays import row_blocks, unit
from modelling.spaces import Space
from modelling.word_kinds.examples import EXAMPLES
from norms.labels import NOUN_KINDS, WordKind, kinds_named
from norms.matrix import ConceptInfo

KINDS = list(WordKind)
#: Of the covariance, so much is replaced by its mean diagonal: there are only two examples for each dimension.
SHRINKAGE = 0.25
#: The discriminant is too sure of itself, so its log odds are divided by this.
TEMPERATURE = 3.0
#: The share of each kind before a list shows its own. It weighs as much as `PRIOR_WORDS` words.
USUAL_SHARES, PRIOR_WORDS = np.array([0.6, 0.05, 0.13, 0.11, 0.11]), 10
#: Beside a vector of length 1, the spread of each sign from the dictionary.
SIGN_WEIGHT = 0.08
#: A noun whose plural is this common beside it is read as a count noun: `olive`, though olive oil is near it.
COMMON_PLURAL = 0.08
_ROUNDS = 20
_KINDS_OF_CLASS = {"noun": NOUN_KINDS, "verb": {WordKind.VERB}, "adj": {WordKind.ADJECTIVE}}


def guess_kinds(
    concepts: Sequence[ConceptInfo], space: Space, stated: Sequence[Collection[WordKind]] | None = None
) -> list[WordKind]:
    """Guess the kinds of one list's words: among objects, `drill` is one too, and among verbs it is a verb.

    `stated` holds the kinds that the list itself allows each word, or none where it does not say.
    """
    given = stated or [()] * len(concepts)
    allowed = [own or _possible_kinds(concept) for concept, own in zip(concepts, given, strict=True)]
    is_allowed = np.array([[kind in own for kind in KINDS] for own in allowed]).reshape(-1, len(KINDS))
    weights, offsets = _discriminant(space)
    scores = np.zeros(is_allowed.shape)
    for block in row_blocks(len(concepts), len(weights)):
        signals, found = _signals(concepts[block], space)
        scores[block] = (signals @ weights + offsets) * found[:, None] / TEMPERATURE
    scores[~is_allowed] = -np.inf
    likelihoods = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares = USUAL_SHARES
    for _ in range(_ROUNDS):  # expectation maximisation
        chances = likelihoods * shares
        chances /= chances.sum(axis=1, keepdims=True)
        shares = (chances.sum(axis=0) + PRIOR_WORDS * USUAL_SHARES) / (len(concepts) + PRIOR_WORDS)
    best = (KINDS[column] for column in chances.argmax(axis=1))
    return [_as_countable(*each) for each in zip(best, concepts, allowed, strict=True)]


def _as_countable(kind: WordKind, concept: ConceptInfo, allowed: Collection[WordKind]) -> WordKind:
    if kind != WordKind.MASS_NOUN or WordKind.COUNT_NOUN not in allowed:
        return kind
    word, plural, *_ = _forms(_head(concept))
    singular_zipf, plural_zipf = zipf_frequencies([word, plural])
    return WordKind.COUNT_NOUN if 10 ** (plural_zipf - singular_zipf) >= COMMON_PLURAL else kind


def _head(concept: ConceptInfo) -> str:
    return concept.word.lower().rpartition(" ")[2]


def _possible_kinds(concept: ConceptInfo) -> Collection[WordKind]:
    """Return the kinds that the sense, the opening of the word or its definition, or else the dictionary allows."""
    word, definition = concept.word.lower(), concept.definition.lower()
    if named := kinds_named(concept.sense):
        return named
    if word.startswith("to ") or definition.startswith("to "):
        return {WordKind.VERB}
    if " " in word or definition.startswith(("a ", "an ", "the ", "any ")):
        return NOUN_KINDS
    classes = dictionary().get(word, {})
    return {kind for name in classes for kind in _KINDS_OF_CLASS.get(name, ())} or {*NOUN_KINDS, WordKind.ADJECTIVE}


@lru_cache(maxsize=2)
def _discriminant(space: Space) -> tuple[np.ndarray, np.ndarray]:
    signals, found = _signals([ConceptInfo.from_label(word) for word in EXAMPLES], space)
    signals, kinds = signals[found], np.array([KINDS.index(kind) for kind in EXAMPLES.values()])[found]
    means = np.stack([signals[kinds == kind].mean(axis=0) for kind in range(len(KINDS))])
    covariance = np.cov((signals - means[kinds]).T)
    sphere = np.eye(len(covariance)) * covariance.diagonal().mean()
    weights = np.linalg.solve((1 - SHRINKAGE) * covariance + SHRINKAGE * sphere, means.T)
    return weights, -0.5 * (means * weights.T).sum(axis=1)


def _signals(concepts: Sequence[ConceptInfo], space: Space) -> tuple[np.ndarray, np.ndarray]:
    """Return a row for each word, and whether it has a vector."""
    vectors, found = space.embed(concepts)
    heads = [_head(concept) for concept in concepts]
    forms = [form for head in heads for form in _forms(head)]
    frequencies = zipf_frequencies(forms).reshape(len(heads), -1)
    # On a log scale, how common each inflection is beside the word, down to a thousandth.
    ratios = np.clip(frequencies[:, 1:] - frequencies[:, :1], -3, 0.5)
    classes = [[name in dictionary().get(head, {"noun": []}) for name in _KINDS_OF_CLASS] for head in heads]
    signs = np.hstack([ratios, 2 * np.array(classes)])
    return np.hstack([unit(np.nan_to_num(vectors)), SIGN_WEIGHT * signs]), found


def _forms(word: str) -> list[str]:
    """Return the word, its plural, its past tense, its gerund and its comparative. One that it lacks is empty."""
    classes = dictionary().get(word, {"noun": [word if word.endswith("s") else f"{word}s"]})
    plural = classes.get("noun", [""])[0]
    verb = verb_forms(word) if "verb" in classes else None
    past, gerund = (verb.past, verb.gerund) if verb else ("", "")
    is_uncountable = plural == word and not word.endswith("s")
    return [word, "" if is_uncountable else plural, past, gerund, classes.get("adj", [""])[0]]
