"""Whatever was guessed can be set: by option, in Python and on the preview."""

import json
from dataclasses import fields

import pandas as pd
import pytest
from click.testing import CliRunner
from django.urls import reverse

import normsmith
from norms.formats import ReadError, ReadOptions
from norms.formats.answers import parse_answers
from norms.formats.judgements import parse_feature_map
from norms.formats.variables import parse_variables
from norms.formats.word_pairs import parse_word_pairs
from norms.formats.words import parse_word_file
from norms.models.imports import Upload
from norms_site.cli import main
from tests.formats.saved import CLEAN, PAIRS, ROWS, frequencies, notes, read, workbook, zipped
from tests.importing.test_uploads import file, on_screen, post

TWO_HEADERS = "Lab,spring term,final\n\n,can caw,has a lid\ncrow,9,0\njar,0,4\nListers,20,20\n"
CROW_AND_JAR = {("crow", "can caw"): 9, ("jar", "has a lid"): 4}


def test_the_header_and_a_skipped_row_are_given_by_their_lines():
    table = read(TWO_HEADERS, header_row=3, skip_row=6)
    assert frequencies(table) == CROW_AND_JAR
    assert "Skipped, as asked: line 6 'Listers, 20, 20'" in notes(table)


def test_a_workbook_s_lines_are_its_rows():
    book = workbook(data=[["concept", "feature"], [], *ROWS, ["dog", "pilot", 1]])
    assert frequencies(read(book, header_row=3, skip_row=[8])) == PAIRS


def test_line_zero_says_that_there_is_no_header():
    assert read("word,property\ncrow,caws\n", header_row=0, concept=1, feature=2).concepts == ["word", "crow"]
    assert [each.label for each in parse_word_file(b"word\ncrow\n", ReadOptions(header_row=0)).words] == [
        "word",
        "crow",
    ]


def test_lists_of_words_and_of_variables_take_the_same_options():
    options = ReadOptions(header_row=2, skip_row=4)
    assert [each.label for each in parse_word_file(b"pilot\nTiere\ncrow\njar\n", options).words] == ["crow"]
    table = parse_variables(b"word,old\nitem,AoA\ncrow,4\njar,5\n", options)
    assert (table.names, [row.label for row in table.rows]) == (("AoA",), ["crow"])


def test_the_delimiter_can_be_given():
    assert read("concept/feature\ncrow/black, shiny\n", delimiter="/", split="none").features == ["black, shiny"]


def test_a_matrix_s_cells_can_be_given():
    content = "concept,flies,familiarity\ncrow,4,3\njar,0,5\n"
    assert read(content).features == ["flies"]
    assert read(content, frequency="2-3").features == ["flies", "familiarity"]


@pytest.mark.parametrize(
    ("content", "options", "lists"),
    [
        ("Subj,Order,response\na,1,caws\na,2,is black\nb,1,caws\n", {}, [("caws", "is black"), ("caws",)]),
        ("id,f1,f2\na,caws,is black\nb,caws,-99\n", {}, [("caws", "is black"), ("caws",)]),
        ("can caw\nis black\n", {"feature": 1}, [("can caw",), ("is black",)]),
    ],
)
def test_a_file_about_one_word_is_given_its_word(content, options, lists):
    with pytest.raises(ReadError, match="--word"):
        parse_answers(content.encode(), ReadOptions(**options))
    table = parse_answers(content.encode(), ReadOptions(word="crow", **options))
    assert (table.concepts, [each.answers for each in table.lists]) == (["crow"], lists)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"header_row": 9}, "Line 9 is empty, skipped or past the end"),
        ({"header_row": "top"}, "by the number of its line"),
        ({"skip_row": 9}, "no line 9 to skip"),
        ({"skip_row": range(1, 6)}, "Every row is skipped"),
        ({"word": "dog"}, "'concept' names other words than 'dog'"),
        ({"word": "dog", "concept": 1}, "not both"),
        ({"true": "x"}, "import-judgements"),
        ({"delimiter": "::"}, "one character"),
    ],
)
def test_an_option_that_cannot_apply_is_refused_and_not_passed_over(options, cause):
    with pytest.raises(ReadError, match=cause):
        read(CLEAN, **options)


