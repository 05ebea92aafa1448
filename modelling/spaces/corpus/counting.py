"""Co-occurrence counts, and the weightings of them. Memory follows the counts' size, not the corpus's."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy import sparse

from modelling.spaces.corpus.indexing import RARE, Corpus
from norms.progress import Progress

# Sorting a block is cheaper than merging its counts with the rest, so blocks are large.
BLOCK_PAIRS = 6_000_000


def document_counts(corpus: Corpus, progress: Progress, columns: int | None = None) -> sparse.csr_array:
    """Count words x documents. With fewer `columns` than documents, neighbouring documents are pooled."""
    shape = (len(corpus.words), min(columns or corpus.documents, corpus.documents))
    return _total(
        _tally(words, documents * shape[1] // corpus.documents, shape)
        for words, documents in corpus.blocks(BLOCK_PAIRS // 4 + 1, "Counting words in documents", progress)
    )


def following_counts(corpus: Corpus, window: int, progress: Progress) -> sparse.csr_array:
    """Count how often the column's word comes at most `window` words after the row's, within a document."""
    shape = (len(corpus.words), len(corpus.words))
    return _total(_tally(first, second, shape) for first, second in _pairs(corpus, window, progress))


def window_counts(corpus: Corpus, window: int, progress: Progress) -> sparse.csr_array:
    """Count words x words, with the window on either side. A rare word is not counted but still takes up its place."""
    following = following_counts(corpus, window, progress)
    return following + following.T


def ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Return max(0, log2(P(word, context) / (P(word) P(context))))."""
    cells = counts.tocoo()
    expected = counts.sum(axis=1)[cells.row].astype(np.float64) * counts.sum(axis=0)[cells.col] / max(cells.sum(), 1)
    values = np.log2(cells.data / expected).astype(np.float32)
    positive = values > 0
    return sparse.csr_array((values[positive], (cells.row[positive], cells.col[positive])), shape=counts.shape)


def _pairs(corpus: Corpus, window: int, progress: Progress) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    # Each block begins with the last words of the one before, so that a window may cross from one to the next.
    words, documents = np.full(window, RARE, dtype=np.int32), np.full(window, -1)
    for new_words, new_documents in corpus.blocks(BLOCK_PAIRS // window + 1, "Counting neighbouring words", progress):
        words, documents = np.append(words[-window:], new_words), np.append(documents[-window:], new_documents)
        earlier = [slice(window - gap, -gap) for gap in range(1, window + 1)]
        first = [np.where(documents[span] == new_documents, words[span], RARE) for span in earlier]
        yield np.concatenate(first), np.tile(new_words, window)


def _tally(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    counted = (rows != RARE) & (columns != RARE)
    cells, counts = np.unique(rows[counted].astype(np.int64) * shape[1] + columns[counted], return_counts=True)
    return sparse.csr_array((counts, tuple(part.astype(np.int32) for part in np.divmod(cells, shape[1]))), shape=shape)


def _total(parts: Iterable[sparse.csr_array]) -> sparse.csr_array:
    """Add up parts of like size. Adding each to a running total would copy that total once for every block."""
    stack: list[sparse.csr_array] = []
    for part in parts:
        while stack and stack[-1].nnz <= 2 * part.nnz:
            part = stack.pop() + part
        stack.append(part)
    return sum(reversed(stack[:-1]), stack[-1])
