"""A column that varies and is left over may change what a row means. Every reader asks, and its ways out work."""

import re
import shlex

import click
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from norms.formats import ReadError, ReadOptions
from norms.formats.answers import parse_answers
from norms.formats.judgements import parse_judgements
from norms.formats.reading import parse_norms
from norms.formats.suggestions import parse_suggestions
from norms_site.commands.read_options import read_options
from tests.formats.saved import frequencies, majority, read

PAIRS = ["crow,has wings", "crow,has a lid", "jar,has a lid", "jar,can sing"]
EVENTS = (
    "Event Index,Participant Private ID,Trial Number,Zone Type,Reaction Time,Response,word\n"
    "1,51,BEGIN TASK,,,,\n2,51,1,content_video,12,VIDEO STARTED,crow\n3,51,1,response_text_area,950,caws,crow\n"
    "2,52,1,content_video,14,VIDEO STARTED,crow\n3,52,1,response_text_area,870,is black,crow\nEND OF FILE,,,,,,\n"
)
WORKERS = (
    "submitTime,cue,answer1,answer2,hashed_worker_id\n"
    "1650000001,crow,caws,flies,31\n1650000001,jar,is glass,,31\n1650000090,crow,caws,is black,77\n"
)


def marked(name, values, people=""):
    rows = [f"{pair},{value}" for pair, value in zip(PAIRS, values, strict=True)]
    if not people:
        return "\n".join([f"concept,feature,{name}", *rows])
    return "\n".join([f"subject,concept,feature,{name}", *(f"{who},{row}" for who in people for row in rows)])


MARKED = {
    "label": marked("label", ["pos", "neg", "pos", "neg"]),
    "response": marked("response", ["agree", "disagree", "agree", "disagree"], "abc"),
    "said": marked("said", ["yes", "no", "sort of", "no"], "abc"),
    "share_true": marked("share_true", [98, 0, 85, 2], "ab"),
    "negated": marked("negated", ["", "x", "", "x"]),
    "type": marked("type", ["target", "foil", "target", "foil"]),
}


def judgements(data, options):
    return parse_judgements(data, options, rule=majority)


@pytest.mark.parametrize("reader", [parse_norms, parse_answers, parse_suggestions])
@pytest.mark.parametrize("name", MARKED)
def test_a_column_that_may_mark_false_rows_is_a_question(reader, name):
    with pytest.raises(ReadError, match=f"'{name}'"):
        reader(MARKED[name].encode())


def test_the_true_rows_can_be_read_alone():
    assert list(frequencies(read(MARKED["label"], where="label=pos"))) == [("crow", "has wings"), ("jar", "has a lid")]


def test_judgements_ask_about_a_second_column_too():
    content = "concept,feature,negated,verdict\ncrow,flies,plain,1\ncrow,swims,not,1\njar,flies,not,1\n"
    with pytest.raises(ReadError, match="'negated'"):
        judgements(content.encode(), ReadOptions())


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.from_regex("q[a-z]{3}", fullmatch=True), st.lists(st.text("uvw012", max_size=2), min_size=2, unique=True))
def test_no_name_and_no_two_values_let_false_rows_through(name, values):
    with pytest.raises(ReadError, match=name):
        read(marked(name, values[:2] * 2, "ab"))


@pytest.mark.parametrize(
    ("names", "cells"),
    [
        ("trial_index,RT (ms),Start Time", ["1,900,10:01", "2,450,10:02", "1,700,11:30", "2,610,11:31"]),
        ("group,handedness", ["A,left", "A,left", "B,right", "B,right"]),
        ("living", ["animal", "thing", "animal", "thing"]),
        ("as typed", ["it caws", "made of glass", "caws loudly", "glass"]),
        ("trials.thisN,comments", ["0,", "1,", "0,fun", "1,"]),
    ],
)
def test_a_column_about_the_circumstances_the_person_the_word_or_the_wording_is_no_question(names, cells):
    rows = ["a,crow,caws", "a,jar,is glass", "b,crow,caws", "b,jar,is glass"]
    content = "\n".join([f"subject,concept,feature,{names}", *map(",".join, zip(rows, cells, strict=True))])
    assert frequencies(read(content)) == {("crow", "caws"): 2, ("jar", "is glass"): 2}


def test_a_log_of_events_is_a_question_about_their_kind_alone():
    with pytest.raises(ReadError, match=r"^The column 'Zone Type'") as caught:
        parse_answers(EVENTS.encode())
    assert "Reaction Time" not in str(caught.value)
    table = parse_answers(EVENTS.encode(), ReadOptions(where="Zone Type=response_text_area"))
    assert [each[:3] for each in table.lists] == [("crow", "51", ("caws",)), ("crow", "52", ("is black",))]


def test_the_participant_that_is_offered_is_the_one_named_so_and_never_a_time():
    with pytest.raises(ReadError, match=r"^The column 'hashed_worker_id' may name the participants"):
        parse_answers(WORKERS.encode())


def options_from(words):
    command = click.command()(read_options(lambda options: options))
    return command.main(words, standalone_mode=False)


@pytest.mark.parametrize(
    ("reader", "content", "value"),
    [
        (parse_norms, MARKED["label"], "pos"),
        (parse_norms, marked("holds", [1, 0, 1, 0]), "1"),
        (parse_norms, marked("arv", [9, 3, 5, 2]), "9"),
        (parse_norms, MARKED["said"], "yes"),
        (parse_norms, "kuka,cue,feature\na,crow,caws\nb,crow,caws\nb,jar,opens\n", ""),
        (parse_norms, "cue,feature\n" + "crow,caws\n" * 3, ""),
        (parse_norms, "age group,cue,feature,pf\nA,crow,caws,3\nA,jar,opens,2\nB,crow,caws,5\nB,jar,opens,7\n", ""),
        (parse_norms, "subject,cue,flies,opens\na,crow,1,0\nb,crow,1,0\n", ""),
        (parse_answers, EVENTS, "response_text_area"),
        (parse_answers, WORKERS, ""),
        (parse_answers, MARKED["response"].replace("response", "answer"), "agree"),
        (parse_suggestions, MARKED["label"], "pos"),
        (judgements, "kuka,cue,flies,opens\na,crow,1,0\nb,crow,1,0\n", ""),
    ],
)
def test_each_way_out_that_a_refusal_offers_reads_the_file(reader, content, value):
    with pytest.raises(ReadError) as caught:
        reader(content.encode(), ReadOptions())
    offered = re.findall(r"\(((?:--|import-judgements)[^()]*)\)", str(caught.value))
    assert offered
    for flags in offered:
        words, again = shlex.split(flags.replace("VALUE", value)), reader
        if words[0] == "import-judgements":
            words, again = words[1:] + ["--true", value] * bool(value), judgements
        assert again(content.encode(), options_from(words)), flags
