import pytest
from hypothesis import given
from hypothesis import strategies as st

from norms.formats import ReadError, ReadOptions
from norms.formats.variables import parse_variables
from norms.formats.word_pairs import parse_ratings, parse_word_pairs


def values(text, **options):
    table = parse_variables(text.encode(), ReadOptions(**options))
    return {row.label: dict(zip(table.names, row.cells, strict=True)) for row in table.rows}


@pytest.mark.parametrize(
    "text",
    [
        "word,AoA,PoS\ndog,2.5,noun\nNA,,none\n",
        "Ratings, from our lab\n\nWord;AoA;PoS\r\ndog;2,5;noun\r\n;;\r\nNA;NA;none\r\n",
        '"","string","AoA","PoS"\n"1","dog",2.5,"noun"\n"2","NA",NA,"none"\n',
        "AoA\tItem\tPoS\tempty\n2.5\tdog\tnoun\t\n#N/A\tNA\tnone\t\n",
        ",AoA,PoS\ndog,2.5,noun\nNA,,none\n",
        "```csv\nword,AoA,PoS\ndog,2.5,noun\nNA,,none\n```\n",
    ],
)
def test_a_table_of_variables_reads_the_same_however_it_was_saved(text):
    assert values(text) == {"dog": {"AoA": 2.5, "PoS": "noun"}, "NA": {"AoA": None, "PoS": "none"}}


def test_a_sense_joins_its_word_and_odd_cells_are_reported():
    text = "word,sense,n,code\nbat,animal,1,1\nbat,baseball,?,2\ndog,,3,2a\n"
    assert values(text) == {
        "bat_(animal)": {"n": 1, "code": "1"},
        "bat_(baseball)": {"n": None, "code": "2"},
        "dog": {"n": 3, "code": "2a"},
    }
    first, second = parse_variables(text.encode()).warnings
    assert "line 3 '?'" in first
    assert "'code' was kept as text" in second


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("dog,2.5\ncat,3\n", "without a header"),
        ("word\ndog\ncat\n", "one column only"),
        ("word,definition\ndog,an animal\n", "no variable"),
        ("word,AoA\n", "no words"),
        ('word,count\ndog,"1,234"\ncat,12\n', "could be 1234 or a decimal"),
    ],
)
def test_a_table_that_holds_no_clear_variables_is_refused_with_the_cause(text, cause):
    with pytest.raises(ReadError, match=cause):
        values(text)


@pytest.mark.parametrize(
    "text",
    [
        "dog, cat\napple, pear",
        "dog cat\napple pear\n",
        "Experiment 1\n\nTarget;Prime\ncat;dog\n\npear;apple\n",
        "item,word1,word2,condition\n1,dog,cat,related\n2,apple,pear,related\n",
        "concept_1\tconcept_2\tcosine\ndog\tcat\t0.5\napple\tpear\t0.4\n",
        "a,b,soa\ndog,cat,250\napple,pear,750\n",
    ],
)
def test_a_list_of_pairs_reads_the_same_however_it_was_saved(text):
    assert [pair[:2] for pair in parse_word_pairs(text.encode()).pairs] == [("dog", "cat"), ("apple", "pear")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("dog\ncat\n", "two words"), ("dog,cat\napple\n", "line 2"), ("dog,cat,fox\nant,bee,fly\n", "which columns")],
)
def test_an_unclear_list_of_pairs_is_refused(text, cause):
    with pytest.raises(ReadError, match=cause):
        parse_word_pairs(text.encode())


CELLS = st.sampled_from(["word", "sense", "prime", "target", "dog", "", " ", "1", "2,5", "NA", '"', "id", "é"])


@given(rows=st.lists(st.lists(CELLS, max_size=4), max_size=5), separator=st.sampled_from(",;\t "))
def test_any_table_is_read_or_refused(rows, separator):
    data = "\n".join(map(separator.join, rows)).encode()
    for read, words in [
        (parse_variables, lambda table: [row[:1] for row in table.rows]),
        (parse_ratings, lambda found: [pair[:2] for pair in found.pairs]),
        (parse_word_pairs, lambda found: [pair[:2] for pair in found.pairs]),
    ]:
        try:
            assert all(map(all, words(read(data))))
        except ReadError as error:
            assert error.summary


@pytest.mark.parametrize("form", ["```csv\n{}```\n", "```csv\n{}```\nAsk if you need more.\n", "{}Total,,11.5\n"])
def test_a_closing_fence_or_a_total_is_no_pair(form):
    table = parse_word_pairs(form.format("word1,word2,rating\nzebra,horse,7.5\nbat,owl,4\n").encode())
    assert [(pair.first, pair.second) for pair in table.pairs] == [("zebra", "horse"), ("bat", "owl")]


def test_a_row_of_totals_is_no_word_but_total_may_be_one():
    assert list(values("word,n\ndog,2\ncat,3\nTotal,5\n")) == ["dog", "cat"]
    assert list(values("word,n\ndog,2\ncat,3\ntotal,4\n")) == ["dog", "cat", "total"]


@pytest.mark.parametrize(
    "text",
    [
        "owl bat 5.5\nowl pot 1\n",
        "# From a paper, 1970\n# Word 1\tWord 2\tHuman (mean)\nowl\tbat\t5.5\nowl\tpot\t1\n",
        "word1,word2,n_raters,rating\nowl,bat,9,5.5\nowl,pot,31,1\nbat,pot,20,NA\n",
        "Our study\nsd;Mean similarity;Item B;Item A\n0,4;5,5;bat;owl\n2;1;pot;owl\n",
        ",left,right,POS,n,hinnang,rt\n1,owl,bat,N,9,5.5,800\n2,owl,pot,N,31,1,950\n",
        "word1,word2,relatedness,rating\nowl,bat,2,5.5\nowl,pot,3,1\n",
    ],
)
def test_ratings_are_found_by_name_and_not_by_place(text):
    third = next(line for line in text.splitlines() if "pot" in line).replace("pot", "pan")
    assert parse_ratings((text + third).encode()).pairs == [("owl", "bat", 5.5), ("owl", "pot", 1), ("owl", "pan", 1)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("owl,bat,9,5.5\nowl,pot,31,1\n", "'column 3' or 'column 4'"),
        ("word1,word2,similarity,relatedness\nowl,bat,5,6\n", "head the right one"),
        ("owl,bat,5\nowl,pot,NA\nbat,pot,1\n", "at least three rows"),
        ("word1,word2,n_raters\nowl,bat,9\n", "No column holds ratings"),
        ("word1,word2,rating\nowl,bat,5\nowl,pot,1\nbat,pot,high\n", "line 4: the rating 'high'"),
    ],
)
def test_unclear_ratings_are_refused(text, cause):
    with pytest.raises(ReadError, match=cause):
        parse_ratings(text.encode())
