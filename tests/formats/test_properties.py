import csv
import io
import unicodedata
from contextlib import suppress
from functools import partial

from hypothesis import example, given, settings
from hypothesis import strategies as st

from norms.formats import ReadError, ReadOptions, parse_words
from norms.formats.answers import parse_answers
from norms.formats.cells import guard, unguard
from norms.formats.judgements import parse_feature_map, parse_judgements
from norms.formats.reading import parse_norms
from norms.formats.suggestions import parse_suggestions
from norms.formats.words import parse_word_file
from norms.labels import label_key
from tests.formats.saved import CLEAN, ROWS, frequencies, majority, read, workbook, zipped

PIECES = "concept feature frequency word id subject origin verdict sense type total n dog has_fur x listed verified"
cells = st.sampled_from(
    [*PIECES.split(), "", "", " ", "0", "1", "2", "-1", "1,234", "1e999", '"', "(", "a: b", "_", "²"]
)
tables = st.builds(
    lambda rows, separator: "\n".join(separator.join(row) for row in rows).encode(),
    st.lists(st.lists(cells, max_size=5), max_size=6),
    st.sampled_from(",;\t "),
)
column = st.sampled_from([None, None, None, None, 0, 1, 2, 3, "dog", "none"])
options = (
    st.just(ReadOptions())
    | st.builds(
        ReadOptions,
        column,
        column,
        column,
        column,
        st.sampled_from([None, 2]),
        st.none(),
        st.booleans(),
        ignore=st.sampled_from([(), (), 2]),
        where=st.sampled_from([(), (), "1=dog"]),
        count_rows=st.booleans(),
        split=st.sampled_from([None, "auto"]),
        header_row=st.sampled_from([None, None, 0, 2]),
        skip_row=st.sampled_from([(), (), 1]),
        word=st.sampled_from([None, None, None, "dog"]),
    )
    | st.builds(
        ReadOptions,
        concept=st.sampled_from([None, "header"]),
        frequency=st.sampled_from([None, "2-3"]),
        true=st.sampled_from([(), "x"]),
        header_row=st.sampled_from([None, 0, 1]),
    )
)
labels = (
    st.text(
        st.sampled_from("=+-@'\",;\t\n |01_(") | st.characters(codec="utf-8", exclude_characters="\0\ufeff"), max_size=8
    )
    .map(lambda text: unicodedata.normalize("NFC", text).strip())
    .filter(bool)
) | st.sampled_from(PIECES.split())


def damaged(data):
    return st.builds(
        lambda at, noise: data[:at] + noise + data[at + len(noise) :],
        st.integers(0, len(data)),
        st.binary(min_size=1, max_size=4),
    )


def try_every_reader(data, options):
    for reader in (parse_norms, partial(parse_judgements, rule=majority), parse_word_file):
        with suppress(ReadError):
            found = reader(data, options)
            assert all(word.label for word in found.words) if reader is parse_word_file else found.to_matrix().concepts
    with suppress(ReadError):
        assert all(each.concept and all(each.answers) for each in parse_answers(data, options).lists)
    with suppress(ReadError):
        assert all(map(all, parse_suggestions(data, options).rows))
    with suppress(ReadError):
        assert parse_feature_map(data)
    with suppress(ReadError):
        parse_words(data.decode(errors="replace"))


@settings(max_examples=400)
@example(b",\n,", ReadOptions())
@given(tables | st.binary(max_size=40) | damaged(zipped({"a.csv": CLEAN})), options)
def test_no_bytes_make_a_reader_raise_anything_but_its_own_error(data, options):
    try_every_reader(data, options)


@settings(max_examples=8)
@given(damaged(workbook(data=ROWS)))
def test_a_damaged_workbook_is_refused_or_read_whole(data):
    with suppress(ReadError):
        assert len(parse_norms(data).pairs) == 4


@given(st.text(st.sampled_from("'=+-@ \t\ra")))
def test_the_formula_guard_comes_off_exactly(text):
    assert unguard(guard(text)) == text
    assert not guard(text).lstrip().startswith(tuple("=+-@"))


@settings(max_examples=150)
@given(
    st.lists(labels, min_size=1, max_size=4, unique_by=label_key),
    st.lists(labels, min_size=1, max_size=4, unique_by=label_key),
    st.sampled_from(",;\t"),
)
def test_any_labels_come_back_from_a_long_table(concepts, features, separator):
    pairs = {(concept, feature): 1 + len(concept) for concept in concepts for feature in features}
    text = io.StringIO()
    rows = [[guard(concept), guard(feature), count] for (concept, feature), count in pairs.items()]
    csv.writer(text, delimiter=separator).writerows([ROWS[0], *rows])
    assert frequencies(read(text.getvalue())) == pairs
