"""How alike two phrases are, from 0 to 1: a weighted mean of their meaning, their spelling and their content stems."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
from rapidfuzz.distance import Prefix
from scipy import sparse

from modelling.coder.english_grammar import relation_of, verb_with_object
from modelling.coder.languages import Language
from modelling.coder.text import Phrase, read_phrase, with_case
from modelling.spaces.encoder import encode_texts
from norms.progress import Progress, silent

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS_AT_A_TIME = 2048


class Weights(NamedTuple):
    sentence: float  # cosine between the encodings of the whole phrases
    content: float  # the same for their content words alone, so that "has" does not make all parts alike
    spelling: float  # cosine between their character n-grams, which sees through compounds and inflection
    same_stems: float


# The multilingual encoder knows each language less well, so spelling counts for more beside it.
ENGLISH_WEIGHTS = Weights(sentence=0.3, content=0.45, spelling=0.15, same_stems=0.1)
MULTILINGUAL_WEIGHTS = Weights(sentence=0.3, content=0.2, spelling=0.4, same_stems=0.1)
# Between two languages only meaning counts. The weights sum to under 1, since cosines run higher than the other terms.
TRANSLATION_WEIGHTS = Weights(sentence=0.43, content=0.43, spelling=0, same_stems=0)
DIFFERENT_RELATIONS = 0.08  # taken off for "has water" and "used for water"
ONE_SAYS_MORE = 0.2  # for "small" and "small handle"
EACH_SAYS_MORE = 0.15  # for "lives in zoos" and "lives in herds"
IMPLIED_VERB = 0.4  # how much the verb of "lays eggs" counts as unsaid, if the text is "eggs"
DERIVED = 0.92  # the likeness of "predator" and "predatory", which the stemmer keeps apart
LONGEST_COMPARED = 12  # in content words

_RELATIONS = ("", "kind", "is", "has", "material", "use", "does", "taste", "place")
# "Cuts" is "used for cutting", "is metal" is "made of metal", and "is sweet" is "tastes sweet".
_INTERCHANGEABLE = [{"use", "does"}, {"is", "material"}, {"is", "taste"}, {"is", "kind"}]
_DIFFER = np.array(
    [
        [bool(one and other) and one != other and {one, other} not in _INTERCHANGEABLE for other in _RELATIONS]
        for one in _RELATIONS
    ]
)


def _ngrams(texts: Sequence[str]) -> sparse.csr_matrix:
    from sklearn.feature_extraction.text import HashingVectorizer  # a second that the web process need not spend

    hashing = {"alternate_sign": False, "n_features": 2**18, "dtype": np.float32}
    return HashingVectorizer(analyzer="char_wb", ngram_range=(3, 4), strip_accents="unicode", **hashing).transform(
        texts
    )


@dataclass(frozen=True, eq=False)
class Encoded:
    """Phrases, with one row for each in every array."""

    phrases: list[Phrase]
    sentences: np.ndarray
    contents: np.ndarray
    ngrams: sparse.csr_matrix
    stem_keys: np.ndarray
    relations: np.ndarray

    def take(self, rows: Sequence[int] | np.ndarray) -> Self:
        index = np.asarray(rows, dtype=np.intp)
        arrays = (self.sentences, self.contents, self.ngrams, self.stem_keys, self.relations)
        return type(self)([self.phrases[row] for row in index], *(array[index] for array in arrays))

    def joined(self, other: Self) -> Self:
        return type(self)(
            self.phrases + other.phrases,
            np.vstack([self.sentences, other.sentences]),
            np.vstack([self.contents, other.contents]),
            sparse.vstack([self.ngrams, other.ngrams], format="csr"),
            np.concatenate([self.stem_keys, other.stem_keys]),
            np.concatenate([self.relations, other.relations]),
        )


@dataclass(frozen=True)
class PhraseEncoder:
    """Encodes the phrases of one language. Every text's encoding is kept on disk, so it is computed only once."""

    language: Language
    model: str
    casing: Mapping[str, str]  # each word's usual letter case: the multilingual encoder knows "Fell" but not "fell"

    @property
    def weights(self) -> Weights:
        return ENGLISH_WEIGHTS if self.model == ENGLISH_ENCODER else MULTILINGUAL_WEIGHTS

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Return a unit vector for each text."""
        vectors = encode_texts(self.model, [with_case(text, self.casing) for text in texts])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def prepare(self, texts: Sequence[str], progress: Progress) -> None:
        """Encode phrases and their words in large batches, and keep none of the vectors in memory."""
        contents = [read_phrase(text, self.language).content for text in texts]
        inputs = {with_case(text, self.casing) for text in (*texts, *contents, *" ".join(contents).split())}
        ordered = sorted(inputs, key=lambda text: (len(text), text))
        for start in range(0, len(ordered), TEXTS_AT_A_TIME):
            progress("Encoding answers", start, len(ordered))
            # The first call may download the model, and reports on that itself.
            encode_texts(self.model, ordered[start : start + TEXTS_AT_A_TIME], silent if start else progress)

    def __call__(self, texts: Sequence[str]) -> Encoded:
        """Encode one phrase or more."""
        phrases = [read_phrase(text, self.language) for text in texts]
        vectors = self.vectors([*texts, *(phrase.content for phrase in phrases)])
        return Encoded(
            phrases=phrases,
            sentences=vectors[: len(phrases)],
            contents=vectors[len(phrases) :],
            ngrams=_ngrams([phrase.content for phrase in phrases]),
            stem_keys=np.array([hash(phrase.stems) for phrase in phrases]),
            relations=np.array([_RELATIONS.index(self._relation(phrase)) for phrase in phrases]),
        )

    def _relation(self, phrase: Phrase) -> str:
        return phrase.relation or (relation_of(phrase.text) if self.language.code == "en" else "")


def encoder_for(*languages: Language) -> str:
    """Return the name of the sentence encoder that knows all these languages best."""
    return ENGLISH_ENCODER if all(language.code == "en" for language in languages) else MULTILINGUAL_ENCODER


def relations_differ(rows: Encoded, columns: Encoded) -> np.ndarray:
    return _DIFFER[rows.relations][:, columns.relations]


def similarities(rows: Encoded, columns: Encoded, weights: Weights) -> np.ndarray:
    result = weights.sentence * (rows.sentences @ columns.sentences.T)
    result += weights.content * (rows.contents @ columns.contents.T)
    result += weights.spelling * (columns.ngrams @ rows.ngrams.T).toarray().T
    result[np.equal.outer(rows.stem_keys, columns.stem_keys)] += weights.same_stems
    result[relations_differ(rows, columns)] -= DIFFERENT_RELATIONS
    return result


def translation_similarities(rows: Encoded, columns: Encoded) -> np.ndarray:
    """Return how alike phrases in two languages are.

    The multilingual encoder puts all words that it does not know in one place, so that direction is taken out first.
    """
    unknown = _unknown_direction()

    def known_part(encoded: Encoded) -> Encoded:
        rests = [vectors - np.outer(vectors @ unknown, unknown) for vectors in (encoded.sentences, encoded.contents)]
        sentences, contents = (rest / np.linalg.norm(rest, axis=1, keepdims=True) for rest in rests)
        return replace(encoded, sentences=sentences, contents=contents)

    return similarities(known_part(rows), known_part(columns), TRANSLATION_WEIGHTS)


@cache
def _unknown_direction() -> np.ndarray:
    nonsense = [
        "blicket",
        "Dax",
        "wug",
        "Toma",
        "fep",
        "zorbel",
        "kiki",
        "Mell",
        "gazzer",
        "tulver",
        "pimwit",
        "Sprock",
    ]
    direction = encode_texts(MULTILINGUAL_ENCODER, nonsense).mean(axis=0)
    return direction / np.linalg.norm(direction)


def word_gaps(
    texts: Sequence[Phrase], wordings: Sequence[Phrase], encoder: PhraseEncoder
) -> tuple[np.ndarray, np.ndarray]:
    """Return two tables of texts x wordings, from 0 to 1, that compare the phrases word by word.

    The first says how far the text leaves some word of the wording unsaid. The second says how much of the text the
    wording drops.
    """
    own, own_places, own_starts = _vocabulary(texts)
    theirs, their_places, their_starts = _vocabulary(wordings)
    likeness = _word_likeness(own, theirs, encoder)

    missing = 1 - np.maximum.reduceat(likeness[own_places], own_starts, axis=0)[:, their_places]
    if encoder.language.code == "en":
        rows = [row for row, phrase in enumerate(texts) if not verb_with_object(phrase)]
        verbs = [start for start, phrase in zip(their_starts, wordings, strict=True) if verb_with_object(phrase)]
        missing[np.ix_(rows, verbs)] *= IMPLIED_VERB
    unsaid = np.maximum.reduceat(missing, their_starts, axis=1)

    lost = 1 - np.maximum.reduceat(likeness[:, their_places], their_starts, axis=1)[own_places]
    lengths = np.diff([*own_starts, len(own_places)]).astype(np.float32)
    return unsaid, np.add.reduceat(lost, own_starts, axis=0) / lengths[:, None]


def mutual_similarities(texts: Encoded, encoder: PhraseEncoder) -> np.ndarray:
    """Return how alike one word's texts are to each other."""
    unsaid, dropped = word_gaps(texts.phrases, texts.phrases, encoder)
    result = similarities(texts, texts, encoder.weights)
    return result - ONE_SAYS_MORE * np.abs(dropped - dropped.T) - EACH_SAYS_MORE * np.minimum(unsaid, unsaid.T)