@pytest.mark.parametrize("reader", [parse_word_pairs, parse_feature_map])
def test_a_reader_that_takes_no_options_offers_none(reader):
    with pytest.raises(ReadError, match="a file of its own") as caught:
        reader(zipped({"a.csv": "crow,jar\n", "b.csv": "owl,pot\n"}))
    assert "--" not in str(caught.value)


def test_the_command_line_has_every_option(tmp_path):
    assert {each.name for each in fields(ReadOptions)} <= {
        each.name for each in main.get_command(None, "inspect").params
    }
    (tmp_path / "norms.csv").write_text(TWO_HEADERS)
    rows = ["--header-row", "3", "--skip-row", "5", "--skip-row", "6"]
    found = json.loads(CliRunner().invoke(main, ["inspect", str(tmp_path / "norms.csv"), "--json", *rows]).stdout)
    assert (found["concepts"], found["pairs"], found["header_row"]) == (1, 1, 3)


@pytest.mark.filterwarnings("ignore::normsmith.NormsWarning")
def test_python_has_them_too(tmp_path):
    (tmp_path / "norms.csv").write_text(TWO_HEADERS)
    assert list(normsmith.read_norms(tmp_path / "norms.csv", header_row=3, skip_row=6).concept) == ["crow", "jar"]
    frame = pd.DataFrame({"concept": "crow", "feature": ["caws", "boils"], "label": [2, 0]})
    assert list(normsmith.read_norms(frame, true=2, false=0).verdict) == [True, False]


AGREEING = "concept,feature,label\ncrow,caws,pos\ncrow,boils,neg\ncrow,swims,meh\n"


@pytest.mark.parametrize(
    ("kind", "content", "steps", "stored"),
    [
        ("norms", TWO_HEADERS, [{"header_row": 3}, {"skip_row": "6"}], {"header_row": 3, "skip_row": [6]}),
        ("answers", "subject,response\na,caws\n", [{"word": "crow"}], {"word": "crow"}),
        ("answers", "subject,crow,jar\na,caws,opens\n", [{"words_in_header": "on"}], {"concept": "header"}),
        (
            "norms",
            "cue feature\ncrow caws,croaks\n",
            [{"delimiter": "space"}, {"split": "auto"}],
            {"delimiter": "space", "split": "auto"},
        ),
        (
            "norms",
            AGREEING.replace("pos", "yes").replace("neg", "no"),
            [{"kind": "judgements"}, {}],
            {"true": ["yes"], "false": ["no"]},
        ),
        (
            "norms",
            AGREEING,
            [{"kind": "judgements"}, {"true": ["pos"], "false": ["neg"]}],
            {"true": ["pos"], "false": ["neg"]},
        ),
    ],
)
def test_the_preview_has_them_too(cast, client_of, project, kind, content, steps, stored):
    client = client_of(cast.researcher)
    client.post(reverse("import", args=[project.slug]), {"file": file(content), "kind": kind})
    upload = Upload.objects.get()
    for step in steps:
        post(client, "upload", upload, **on_screen(upload) | step)
    assert "Imported" in post(client, "confirm-upload", upload, **on_screen(upload))
    assert project.sources.latest("pk").report["options"] == stored


def test_ignoring_one_of_very_many_columns_of_judgements_loses_no_other(cast, client_of, project):
    header = ",".join(f"is kind {number}" for number in range(70))
    content = f"rater,concept,{header}\n" + "".join(f"{rater},crow{',1' * 70}\n" for rater in "abc")
    client = client_of(cast.researcher)
    client.post(reverse("upload-judgements", args=[project.slug]), {"judgements-file": file(content)})
    upload = Upload.objects.get()
    assert "Import 69 pairs" in post(client, "upload", upload, **on_screen(upload) | {"column_3": "ignore"})


def test_inspect_reads_judgements_if_it_is_told_their_values(tmp_path):
    (tmp_path / "judged.csv").write_text(AGREEING)
    result = CliRunner().invoke(main, ["inspect", str(tmp_path / "judged.csv"), "--true", "pos", "--false", "neg"])
    assert result.stdout == "1 concepts, 2 features, 1 pairs, 1 rejected\n"
