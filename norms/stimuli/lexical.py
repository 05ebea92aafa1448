"""The variables that every word has: its length, and its frequency in wordfreq's lists."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version

import regex

from norms.errors import UserError
from norms.formats.report import quoted
from norms.matrix import ConceptInfo
from norms.stimuli.variables import Variable

WORDFREQ_CITATION = (
    "Speer, R. (2022). rspeer/wordfreq: v3.0 (v3.0.2) [Computer software]. Zenodo. "
    "https://doi.org/10.5281/zenodo.7199437"
)
WORDFREQ_TERMS = (
    "wordfreq’s data are under the licence CC BY-SA 4.0. They draw on Wikipedia, OpenSubtitles, Google Books Ngrams "
    "and other corpora, and on the freely available SUBTLEX lists of Marc Brysbaert and colleagues."
)
# wordfreq parts their words with libraries that Normsmith does not install.
_NEED_A_TOKENIZER = {"ja", "ko", "zh"}


@cache
def frequency_languages() -> list[str]:
    import wordfreq

    return sorted(wordfreq.available_languages().keys() - _NEED_A_TOKENIZER)


def frequency_language(code: str) -> str | None:
    """Return wordfreq's code for a language such as `de-AT`, if it has a list for it."""
    language = code.strip().lower().replace("_", "-").partition("-")[0]
    language = {"no": "nb", "hr": "sh", "sr": "sh", "bs": "sh"}.get(language, language)
    return language if language in frequency_languages() else None


def checked_language(code: str) -> str:
    if language := frequency_language(code):
        return language
    raise UserError(
        f"There are no word frequencies for {quoted(code)}: choose from {', '.join(frequency_languages())}."
    )


def lexical_variables(concepts: Sequence[ConceptInfo], language: str | None) -> list[Variable]:
    """Return length and Zipf frequency. Without a `language` from `frequency_language`, no word has the latter."""
    length = Variable("length", meaning="The word’s letters and digits, without spaces, hyphens or its sense.")
    length.values = {concept.label: word_length(concept.word) for concept in concepts}
    zipf = Variable(
        "zipf",
        meaning="Zipf frequency: log10 of the word’s occurrences in a billion, in all its senses. "
        "A phrase has that of its closed spelling, if there is one.",
    )
    if language:
        zipf.origins = [f"wordfreq {version('wordfreq')} ({language})"]
        zipf.values = {concept.label: value for concept, value in _frequencies(concepts, language) if value}
    return [length, zipf]


def word_length(word: str) -> int:
    return len(regex.findall(r"[\p{L}\p{N}]", unicodedata.normalize("NFC", word)))


def _frequencies(concepts: Sequence[ConceptInfo], language: str) -> list[tuple[ConceptInfo, float]]:
    import wordfreq

    # For a phrase, wordfreq would combine the frequencies of its parts, which say nothing of the phrase's own.
    closed = ("".join(wordfreq.tokenize(concept.word, language)) for concept in concepts)
    found = [(concept, wordfreq.zipf_frequency(word, language)) for concept, word in zip(concepts, closed, strict=True)]
    # wordfreq remembers these answers. Its whole list would cost each web process 46 MB for good.
    wordfreq.get_frequency_dict.cache_clear()
    wordfreq.get_frequency_list.cache_clear()
    return found
