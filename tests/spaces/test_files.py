import gzip
import pickle
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from gensim.test.utils import datapath
from hypothesis import given
from hypothesis import strategies as st

from modelling.spaces import open_space, ready_space, streams
from modelling.spaces.files import read_vector_file
from norms.errors import UserError
from norms.matrix import ConceptInfo
from norms.progress import silent
from tests.spaces import planted
from tests.spaces.planted import saved

TEXT = "3 3\ncat 1.5 -2 3e-2\ncafé 4 5 6\nnan 7 8 9\n"
FASTTEXT = Path(datapath("non_ascii_fasttext.bin")).read_bytes()


@pytest.mark.parametrize(
    "contents",
    [
        TEXT,
        TEXT[4:],
        TEXT.rstrip(),
        TEXT.replace("\n", " \r\n\r\n"),
        TEXT.replace(" ", "\t"),
        TEXT.replace(" ", "  "),
        TEXT.replace("1.5", "1,5"),
        *(TEXT.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        gzip.compress(TEXT.encode()),
    ],
)
def test_a_text_file_reads_the_same_however_it_was_saved(tmp_path, contents):
    read = read_vector_file(saved(tmp_path / "v", contents), silent)
    assert read.words == ["cat", "café", "nan"]
    np.testing.assert_array_equal(read.vectors, np.float32([[1.5, -2, 0.03], [4, 5, 6], [7, 8, 9]]))


def test_gloves_words_with_spaces_are_words(tmp_path):
    read = read_vector_file(saved(tmp_path / "v", "the 1 2\n. . . 3 4\nat name@domain.com 5 6\n"), silent)
    assert (read.words[1:], read.vectors[1:].tolist()) == (["._._.", "at_name@domain.com"], [[3, 4], [5, 6]])


@pytest.mark.parametrize("name", ["euclidean_vectors.bin", "crime-and-punishment.vec", "test_glove.txt"])
def test_real_files_read_as_gensim_reads_them(name):
    theirs = KeyedVectors.load_word2vec_format(datapath(name), binary=name.endswith("bin"), no_header="glove" in name)
    ours = read_vector_file(Path(datapath(name)), silent)
    assert ours.words == theirs.index_to_key
    np.testing.assert_array_equal(ours.vectors, theirs.vectors)


@pytest.mark.parametrize("name", ["non_ascii_fasttext.bin", "lee_fasttext.bin"])
def test_fasttexts_subwords_cover_unseen_words_as_in_gensim(name):
    words = ["který", "unheardof", "žluťoučký", "собака"]
    vectors, _ = open_space(datapath(name)).embed([ConceptInfo.from_label(word) for word in words])
    np.testing.assert_allclose(vectors, load_facebook_vectors(datapath(name))[words], atol=1e-6)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ("", "is empty"),
        ("0 5\n", "holds no words"),
        (TEXT[:-4], "Line 4 of v has 1 numbers where 3 belong"),
        (TEXT[:-10], "has 2 words where its first line promises 3"),
        ("cat 1 2\ndog 1 2 3\n", "Line 2 of v has 3 numbers where 2 belong"),
        ("cat 1 2\ndog 1 x\n", "Line 2 of v is not a word followed by numbers"),
        ("cat 1 2\ndog nan 1\n", "vector of “dog” holds values that are not ordinary numbers"),
        ("cat 1 2\ndog 1e300 1\n", "vector of “dog”"),
        ("0.1 0.2 0.3\n0.4 0.5 0.6\n", "numbers but no words"),
        (planted.norms_text(), "does not begin with a word and its numbers"),
        (planted.vector_bytes()[:-20], "ends in the middle of a vector"),
        (gzip.compress(planted.vector_bytes())[:-20], "cut short or damaged"),
        (FASTTEXT[:40], "fastText model that is cut short"),
        (FASTTEXT[:500], "fastText model that is cut short"),
        (FASTTEXT[:8000], "fastText model that is cut short"),
        (Path(datapath("pang_lee_polarity_fasttext.bin")).read_bytes(), "fastText classifier"),
        (pickle.dumps({"cat": [1, 2]}), "pickle"),
        (b"PK\x03\x04rest", "zip archive"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a vector file"),
        ("999999999 300\ncat 1 2\n", "past the limit of 5,000,000 words"),
    ],
)
def test_a_truncated_or_wrong_file_gets_a_clear_message_and_leaves_no_space(tmp_path, contents, message):
    name = str(saved(tmp_path / "v", contents))
    with pytest.raises(UserError, match=message):
        open_space(name)
    assert ready_space(name) is None


def test_a_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "ALWAYS_ALLOWED_BYTES", 10**5)
    with pytest.raises(UserError, match="the limit for a file of its size"):
        open_space(str(saved(tmp_path / "v.gz", gzip.compress(b"a%b\n" % (b" 1" * 999) * 5000))))


@given(st.data(), st.sampled_from([planted.vector_bytes(), planted.vector_text().encode(), FASTTEXT[:9000]]))
def test_a_file_cut_before_its_last_vector_is_always_refused(tmp_path_factory, data, whole):
    path = saved(tmp_path_factory.getbasetemp() / "cut", whole[: data.draw(st.integers(0, len(whole) - 40))])
    with pytest.raises(UserError):
        read_vector_file(path, silent)
