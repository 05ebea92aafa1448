import errno
import gzip
import io
import itertools
import math
import zipfile
from collections import Counter
from os.path import commonprefix
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from modelling.spaces.corpus import METHODS, BuildSettings, brown, build_space, counting, indexing, texts
from norms.errors import UserError
from norms.matrix import ConceptInfo
from norms.progress import silent
from tests.spaces import planted
from tests.spaces.planted import saved


def indexed(folder, contents, **settings):
    path = contents if hasattr(contents, "is_dir") else saved(folder / "corpus", contents)
    return indexing.index_corpus(path, folder, BuildSettings(**{"min_count": 1} | settings), silent)


def documents_of(corpus):
    pairs = [pair for block in corpus.blocks(4, "", silent) for pair in zip(*block, strict=True)]
    return [" ".join(corpus.words[rank] for rank, _ in group) for _, group in itertools.groupby(pairs, lambda p: p[1])]


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return file.getvalue()


def test_ppmi_and_cosine_match_an_example_worked_by_hand(tmp_path):
    corpus = saved(tmp_path / "corpus", "cats purr\ncats purr\ncats eat\ndogs eat\n")
    space = build_space(corpus, tmp_path / "space", BuildSettings("ppmi", window=1, min_count=1))
    vectors, _ = space.embed([ConceptInfo.from_label(word) for word in ("cats", "dogs")])
    # Of 8 counts, cats has 3, purr 2, eat 2 and dogs 1, which is also the order of the columns.
    purr, eat, dogs_eat = math.log2(2 * 8 / (3 * 2)), math.log2(1 * 8 / (3 * 2)), math.log2(1 * 8 / (1 * 2))
    np.testing.assert_allclose(vectors, [[0, purr, eat, 0], [0, 0, dogs_eat, 0]], rtol=1e-6)
    assert dict(space.nearest_words(vectors[0]))["dogs"] == pytest.approx(eat / math.hypot(purr, eat))


def test_ppmi_is_zero_where_words_meet_less_than_by_chance():
    weights = counting.ppmi(sparse.csr_array([[3, 1], [1, 3]]))
    np.testing.assert_allclose(weights.toarray(), np.eye(2) * math.log2(3 * 8 / (4 * 4)), rtol=1e-6)


@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=9), max_size=6), st.integers(1, 4), st.integers(1, 9))
def test_counts_equal_a_plain_count_wherever_the_blocks_are_cut(tmp_path_factory, lines, window, block):
    lines = [list("abcabc"), *lines]
    with patch.object(counting, "BLOCK_PAIRS", block), patch.object(texts, "BLOCK", block):
        corpus = indexed(tmp_path_factory.getbasetemp(), "\n".join(map(" ".join, lines)), min_count=2)
        near = counting.window_counts(corpus, window, silent).toarray()
        within = counting.document_counts(corpus, silent).toarray()
    pairs = Counter(
        (a, b)
        for line in lines
        for (i, a), (j, b) in itertools.permutations(enumerate(line), 2)
        if abs(i - j) <= window
    )
    assert near.tolist() == [[pairs[a, b] for b in corpus.words] for a in corpus.words]
    assert within.tolist() == [[line.count(word) for line in lines if line] for word in corpus.words]


TEXT = "The café’s well-known cat, 42!\n\nA dog\nbarks.\n"


