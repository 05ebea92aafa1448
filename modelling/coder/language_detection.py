"""Tells the language of some texts from wordfreq's word frequencies."""

import zlib
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from modelling.spaces.cache import cache_entry, make_once
from modelling.spaces.vocabulary import mapped
from norms.progress import silent

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_WORDS_FOR_DETECTION = 2000
#: The frequency, in centibels below 1, that a word is taken to have in a language whose list lacks it.
_UNKNOWN_WORD_CENTIBELS = 750
#: Clear evidence is so many different words, which are on average ten times as common as in English.
_FEWEST_WORDS, _CLEAR_LEAD_CENTIBELS = 8, 100


class _Table(NamedTuple):
    """A row for each word of each language, in the order of `checksums`. `languages` are places in `codes`."""

    codes: np.ndarray
    checksums: np.ndarray
    languages: np.ndarray
    centibels: np.ndarray


def detect_language(texts: Iterable[str]) -> str:
    """Return the code of the language whose word frequencies make these texts likeliest. English wins a tie."""
    log_likelihoods = _log_likelihoods(_commonest_words(texts))
    return max(log_likelihoods, key=lambda code: (log_likelihoods[code], code == "en"))


def detect_other_language(texts: Iterable[str]) -> str | None:
    """Return the likeliest language, but only if there is clear evidence for it and against English."""
    words = _commonest_words(texts)
    if len(words) < _FEWEST_WORDS:
        return None
    log_likelihoods = _log_likelihoods(words)
    likeliest = max(log_likelihoods, key=log_likelihoods.__getitem__)
    lead = (log_likelihoods[likeliest] - log_likelihoods["en"]) / sum(words.values())
    return likeliest if lead >= _CLEAR_LEAD_CENTIBELS else None


def _commonest_words(texts: Iterable[str]) -> dict[str, int]:
    counts = Counter(word for text in texts for word in _WORD.findall(text.casefold()))
    return dict(counts.most_common(_WORDS_FOR_DETECTION))


def _log_likelihoods(commonest: dict[str, int]) -> dict[str, float]:
    """Return them by language code, in centibels above what words that no list has would get."""
    table = _table()
    wanted = _checksums(commonest)
    starts, ends = table.checksums.searchsorted(wanted), table.checksums.searchsorted(wanted, side="right")
    log_likelihoods = np.zeros(len(table.codes))
    for count, rows in zip(commonest.values(), map(slice, starts, ends), strict=True):
        log_likelihoods[table.languages[rows]] += count * (_UNKNOWN_WORD_CENTIBELS - table.centibels[rows].astype(int))
    return dict(zip(table.codes.tolist(), log_likelihoods.tolist(), strict=True))


def _checksums(words: Iterable[str]) -> np.ndarray:
    return np.array([zlib.crc32(word.encode()) for word in words], dtype=np.uint32)


@cache
def _table() -> _Table:
    """Map the table into memory, since wordfreq's own lists take most of a second to read, and pages ask too."""
    folder = make_once(cache_entry("word-frequencies", "all-languages", version("wordfreq")), _write_table, silent)
    return _Table(*(mapped(folder, name) for name in _Table._fields))


def _write_table(folder: Path) -> None:
    import wordfreq

    paths = dict(sorted(wordfreq.available_languages("small").items()))
    checksums, centibels = [], []
    for path in paths.values():
        # The list at index n holds the words whose frequency is n centibels below 1.
        bands = wordfreq.read_cBpack(path)
        checksums.append(_checksums(word for band in bands for word in band))
        centibels.append(np.repeat(np.arange(len(bands), dtype=np.uint16), [len(band) for band in bands]))
    languages = np.repeat(np.arange(len(paths), dtype=np.uint8), [len(own) for own in checksums])
    columns = np.concatenate(checksums), languages, np.concatenate(centibels)
    order = columns[0].argsort()
    table = _Table(np.array(list(paths)), *(column[order] for column in columns))
    for name, values in table._asdict().items():
        np.save(folder / f"{name}.npy", values)