def _vocabulary(phrases: Sequence[Phrase]) -> tuple[list[str], list[int], list[int]]:
    """Return the distinct content words, the place there of each phrase's words in turn, and where each one's begin."""
    words: dict[str, int] = {}
    places: list[int] = []
    starts = []
    for phrase in phrases:
        starts.append(len(places))
        places += [words.setdefault(word, len(words)) for word in phrase.content.split()[:LONGEST_COMPARED] or ["?"]]
    return list(words), places, starts


def _word_likeness(words: Sequence[str], others: Sequence[str], encoder: PhraseEncoder) -> np.ndarray:
    """Return how alike single words are: 1 for the same stem, and otherwise by their meaning and spelling."""
    likeness = encoder.vectors(words) @ encoder.vectors(others).T
    if encoder.model != ENGLISH_ENCODER:
        # To the multilingual encoder, all words that it does not know are alike.
        spelling = (_ngrams(words) @ _ngrams(others).T).toarray()
        likeness = np.maximum(0.7 * likeness + 0.3 * spelling, spelling)
    else:
        for row, column in np.argwhere((likeness >= 0.6) & (likeness < DERIVED)).tolist():
            root = Prefix.similarity(words[row], others[column])
            if root >= 5 and max(len(words[row]), len(others[column])) <= root + 3:
                likeness[row, column] = DERIVED
    stems, other_stems = ([hash(encoder.language.stem(word)) for word in some] for some in (words, others))
    likeness[np.equal.outer(stems, other_stems)] = 1
    return likeness