@pytest.mark.parametrize(
    "contents",
    [
        TEXT.upper().replace("\n", "\r\n"),
        TEXT.replace("é", "e\u0301").replace("\n", "\r"),
        *(TEXT.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        gzip.compress(TEXT.encode()),
        zipped({"texts/a.txt": TEXT, "__MACOSX/texts/._a.txt": "junk"}),
    ],
)
def test_a_corpus_reads_the_same_however_it_was_saved(tmp_path, contents):
    assert documents_of(indexed(tmp_path, contents)) == ["the café's well-known cat", "a dog", "barks"]


@pytest.mark.parametrize("block", [1, 7, 1000])
def test_documents_can_be_paragraphs_or_files(tmp_path, monkeypatch, block):
    monkeypatch.setattr(texts, "BLOCK", block)
    for name, text in {"a.txt": "one\ntwo\n \nthree", "deeper/b.TXT": "four", "cover.png": "five"}.items():
        saved(tmp_path / "in" / name, text)
    assert documents_of(indexed(tmp_path, tmp_path / "in", documents="paragraphs")) == ["one two", "three", "four"]
    by_file = indexed(tmp_path, tmp_path / "in", documents="files")
    assert documents_of(by_file) == ["one two three", "four"]
    assert by_file.notes == ["1 files that are not .txt were left out, such as cover.png."]


def test_brown_clustering_recovers_the_planted_classes(tmp_path):
    corpus = indexed(tmp_path, planted.corpus_text())
    paths = brown.brown_paths(counting.following_counts(corpus, 1, silent), 12, silent)
    path_of = dict(zip(corpus.words, paths, strict=True))
    # With clusters to spare a class may be split, but it must then be a whole branch of the tree.
    for words in (*planted.CLASSES.values(), *planted.BEFORE.values(), *planted.AFTER.values()):
        branch = commonprefix([path_of[word] for word in words])  # noqa: RUF071 (these are bit strings)
        assert {word for word, path in path_of.items() if path.startswith(branch)} == set(words)


def test_each_brown_merge_is_the_one_that_keeps_most_mutual_information():
    bigrams = np.random.default_rng(1).poisson(np.random.default_rng(2).gamma(0.5, 6, (14, 14)))

    def information(slots):
        member = np.eye(slots.max() + 1)[slots]
        joint = member.T @ bigrams @ member / bigrams.sum()
        chance = np.outer(joint.sum(axis=1), joint.sum(axis=0))
        return (joint[joint > 0] * np.log(joint[joint > 0] / chance[joint > 0])).sum()

    window = brown._Window(sparse.csr_array(bigrams), 4)
    for word in range(14):
        window.admit(word)
        if word >= 4:
            slots = np.where(window.slot_of < 0, 5 + np.arange(14), window.slot_of)
            after = {
                pair: information(np.where(slots == pair[1], pair[0], slots))
                for pair in itertools.combinations(range(5), 2)
            }
            assert tuple(sorted(window.cheapest_pair())) == max(after, key=after.get)
            window.merge(*window.cheapest_pair())


def test_bit_strings_share_a_dimension_only_where_they_share_a_fork():
    assert brown.path_vectors(["00", "01", "10", "11"]).tolist() == [[-1, -1, 0], [-1, 1, 0], [1, 0, -1], [1, 0, 1]]


@pytest.mark.parametrize("method", METHODS)
def test_the_same_seed_gives_the_same_space_with_progress_on_the_way(tmp_path, method):
    corpus, stages = saved(tmp_path / "corpus", planted.corpus_text(30)), set()
    settings = BuildSettings(method, dimensions=8)
    one, other = (build_space(corpus, tmp_path / name, settings, lambda stage, *_: stages.add(stage)) for name in "ab")
    np.testing.assert_array_equal(one.vectors, other.vectors)
    assert {"Reading corpus", "Saving the space"} < stages


@pytest.mark.parametrize(
    ("contents", "method", "message"),
    [
        ("", "ppmi", "has no words"),
        (" \n12 34 ...\n", "cbow", "has no words"),
        (zipped({"paper.pdf": "x"}), "lsa", "has no words"),
        ("a few rare words", "ppmi", "only 0 words that occur 5 times or more"),
        ("a b c " * 9, "lsa", "the corpus has only one"),
        ("a\nb\nc\n" * 9, "ppmi-svd", "not a list of words"),
        ("a\nb\nc\n" * 9, "brown", "not a list of words"),
        ("a\nb\nc\n" * 9, "skip-gram", "not a list of words"),
        (b"%PDF-1.7 text", "ppmi", "not plain text"),
        (bytes(range(256)), "ppmi", "not plain text"),
        (zipped({"[Content_Types].xml": ""}), "ppmi", "office document"),
        (zipped({"a.txt": TEXT})[:-30], "ppmi", "cut short or damaged"),
        (gzip.compress(TEXT.encode())[:-9], "ppmi", "cut short or damaged"),
    ],
)
def test_an_empty_or_wrong_corpus_gets_a_clear_message_and_leaves_nothing(tmp_path, contents, method, message):
    corpus = saved(tmp_path / "corpus", contents)
    with pytest.raises(UserError, match=message):
        build_space(corpus, tmp_path / "space", BuildSettings(method))
    assert list(tmp_path.iterdir()) == [corpus]


@pytest.mark.parametrize("compression", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_damage_is_named_in_any_kind_of_zip_and_a_full_disk_is_not_taken_for_it(tmp_path, compression):
    with zipfile.ZipFile(path := tmp_path / "texts.zip", "w", compression) as archive:
        archive.writestr("a.txt", "the cat sat on the mat\n" * 500)

    def disk_fills(stage, done, *_):
        if done:
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space left"):
        build_space(path, tmp_path / "space", BuildSettings(), disk_fills)
    path.write_bytes(path.read_bytes()[:45] + bytes(20) + path.read_bytes()[65:])
    with pytest.raises(UserError, match=r"texts\.zip is cut short or damaged"):
        build_space(path, tmp_path / "space", BuildSettings())
