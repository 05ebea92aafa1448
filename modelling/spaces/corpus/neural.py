"""Skip-gram, CBOW and fastText, which gensim trains."""

from typing import Any

import numpy as np

from modelling.spaces.corpus.indexing import RARE, Corpus
from modelling.spaces.corpus.settings import BuildSettings
from modelling.spaces.fasttext import from_fasttext
from modelling.spaces.table import WordVectors
from norms.progress import Progress, silent

# gensim silently drops whatever follows a sentence's 10,000th word.
_LONGEST_SENTENCE = 10_000
# fastText's own two million buckets suit billions of words, and would make even a tiny space 800 MB.
_BUCKETS_A_WORD = 10
_BLOCK_WORDS = 1 << 18


def word2vec(corpus: Corpus, dimensions: int, settings: BuildSettings, progress: Progress) -> WordVectors:
    from gensim.models import Word2Vec

    model = _new_model(Word2Vec, corpus, dimensions, settings)
    _train(model, corpus, settings, progress)
    return WordVectors(model.wv.index_to_key, model.wv.vectors)


def fasttext(corpus: Corpus, dimensions: int, settings: BuildSettings, progress: Progress) -> WordVectors:
    from gensim.models import FastText

    buckets = min(2_000_000, _BUCKETS_A_WORD * len(corpus.words) + 10_000)
    model = _new_model(FastText, corpus, dimensions, settings, bucket=buckets)
    # gensim would otherwise rebuild every word's vector from its pieces after every block.
    model.wv.adjust_vectors = lambda: None
    _train(model, corpus, settings, progress)
    del model.wv.adjust_vectors
    model.wv.adjust_vectors()
    return from_fasttext(model.wv)


def _new_model(kind: type, corpus: Corpus, dimensions: int, settings: BuildSettings, **more: int) -> Any:
    model = kind(
        sg=settings.method != "cbow",
        vector_size=dimensions,
        window=settings.window,
        min_count=1,
        workers=settings.threads,
        seed=settings.seed,
        **more,
    )
    model.build_vocab_from_freq(dict(zip(corpus.words, corpus.counts.tolist(), strict=True)))
    return model


def _train(model: Any, corpus: Corpus, settings: BuildSettings, progress: Progress) -> None:
    """Train a block at a time: gensim reads a whole corpus in a thread of its own, where a stop would hang it."""
    words = np.array(corpus.words, dtype=object)
    done, total, span = 0, corpus.tokens * settings.epochs, (model.alpha, model.min_alpha)
    for _ in range(settings.epochs):
        for ranks, documents in corpus.blocks(_BLOCK_WORDS, "", silent):
            progress("Training word vectors", done, total)
            start, end = np.interp([done, done + len(ranks)], (0, total), span)
            done += len(ranks)
            ranks, documents = ranks[ranks != RARE], documents[ranks != RARE]
            cuts = np.union1d(np.flatnonzero(np.diff(documents)) + 1, np.arange(0, len(ranks), _LONGEST_SENTENCE))
            if sentences := [sentence.tolist() for sentence in np.split(words[ranks], cuts) if len(sentence)]:
                model.train(sentences, total_words=len(ranks), epochs=1, start_alpha=start, end_alpha=end)
