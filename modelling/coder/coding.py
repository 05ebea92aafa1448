"""The coder's steps in order: a word's lists are split into parts, and the parts are recognised or clustered."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from modelling.coder.clustering import NEVER
from modelling.coder.codebook import Codebook, Labels
from modelling.coder.fit import WordTexts
from modelling.coder.grouping import WordGrouper, cut_for
from modelling.coder.language_detection import detect_language
from modelling.coder.languages import Language, get_language, word_frequencies
from modelling.coder.meaning import Meanings, non_answers
from modelling.coder.naming import FeatureNamer
from modelling.coder.parts import ListParts, WordSplitter
from modelling.coder.records import AnswerList, Coding, ConfirmedCode, Expectations, Group, Part
from modelling.coder.similarity import PhraseEncoder, mutual_similarities
from modelling.coder.spelling import Speller
from modelling.coder.text import clean, content_words, plain_text, usual_casing
from norms.matrix import ConceptInfo, FeatureInfo
from norms.progress import Progress, silent

MOST_TEXTS_A_WORD = 5000  # a word's texts are compared in pairs


def code_answers(
    lists: Sequence[AnswerList],
    features: Sequence[FeatureInfo] = (),
    *,
    language: str = "",
    confirmed: Sequence[ConfirmedCode] = (),
    examples: Sequence[ConfirmedCode] = (),
    word_features: Mapping[str, Collection[str]] | None = None,
    expectations: Expectations | None = None,
    progress: Progress = silent,
) -> Coding:
    """Make a codebook and code the lists with it. With no `language`, it is chosen from the answers.

    `confirmed` codes decide a word's own texts. They and the `examples` are precedents for all others.
    """
    codebook = Codebook(language_of(lists, language), features, word_features, [*examples, *confirmed], progress)
    return code_lists(lists, codebook, confirmed=confirmed, expectations=expectations, progress=progress)


def language_of(lists: Sequence[AnswerList], code: str = "") -> Language:
    """Return the language with this code, or else the one that the answers are in."""
    if code:
        return get_language(code)
    answers = [answer for one in lists for answer in one.answers]
    likeliest = get_language(detect_language(answers))
    words = [word for answer in answers[:2000] for word in content_words(answer, likeliest) if word.isalpha()]
    known = word_frequencies(likeliest)
    # The word lists of a language that is merely the least unlikely would vouch for merges that they know nothing of.
    is_doubtful = len(set(words)) > 2 and 2 * sum(word.casefold() in known for word in words) < len(words)
    return get_language("und") if is_doubtful and likeliest.has_word_lists else likeliest


def code_lists(
    lists: Sequence[AnswerList],
    codebook: Codebook,
    *,
    confirmed: Sequence[ConfirmedCode] = (),
    expectations: Expectations | None = None,
    progress: Progress = silent,
) -> Coding:
    """Propose a coding for all the lists of one word or more. The work depends only on these words.

    `confirmed` are people's decisions on their texts, of which the later stands. A word that has no `expectations` is
    coded without the model. One that cannot be coded is named in `Coding.failed`, and the others go on.
    """
    words = _gather(lists, confirmed, expectations or {}, codebook.language)
    speller = Speller(codebook.language, codebook.words)
    for done, word in enumerate(words):
        progress("Splitting answers", done, len(words))
        word.split(lists, codebook, speller)
    failed = {word.concept.label: word.failure for word in words if word.failure}
    counts: Counter[str] = Counter()
    for word in words:
        counts.update({} if word.failure else {text: len(listers) for text, listers in word.listers.items()})
    casing = usual_casing((answer for one in lists for answer in one.answers), codebook.language)
    encoder = codebook.encoder({**casing, **codebook.casing})
    encoder.prepare(list(counts), progress)
    namer = FeatureNamer(counts, codebook, encoder)

    parts: list[list[tuple[Part, ...]]] = [[() for _ in one.answers] for one in lists]
    groups: dict[str, list[Group]] = {}
    for done, word in enumerate(words):
        progress("Choosing features", done, len(words))
        if word.failure:
            continue
        groups[word.concept.label], coded = word.code(codebook, encoder, namer)
        for place, answers in zip(word.places, word.parts, strict=True):
            found = ([part for text in texts for part in coded[text]] for texts in answers)
            parts[place] = [tuple(sorted(own, key=lambda part: part.group is None)) for own in found]
    overlong = sorted(place for word in words for place in word.overlong)
    return Coding(codebook.language.code, cut_for(codebook.model), parts, groups, codebook.model, failed, overlong)


@dataclass
class _Word:
    """One word on its way through the coder."""

    concept: ConceptInfo
    places: list[int]  # of its lists among all
    decided: dict[str, Labels]
    expected: Mapping[str, float]
    parts: list[ListParts] = field(default_factory=list)
    overlong: list[int] = field(default_factory=list)
    listers: dict[str, dict[Hashable, None]] = field(default_factory=dict)  # of each text, in order

    def split(self, lists: Sequence[AnswerList], codebook: Codebook, speller: Speller) -> None:
        own = [lists[place] for place in self.places]
        splitter = WordSplitter(self.concept.word, codebook, speller, self.expected, self.decided)
        self.parts, overlong = splitter.split(own)
        self.overlong = [self.places[number] for number in overlong]
        for one, answers in zip(own, self.parts, strict=True):
            for text in (text for texts in answers for text in texts):
                self.listers.setdefault(text, {})[one.lister] = None

    @property
    def failure(self) -> str:
        if len(self.listers) <= MOST_TEXTS_A_WORD:
            return ""
        return (
            f"“{self.concept.label}” has {len(self.listers):,} different answers, and at most {MOST_TEXTS_A_WORD:,} "
            "can be coded for one word. Check that the right column was read as the words."
        )

    def code(
        self, codebook: Codebook, encoder: PhraseEncoder, namer: FeatureNamer
    ) -> tuple[list[Group], dict[str, list[Part]]]:
        """Return the word's groups, and the parts of each of its texts."""
        undecided = [text for text in self.listers if text not in self.decided and not codebook.is_wording(text)]
        aside: dict[str, list[Part]] = {text: [] for text in non_answers(undecided, encoder)}
        texts = sorted(self.listers.keys() - aside, key=lambda text: (-len(self.listers[text]), len(text), text))
        if not texts:
            return [], aside
        groups, parts = WordGrouper(self._compared(texts, encoder), codebook, self.expected, self.decided).group(namer)
        return groups, parts | aside

    def _compared(self, texts: list[str], encoder: PhraseEncoder) -> WordTexts:
        listers = dict.fromkeys(lister for text in texts for lister in self.listers[text])
        column_of = {lister: column for column, lister in enumerate(listers)}
        incidence = np.zeros((len(texts), len(listers)), dtype=np.float32)
        for row, text in enumerate(texts):
            incidence[row, [column_of[lister] for lister in self.listers[text]]] = 1
        encoded, meanings = encoder(texts), Meanings(encoder, texts)
        likeness = mutual_similarities(encoded, encoder)
        similarity = np.where(meanings.apart(encoded, encoded, likeness), NEVER, likeness).astype(np.float32)
        return WordTexts(self.concept, encoder, encoded, incidence, meanings, likeness, similarity)


def _gather(
    lists: Sequence[AnswerList], confirmed: Sequence[ConfirmedCode], expectations: Expectations, language: Language
) -> list[_Word]:
    words: dict[str, _Word] = {}
    for place, one in enumerate(lists):
        label = one.concept.label
        if label not in words:
            words[label] = _Word(one.concept, [], {}, expectations.get(label, {}))
        words[label].places.append(place)
    for code in confirmed:
        if word := words.get(code.concept):
            word.decided[plain_text(code.text)] = tuple(code.features)
    for word in words.values():
        cleaned = {clean(text, language, word.concept.word): labels for text, labels in word.decided.items()}
        word.decided = cleaned | word.decided
    return [words[label] for label in sorted(words)]
