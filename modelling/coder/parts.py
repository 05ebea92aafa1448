"""From one word's answers as typed to the cleaned texts of their parts."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from itertools import accumulate
from statistics import mean, median

from modelling.coder.codebook import Codebook
from modelling.coder.languages import Language
from modelling.coder.meaning import non_answers
from modelling.coder.records import AnswerList
from modelling.coder.running_text import LONG_PIECE, RunningText
from modelling.coder.spelling import Speller
from modelling.coder.splitting import split_at_separators, split_conjunction, stems_of
from modelling.coder.text import clean, content_words, plain_text, words_of

ListParts = list[list[str]]  # the texts of each answer of one list

#: No list of features is longer. What follows is a pasted text or a word list, and is left uncoded.
MOST_PARTS_A_LIST = 200
#: Where a word's lists have fewer words on average, each is a single answer and not a whole list.
WORDS_OF_A_WHOLE_LIST = 4
#: A lister with so many answers had a line for each feature.
LINES_OF_A_TIDY_LIST = 3
# A conjunction is one feature if this many listers gave it, and at least half as many as gave its rarest side alone.
LISTERS_OF_A_FIXED_PHRASE = 2
#: From this confidence up, a feature helps to decide where a phrase ends.
LIKELY = 0.01


class WordSplitter:
    """Splits the lists of one word, weighing each against the others."""

    def __init__(
        self, word: str, codebook: Codebook, speller: Speller, expected: Mapping[str, float], decided: Container[str]
    ) -> None:
        """The codebook's wordings and the `decided` texts are neither split nor changed."""
        self._word, self._codebook, self._speller = word, codebook, speller
        self._language, self._expected, self._decided = codebook.language, expected, decided

    def split(self, lists: Sequence[AnswerList]) -> tuple[list[ListParts], list[int]]:
        """Return each list's parts, and the places of the lists that had too many."""
        parts = [self._pieces(one) for one in lists]
        overlong = _shorten(parts)
        self._mend_spelling(parts)
        self._split_running_text(parts)
        texts = {text for text in _texts(parts) if not self._is_fixed(text)}
        _replace(parts, {text: [clean(text, self._language, self._word)] for text in texts})
        self._split_conjunctions(parts)
        return parts, sorted({*overlong, *_shorten(parts)})

    def _is_fixed(self, text: str) -> bool:
        if text in self._decided or self._codebook.is_wording(text):
            return True
        return bool(self._codebook.precedents(text, self._word)) and len(text.split()) < WORDS_OF_A_WHOLE_LIST

    def _pieces(self, one: AnswerList) -> ListParts:
        result = []
        for answer in one.answers:
            plain = plain_text(answer)
            pieces = split_at_separators(answer, self._language)
            # Someone who had a line for each feature uses commas within one, as in "has a long, thin handle".
            if len(one.answers) >= LINES_OF_A_TIDY_LIST and not _is_enumeration(pieces, self._language):
                pieces = split_at_separators(answer, self._language, commas=False)
            is_whole = plain in self._decided or (pieces and self._codebook.is_wording(plain))
            result.append([plain] if is_whole else pieces)
        return result

    def _mend_spelling(self, lists: Sequence[ListParts]) -> None:
        mended = self._speller.mend(_texts(lists), keep=words_of(self._word))
        _replace(lists, {text: [new] for text, new in mended.items() if not self._is_fixed(text)})

    def _split_running_text(self, lists: Sequence[ListParts]) -> None:
        lengths = [sum(len(text.split()) for text in _texts([one])) for one in lists]
        if not lengths or mean(lengths) < WORDS_OF_A_WHOLE_LIST:
            return
        language = self._language
        splitter = RunningText(_texts(lists), language, self._word, self._codebook.pairs, self._is_likely_feature)
        for one in lists:
            texts = _texts([one])
            loose = [text for text in texts if self._may_run_on(text, len(texts))]
            _replace([one], {text: splitter.split(text, is_whole_list=len(texts) == 1) for text in loose})

    def _may_run_on(self, text: str, pieces: int) -> bool:
        if self._is_fixed(text) or self._language.framing.match(text):
            return False
        if self._language.code == "en":
            return True
        # Without a grammar, only a long list that nothing parts is worth the risk.
        is_long = pieces == 1 and len(text.split()) >= LONG_PIECE
        return is_long and not non_answers([text], self._codebook.encoder({}))

    def _is_likely_feature(self, word: str) -> bool:
        labels = self._codebook.labels_with_stems(stems_of(word, self._language))
        return any(self._expected.get(label, 0 if self._expected else 1) >= LIKELY for label in labels)

    def _split_conjunctions(self, lists: Sequence[ListParts]) -> None:
        language, texts = self._language, _texts(lists)
        counts = Counter(stems_of(text, language) for text in texts)
        replacements = {}
        for text in set(texts):
            sides, stems = split_conjunction(text, language, counts), stems_of(text, language)
            if len(sides) == 1 or self._is_fixed(text) or self._codebook.labels_with_stems(stems):
                continue
            side_stems = [stems_of(side, language) for side in sides]
            is_set_phrase = counts[stems] >= max(
                LISTERS_OF_A_FIXED_PHRASE, min(map(counts.__getitem__, side_stems)) / 2
            )
            if not is_set_phrase or all(map(self._codebook.labels_with_stems, side_stems)):
                replacements[text] = [clean(side, language, self._word) for side in sides]
        _replace(lists, replacements)


def _texts(lists: Sequence[ListParts]) -> list[str]:
    return [text for one in lists for answer in one for text in answer]


def _shorten(lists: Sequence[ListParts]) -> list[int]:
    """Drop the parts past the limit, and return the places of the lists that had some."""
    overlong = [place for place, one in enumerate(lists) if sum(map(len, one)) > MOST_PARTS_A_LIST]
    for place in overlong:
        earlier = list(accumulate(map(len, lists[place]), initial=0))
        for answer, before in zip(lists[place], earlier, strict=False):
            del answer[max(MOST_PARTS_A_LIST - before, 0) :]
    return overlong


def _is_enumeration(pieces: list[str], language: Language) -> bool:
    lengths = [len(content_words(piece, language)) for piece in pieces]
    return bool(pieces) and (max(lengths) == 1 or (len(pieces) > 2 and median(lengths) <= 2))


def _replace(lists: Sequence[ListParts], replacements: Mapping[str, list[str]]) -> None:
    for one in lists:
        for answer in one:
            answer[:] = dict.fromkeys(new for text in answer for new in replacements.get(text, [text]) if new)
