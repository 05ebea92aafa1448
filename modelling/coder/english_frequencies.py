"""How common English words are, from wordfreq's list."""

from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np

from modelling.spaces.cache import cache_entry, make_once
from modelling.spaces.vocabulary import mapped
from norms.progress import silent

LONGEST_WORD = 24


def zipf_frequencies(words: Sequence[str]) -> np.ndarray:
    """Return log10 of each lower-case word's occurrences in a billion words, or 0 if the list lacks it."""
    known, frequencies = _table()
    wanted = np.array([word.encode() for word in words], dtype=known.dtype)
    places = known.searchsorted(wanted).clip(max=len(known) - 1)
    return np.where(known[places] == wanted, frequencies[places], 0)


@cache
def _table() -> tuple[np.ndarray, np.ndarray]:
    """Map the table into memory, since wordfreq's own dictionary would cost each web process 46 MB."""
    folder = make_once(cache_entry("word-frequencies", "en", version("wordfreq")), _write_table, silent)
    return mapped(folder, "words"), mapped(folder, "zipf")


def _write_table(folder: Path) -> None:
    import wordfreq

    # The list at index n holds the words whose frequency is n centibels below 1.
    by_centibels = wordfreq.read_cBpack(wordfreq.available_languages()["en"])
    usable = [[word for word in words if word.isascii() and len(word) < LONGEST_WORD] for words in by_centibels]
    words = np.array([word for words in usable for word in words], dtype=f"S{LONGEST_WORD}")
    zipf = np.repeat(9 - np.arange(len(usable), dtype=np.float32) / 100, [len(words) for words in usable])
    order = words.argsort()
    np.save(folder / "words.npy", words[order])
    np.save(folder / "zipf.npy", zipf[order])
