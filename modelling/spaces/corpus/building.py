"""The methods that make a space from a corpus."""

import tempfile
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from modelling.spaces.corpus import brown, neural
from modelling.spaces.corpus.counting import document_counts, following_counts, ppmi, window_counts
from modelling.spaces.corpus.indexing import Corpus, index_corpus
from modelling.spaces.corpus.settings import BuildSettings
from modelling.spaces.table import TableSpace, WordVectors, write_table
from norms.errors import UserError
from norms.progress import Progress, silent

MAX_CELLS = 500_000_000


@dataclass(frozen=True)
class Method:
    title: str
    make: Callable[[Corpus, int, BuildSettings, Progress], WordVectors]
    dimensions: int
    most_dimensions: int = 1_000


def build_space(corpus_path: Path, folder: Path, settings: BuildSettings, progress: Progress = silent) -> TableSpace:
    """Make the new `folder` a space that `open_space` opens. The folder is whole or it is absent."""
    if settings.method not in METHODS:
        raise UserError(f"There is no method called “{settings.method}”: choose one of {', '.join(METHODS)}.")
    method = METHODS[settings.method]
    dimensions = settings.dimensions or method.dimensions
    if dimensions > method.most_dimensions:
        raise UserError(f"This method can have at most {method.most_dimensions:,} dimensions: ask for fewer.")
    if folder.exists():
        raise UserError(f"{folder} is there already: name a new folder for the space.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".building-") as scratch:
        corpus = index_corpus(corpus_path, Path(scratch), settings, progress)
        if len(corpus.words) * min(dimensions, max(len(corpus.words), corpus.documents)) > MAX_CELLS:
            raise UserError(f"The space would hold over {MAX_CELLS:,} numbers: ask for fewer dimensions or words.")
        if corpus.tokens == corpus.documents:
            raise _too_little()
        vectors = method.make(corpus, dimensions, settings, progress)
        if not vectors.vectors.any():
            raise _too_little()
        progress("Saving the space", 0, 0)
        about = {"corpus": corpus_path.name, "tokens": corpus.tokens, "document_count": corpus.documents}
        (partial := Path(scratch) / "space").mkdir()
        write_table(partial, vectors, about | {"settings": asdict(settings), "notes": corpus.notes})
        partial.rename(folder)
    return TableSpace(str(folder), folder)


def _word_document(corpus: Corpus, dimensions: int, settings: BuildSettings, progress: Progress) -> WordVectors:
    _require_documents(corpus)
    if corpus.documents > dimensions:
        corpus.notes.append(
            f"Neighbouring documents were pooled, to make {dimensions:,} dimensions of {corpus.documents:,}."
        )
    return _dense(corpus, document_counts(corpus, progress, dimensions))


def _word_window(corpus: Corpus, dimensions: int, settings: BuildSettings, progress: Progress) -> WordVectors:
    return _dense(corpus, window_counts(corpus, settings.window, progress)[:, :dimensions])


def _ppmi(corpus: Corpus, dimensions: int, settings: BuildSettings, progress: Progress) -> WordVectors:
    return _dense(corpus, ppmi(window_counts(corpus, settings.window, progress))[:, :dimensions])


def _ppmi_svd(corpus: Corpus, dimensions: int, settings: BuildSettings, progress: Progress) -> WordVectors:
    return _reduced(corpus, ppmi(window_counts(corpus, settings.window, progress)), dimensions, settings, progress)


def _lsa(corpus: Corpus, dimensions: int, settings: BuildSettings, progress: Progress) -> WordVectors:
    from sklearn.feature_extraction.text import TfidfTransformer

    _require_documents(corpus)
    # The SVD holds a dense row for every document, so a very long corpus has its documents pooled.
    counts = document_counts(corpus, progress, MAX_CELLS // 4 // dimensions)
    weighted = TfidfTransformer(sublinear_tf=True).fit_transform(counts.T.astype(np.float32))
    return _reduced(corpus, weighted.T, dimensions, settings, progress)


def _brown(corpus: Corpus, dimensions: int, settings: BuildSettings, progress: Progress) -> WordVectors:
    bigrams = following_counts(corpus, 1, progress)
    if not bigrams.nnz:
        raise _too_little()
    return WordVectors(corpus.words, brown.path_vectors(brown.brown_paths(bigrams, dimensions + 1, progress)))


def _dense(corpus: Corpus, matrix: sparse.csr_array) -> WordVectors:
    return WordVectors(corpus.words, matrix.astype(np.float32).toarray())


def _reduced(
    corpus: Corpus, matrix: sparse.csr_array, dimensions: int, settings: BuildSettings, progress: Progress
) -> WordVectors:
    from sklearn.utils.extmath import randomized_svd

    progress("Reducing dimensions", 0, 0)
    words, strengths, _ = randomized_svd(matrix, min(dimensions, *matrix.shape), n_iter=5, random_state=settings.seed)
    # The square root keeps the first few dimensions from drowning the rest (Levy, Goldberg and Dagan 2015).
    vectors = words * np.sqrt(strengths)
    vectors[matrix.count_nonzero(axis=1) == 0] = 0  # rounding noise is not a vector
    return WordVectors(corpus.words, vectors)


def _require_documents(corpus: Corpus) -> None:
    if corpus.documents < 2:
        raise UserError(
            "This method compares documents, and the corpus has only one: split it, or choose another method."
        )


def _too_little() -> UserError:
    return UserError("No words of the corpus stand near each other: give running text, not a list of words.")


METHODS = {
    "word-document": Method("Word–document counts", _word_document, 1_000, 10_000),
    "word-window": Method("Word–window counts", _word_window, 1_000, 10_000),
    "ppmi": Method("PPMI", _ppmi, 2_000, 10_000),
    "ppmi-svd": Method("PPMI, reduced by SVD", _ppmi_svd, 300),
    "lsa": Method("LSA", _lsa, 300),
    "skip-gram": Method("Skip-gram", neural.word2vec, 100),
    "cbow": Method("CBOW", neural.word2vec, 100),
    "fasttext": Method("fastText", neural.fasttext, 100),
    "brown": Method("Brown clusters", _brown, 99, 499),
}
