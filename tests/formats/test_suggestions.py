import pytest

from norms.formats import ReadError, ReadOptions
from norms.formats.suggestions import parse_suggestions, read_suggestions
from tests.reference import REFERENCE

ROWS = [("owl", "hoots", 1), ("owl", "has wings", 1), ("pot", "is round", 1)]
SOURCES = {
    "a table": "concept,feature\nowl,hoots\nowl,has wings\nowl,Hoots\npot,is round\n",
    "several in a cell": 'word,features\nowl,"hoots, has wings"\npot,is round\n',
    "norms": "Concept\tFeature\tProd_Freq\nowl\thas_wings\t3\nowl\tbeh_-_hoots\t9\npot\tis_round\t5\npot\tsings\t0\n",
    "a matrix": "concept,hoots,has_wings,is_round\nowl,4,2,0\npot,0,0,1\n",
    "an export": "concept,feature,origin,verdict\nowl,hoots,listed,\nowl,has_wings,verified,true\n"
    "pot,hoots,verified,false\npot,is_round,listed,\n",
    "a Markdown table": "Sure, here you are:\n\n| Thing | Typical properties |\n|:--|---|\n"
    "| **owl** | hoots<br>has wings |\n| pot | is round |\n\nWould you like more?\n",
    "a Markdown table with boxes": "```\n| # | Word | Feature 1 | Feature 2 |\n|---|---|---|---|\n"
    "| 1 | owl | hoots | has wings |\n| 2 | pot | is round | |\n```\n",
    "bullets": "Here are some features, as you asked:\n\n### owl\n- hoots\n- has wings\n\n**pot**\n1. is round\n",
    "JSON": '{"owl": ["hoots", "has wings"], "pot": ["is round"]}',
    "JSON in a reply": 'Here:\n```json\n{\n  "owl": [["hoots", "has wings"]],\n  "pot": ["is round"]\n}\n```\nMore?',
    "lines": "1. **owl**: hoots, has wings\n2. **pot**: is round\n",
}


def rows(content, **options):
    return parse_suggestions(content.encode(), ReadOptions(**options)).rows


@pytest.mark.parametrize("content", SOURCES.values(), ids=SOURCES)
def test_each_source_gives_the_same_phrases(content):
    assert rows(content) == ROWS


@pytest.mark.parametrize(("column", "names"), [("sample", "12"), ("run_nr", "05"), ("participant", "ba")])
def test_each_word_s_lists_are_numbered_from_one(column, names):
    first, second = names
    content = (
        f"concept,{column},feature\nowl,{first},hoots\nowl,{second},hoots\nowl,{second},hunts\npot,{second},boils\n"
    )
    assert rows(content) == [("owl", "hoots", 1), ("owl", "hoots", 2), ("owl", "hunts", 2), ("pot", "boils", 1)]


def test_a_model_s_rambling_is_left_out_and_reported():
    table = parse_suggestions(f"concept,feature\nowl,hoots\nowl,{'and so on ' * 40}\n".encode())
    assert table.rows == [("owl", "hoots", 1)]
    assert "line 3" in table.warnings[0]


def test_pairs_that_were_judged_false_never_pass_for_suggestions():
    with pytest.raises(ReadError, match="yes and no answers"):
        rows("concept,feature,label\nowl,hoots,1\nowl,boils,0\n")


@pytest.mark.parametrize(
    "content", ['[{"word": "owl"}]', '{"owl": ["hoots"]}\n{"pot": ["boils"]}', '{"owl": {"a": 1}}']
)
def test_other_json_is_refused_as_json(content):
    with pytest.raises(ReadError, match="JSON is read only in the form"):
        rows(content)


@pytest.mark.reference
def test_a_language_model_s_lists_go_in_with_no_options():
    table = read_suggestions(REFERENCE / "model-lists/gpt3_lists.csv")
    assert (len(table.concepts), {row.sample for row in table.rows}) == (317, set(range(1, 11)))
    assert not any("split" in warning for warning in table.warnings)
