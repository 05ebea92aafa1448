"""What every kind of space promises, from its file or corpus through to proposals."""

import gzip
import io
import subprocess
import sys

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

from modelling.predictors import create_predictor
from modelling.spaces import NeedsWorker, open_space, ready_space
from modelling.spaces.corpus import METHODS, BuildSettings, build_space
from modelling.spaces.files import word2vec_file
from norms.matrix import ConceptInfo
from tests.spaces import planted
from tests.spaces.planted import CLASS_OF, FEATURES, NEW_WORDS, WORDS, saved

CONCEPTS = [ConceptInfo.from_label(word) for word in WORDS]


def fasttext_bytes():
    sentences = [line.lower().replace(".", "").split() for line in planted.corpus_text().splitlines()]
    file = io.BytesIO()
    save_facebook_model(FastText(sentences, vector_size=12, bucket=5000, sg=1, workers=1, epochs=10), file)
    return file.getvalue()


def spacy_folder(folder):
    import spacy

    pipeline = spacy.blank("xx")
    for word, vector in planted.vectors().items():
        pipeline.vocab.set_vector(word, vector)
    pipeline.to_disk(folder)
    return folder


def bert_folder(folder):
    """A bare BERT, as the hub holds it, with the planted vectors for its embeddings."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    torch.manual_seed(0)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    model = BertModel(BertConfig(vocab_size=len(tokens), hidden_size=12, num_hidden_layers=1, num_attention_heads=1))
    model.embeddings.word_embeddings.weight.data[5:] = torch.tensor(np.array(list(planted.vectors().values())))
    model.save_pretrained(folder)
    BertTokenizer(vocab={token: number for number, token in enumerate(tokens)}).save_pretrained(folder)
    return folder


def built(method):
    def build(path):
        settings = BuildSettings(
            method, dimensions={"ppmi-svd": 6, "lsa": 3, "brown": 9, "word-document": 300}.get(method, 40), epochs=10
        )
        return build_space(saved(path.with_name("corpus.txt"), planted.corpus_text()), path, settings).folder

    return build


KINDS = {
    "word2vec text": lambda path: saved(path, planted.vector_text()),
    "word2vec binary": lambda path: saved(path, planted.vector_bytes()),
    "word2vec binary, gzipped": lambda path: saved(path, gzip.compress(planted.vector_bytes())),
    "GloVe": lambda path: saved(path, planted.vector_text(header=False)),
    "fastText .vec, gzipped": lambda path: saved(
        path, gzip.compress(planted.vector_text().replace("\n", " \n").encode())
    ),
    "fastText .bin": lambda path: saved(path, fasttext_bytes()),
    "fastText .bin, gzipped": lambda path: saved(path, gzip.compress(fasttext_bytes())),
    "spaCy": spacy_folder,
    "BERT": bert_folder,
    "sentence model": lambda path: "sentence-transformers/all-MiniLM-L6-v2",
    **{method: built(method) for method in METHODS},
}


@pytest.fixture(scope="module")
def sources():
    return {}


@pytest.fixture(params=KINDS)
def space(request, sources, tmp_path_factory):
    if request.param not in sources:
        sources[request.param] = str(KINDS[request.param](tmp_path_factory.mktemp("kind") / "space"))
    return open_space(sources[request.param])


def test_each_concept_gets_one_finite_vector_whatever_it_is_asked_with(space):
    vectors, found = space.embed(CONCEPTS)
    assert (vectors.shape, vectors.dtype, found.dtype) == ((len(WORDS), space.dimensions), np.float32, bool)
    assert found.all() and np.isfinite(vectors).all()
    np.testing.assert_array_equal(space.embed(CONCEPTS[::-5])[0], vectors[::-5])
    assert space.embed([])[0].shape == (0, space.dimensions)


def test_a_concept_without_a_vector_is_reported_and_never_given_zeros(space):
    vectors, found = space.embed([ConceptInfo("_", ""), CONCEPTS[0]])
    assert found.tolist() == [False, True]
    assert np.isnan(vectors[0]).all()


def test_a_sense_changes_the_vector_and_a_stand_in_replaces_it(space):
    plain, sensed, stood_in = space.embed(
        [ConceptInfo.from_label("saw"), ConceptInfo.from_label("saw_(apple)"), ConceptInfo("qq", "qq", stand_in="saw")]
    )[0]
    assert not np.allclose(plain, sensed)
    np.testing.assert_array_equal(plain, stood_in)


def test_the_web_process_gets_the_workers_vectors(space):
    vectors, _ = space.embed(CONCEPTS)
    ready = ready_space(space.name)
    assert ready.can_embed(CONCEPTS)
    np.testing.assert_array_equal(ready.embed(CONCEPTS)[0], vectors)


def test_only_a_contextual_space_needs_the_worker_for_a_new_text(space):
    new = [ConceptInfo("cat", "cat", definition="a text that nobody has encoded")]
    assert ready_space(space.name).can_embed(new) != space.contextual
    if space.contextual:
        with pytest.raises(NeedsWorker):
            ready_space(space.name).embed(new)


def test_a_vocabulary_offers_neighbours_and_spellings(space):
    nearest = space.nearest_words(space.embed(CONCEPTS[:1])[0][0], 50, exclude=["Cat"])
    neighbours = [word for word, _ in nearest if word in CLASS_OF][:3]
    assert [CLASS_OF[word] for word in neighbours] == ([] if space.contextual else ["animal"] * 3)
    assert "cat" not in neighbours
    assert space.near_spellings("hamer", 1) == ([] if space.contextual else ["hammer"])


def test_feature2vec_proposes_the_planted_features_for_new_words(space):
    norms = planted.norms([word for word in WORDS if word not in NEW_WORDS])
    model = create_predictor("feature2vec").fit(norms, space.embed(norms.concepts)[0])
    new = [ConceptInfo.from_label(word) for word in NEW_WORDS]
    for word, scores in zip(NEW_WORDS, model.score(new, space.embed(new)[0]), strict=True):
        assert model.features[scores.argmax()].label in FEATURES[CLASS_OF[word]]


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_the_export_exactly(space, binary, tmp_path):
    saved(tmp_path / "out", b"".join(word2vec_file(space, CONCEPTS if space.contextual else None, binary=binary)[1]))
    exported = KeyedVectors.load_word2vec_format(tmp_path / "out", binary=binary)
    np.testing.assert_array_equal(exported[WORDS], space.embed(CONCEPTS)[0])


def test_the_web_process_embeds_with_no_heavy_library(tmp_path):
    names = [str(KINDS[kind](tmp_path / kind)) for kind in ("fastText .bin", "spaCy", "BERT")]
    for name in names:
        open_space(name).embed(CONCEPTS)
    script = """if True:
        import sys
        from modelling.spaces import ready_space
        from norms.matrix import ConceptInfo
        assert all(ready_space(name).embed([ConceptInfo.from_label("cat")])[1] for name in sys.argv[1:])
        assert ready_space("nl_core_news_lg") is None
        print(*{"torch", "spacy", "gensim", "transformers", "rattler"} & set(sys.modules))
    """
    assert subprocess.check_output([sys.executable, "-c", script, *names], text=True).strip() == ""
