import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from norms.formats import ReadError, ReadOptions
from norms.formats.answers import parse_answers, read_answers
from norms.formats.reading import parse_norms
from tests.reference import REFERENCE

LISTS = [("owl", "a", ("hoots", "has wings")), ("owl", "b", ("has wings", "hunts")), ("pot", "a", ("boils",))]
FREQUENCIES = {("owl", "hoots"): 1, ("owl", "has wings"): 2, ("owl", "hunts"): 1, ("pot", "boils"): 1}


def saved(*rows):
    file = io.StringIO()
    csv.writer(file).writerows(rows)
    return file.getvalue()


def import_ids(*ids):
    return [json.dumps({"ImportId": each}) for each in ids]


def lists(content, **options):
    return sorted(each[:3] for each in parse_answers(content.encode(), ReadOptions(**options)).lists)


def frequencies(content, **options):
    return {pair[:2]: pair.frequency for pair in parse_norms(content.encode(), ReadOptions(**options)).pairs}


ONE_A_ROW = "a,owl,hoots\na,owl,has wings\nb,owl,has wings\na,pot,boils\nb,owl,hunts\n"
LAYOUTS = {
    "one a row": f"subject,word,response\n{ONE_A_ROW}",
    "in Italian": f"soggetto,concetto,risposta\n{ONE_A_ROW}",
    "boxes from R": "id,cue,answer1,answer2,answer3\n"
    "a,owl,hoots,has wings,NA\nb,owl,has wings,NA,hunts\na,pot,boils,NA,NA",
    "Qualtrics": saved(
        ["Status", "ResponseId", "word", "Q3_1", "Q3_2"],
        ["Response Type", "Response ID", "word", "Describe it - 1", "Describe it - 2"],
        import_ids("status", "_recordId", "word", "QID3_1", "QID3_2"),
        ["Survey Preview", "z", "owl", "test", "test"],
        ["IP Address", "a", "owl", "hoots", "has wings"],
        ["IP Address", "b", "owl", "has wings", "hunts"],
        ["IP Address", "a", "pot", "boils", ""],
    ),
    "Qualtrics with a question for each word": saved(
        ["ResponseId", "Q1", "Q2_1", "Q2_2", "Q3_1", "Q3_2"],
        ["Response ID", "Your first language?", *(f"Describe {w}. - {n}" for w in ("an owl", "a pot") for n in "12")],
        import_ids("_recordId", "QID1_TEXT", "QID2_1", "QID2_2", "QID3_1", "QID3_2"),
        ["a", "Welsh", "hoots", "has wings", "boils", ""],
        ["b", "Dutch", "has wings", "hunts", "", ""],
    ),
    "Qualtrics with a loop, from a workbook": saved(
        ["ResponseId", "1_Q2_1", "1_Q2_2", "2_Q2_1", "2_Q2_2"],
        ["Response ID", *(f"{w} - Describe [Field-1] - Feature {n}" for w in ("owl", "pot") for n in "12")],
        ["a", "hoots", "has wings", "boils", ""],
        ["b", "has wings", "hunts", "", ""],
    ),
    "Qualtrics with -99 for an empty box": saved(
        ["ResponseId", "Q2_1", "Q2_2", "Q2_3", "Q3_1", "Q3_2", "Q3_3"],
        ["Response ID", *(f"Say what {w} is like - {n}" for w in ("an owl", "a pot") for n in "123")],
        import_ids("_recordId", "QID2_1", "QID2_2", "QID2_3", "QID3_1", "QID3_2", "QID3_3"),
        ["a", "hoots", "has wings", "-99", "boils", "-99", "-99"],
        ["b", "has wings", "-99", "hunts", "-99", "-99", "-99"],
    ),
    "numbered boxes for each word": "subject,owl_feature_1,owl_feature_2,pot_feature_1,pot_feature_2\n"
    "a,hoots,has wings,boils,\nb,has wings,hunts,,",
    "jsPsych": saved(
        ["trial_type", "trial_index", "stimulus", "response", "word", "subject_id"],
        ["html-button-response", 0, "<p>Hello</p>", "0", "", "a"],
        ["survey-text", 1, "", '{"age":"31"}', "", "a"],
        ["survey-text", 2, "", '{"Q0":"hoots","Q1":"has wings"}', "<b>owl</b>", "a"],
        ["survey-text", 3, "", '{"Q0":"boils","Q1":""}', "pot", "a"],
        ["survey-text", 2, "", '{"Q0":"has wings","Q1":"hunts"}', "owl", "b"],
    ),
    "Mechanical Turk": saved(
        ["WorkerId", "AssignmentStatus", "Input.w1", "Input.w2", "Answer.comments", "Answer.f1_10", "Answer.f1_2",
         "Answer.f2_1", "Approve"],
        ["a", "Approved", "owl", "pot", "fun", "has wings", "hoots", "boils"],
        ["b", "Submitted", "owl", "pot", "{}", "hunts", "has wings", "{}"],
        ["c", "Rejected", "owl", "pot", "", "good", "good", "good"],
    ),
    "Mechanical Turk with a crowd form": saved(
        ["WorkerId", "Input.word", "Answer.taskAnswers"],
        ["a", "owl", '[{"f1":"hoots","f2":"has wings"}]'],
        ["b", "owl", '[{"f1":"has wings","f2":"hunts"}]'],
        ["a", "pot", '[{"f1":"boils"}]'],
    ),
}  # fmt: skip


@pytest.mark.parametrize("content", LAYOUTS.values(), ids=LAYOUTS)
def test_each_layout_gives_the_same_lists_and_the_same_norms(content):
    assert lists(content) == LISTS
    assert frequencies(content) == FREQUENCIES


@pytest.mark.parametrize("cell", ["{}, {}", "{};{};", "{}\n{}", "{}  {} ", "{}. {}.", "1. {} 2. {}", "- {}\r\n- {}"])
def test_a_list_in_a_cell_is_split_into_answers_and_is_a_question_for_norms(cell):
    rows = [[person, word, cell.format(*answers) if answers[1:] else answers[0]] for word, person, answers in LISTS]
    content = saved(["participant", "concept", "response"], *rows)
    assert lists(content) == LISTS
    assert [len(answers) for *_, answers in lists(content, split="none")] == [1, 1, 1]
    with pytest.raises(ReadError, match="--split auto"):
        frequencies(content)
    assert frequencies(content, split="auto") == FREQUENCIES


def test_commas_in_numbers_and_brackets_and_between_line_breaks_part_nothing():
    content = saved(["cue", "answer"], ["ox", "weighs 1,000 kg, pulls (carts, ploughs)"], ["yak", "big, hairy\ngrunts"])
    assert [each[2] for each in lists(content)] == [
        ("weighs 1,000 kg", "pulls (carts, ploughs)"),
        ("big, hairy", "grunts"),
    ]


def test_a_separator_can_be_named():
    assert lists("cue,answer\nowl,hoots / hunts\n", split="/") == [("owl", "", ("hoots", "hunts"))]


@pytest.mark.parametrize("coding", ["gold", "feature"])
def test_one_answer_a_row_stays_as_typed_and_its_coding_is_not_the_answer(coding):
    rows = [[" Groß, grau ", "is_big"], [" Groß, grau ", "is_grey"], ["ruft,  nachts", "hoots"]]
    content = saved(["participant", "concept", "answer", coding], *(["a", "Eule", *row] for row in rows))
    assert lists(content) == [("Eule", "a", ("Groß, grau", "Groß, grau", "ruft,  nachts"))]


def test_without_participants_each_row_is_a_list_and_a_note_says_so():
    content = "cue,feature\nowl,hoots\nowl,hoots\nowl,hoots\npot,boils\n"
    table = parse_answers(content.encode())
    assert table.counts == {"concepts": 2, "lists": 4, "answers": 4}
    assert [each.line for each in table.lists] == [2, 3, 4, 5]
    assert "each row counts as one person's list" in table.warnings[0]
    with pytest.raises(ReadError, match="--count-rows"):
        frequencies(content)
    assert frequencies(content, count_rows=True) == {("owl", "hoots"): 3, ("pot", "boils"): 1}


@pytest.mark.parametrize("feature", [None, "box", "3,4", "box 1,box 2"])
def test_boxes_of_any_name_are_found_or_named_together(feature):
    content = "subject,cue,box 1,box 2\na,owl,hoots,has wings\nb,owl,has wings,hunts\na,pot,boils,\n"
    assert lists(content, feature=feature) == LISTS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("concept,feature,pf\nowl,hoots,12\n", "'pf' holds frequencies"),
        ("rater,concept,feature,answer\na,owl,hoots,yes\n", "import-judgements"),
        (f"kuka,cue,answer\n{ONE_A_ROW}", "'kuka' may name the participants"),
        (f"subject,cue,answer\n{ONE_A_ROW},owl,flies\n", "line 7: the answer has no participant"),
        (f"subject,cue,answer\na,owl,{'o' * 5001}\n", "longer than 5,000 letters"),
        ("WorkerId,Input.a,Input.b,Answer.x,Answer.y\nw,owl,pot,hoots,boils\n", "which answers belong to which word"),
        ('Trial Type,Trial Index,Word,Response\nsurvey-text,1,owl,"{""Q0"":""hoo"\n', "line 2: .* cut short"),
    ],
    ids=["norms", "votes", "participants", "a gap", "too long", "unpaired", "damaged JSON"],
)
def test_what_is_not_clearly_raw_answers_is_refused_with_its_cause(content, cause):
    with pytest.raises(ReadError, match=cause):
        lists(content)


def test_each_word_may_have_a_column():
    content = "Subj,Order,owl,sea otter,file\na,1,has wings,has fur,is rough\na,2,hoots,NA,\nb,1,can fly,eats fish,\n"
    assert lists(content) == [
        ("file", "a", ("is rough",)),
        ("owl", "a", ("has wings", "hoots")),
        ("owl", "b", ("can fly",)),
        ("sea otter", "a", ("has fur",)),
        ("sea otter", "b", ("eats fish",)),
    ]


def test_columns_of_single_words_are_a_question_as_one_may_hold_the_concepts():
    content = "subject,owl,pot\na,hoots,boils\nb,wings,\n"
    with pytest.raises(ReadError, match="--concept header"):
        lists(content)
    assert lists(content, concept="header") == [
        ("owl", "a", ("hoots",)),
        ("owl", "b", ("wings",)),
        ("pot", "a", ("boils",)),
    ]


def test_a_form_may_have_a_question_for_each_word():
    content = saved(
        ["Timestamp", "Is English your first language?", "What is an OWL like?", "What is a TEA POT like?"],
        ["2025/01/09 9:15:00", "Yes", "hoots, has wings", "is round, is hot"],
        ["2025/01/09 9:40:12", "No", "hunts; flies", ""],
    )
    assert lists(content) == [
        ("owl", "", ("hoots", "has wings")),
        ("owl", "", ("hunts", "flies")),
        ("tea pot", "", ("is round", "is hot")),
    ]


def test_qualtrics_row_of_texts_is_no_response_in_any_language():
    content = saved(
        ["ResponseId", "Wort", "Q1_1", "Q1_2"],
        ["Antwort-ID", "Wort", "Nenne - 1", "Nenne - 2"],
        ["R_1", "Eule", "ruft", "jagt"],
    )
    assert lists(content) == [("Eule", "R_1", ("ruft", "jagt"))]


@pytest.mark.parametrize("blanked", ["", "NA", "REDACTED", "*****"])
@pytest.mark.parametrize("header", ["WorkerId,Input.word,Answer.features", "participant,word,answer"])
def test_a_column_whose_ids_were_blanked_names_no_one(header, blanked):
    content = f"{header}\n{blanked},owl,hoots\n{blanked},owl,hunts\n"
    assert lists(content) == [("owl", "", ("hoots",)), ("owl", "", ("hunts",))]


@pytest.mark.parametrize("separator", "\t,;")
def test_two_stray_quotes_swallow_no_rows_between_them(separator):
    content = 'subject,cue,answer\na,owl,"wise\nb,owl,hoots\nc,pot,is 9"\n'.replace(",", separator)
    assert lists(content) == [("owl", "a", ('"wise',)), ("owl", "b", ("hoots",)), ("pot", "c", ('is 9"',))]


def test_a_list_with_commas_on_each_line_stays_one_cell():
    content = 'subject,cue,answer\na,owl,"hoots\nbig, round, yellow eyes"\n'
    assert lists(content) == [("owl", "a", ("hoots", "big, round, yellow eyes"))]


typed = st.text("abcé ,;\"'=\n", max_size=12).map(lambda text: f"q{text}z")


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(st.sampled_from([each[:2] for each in LISTS]), st.lists(typed, min_size=2, max_size=4), min_size=1)
)
def test_answers_come_back_as_typed_and_in_order(typed_lists):
    rows = ([person, word, answer] for (word, person), answers in typed_lists.items() for answer in answers)
    expected = sorted((*key, tuple(answers)) for key, answers in typed_lists.items())
    assert lists(saved(["participant", "concept", "answer"], *rows)) == expected


@pytest.mark.reference
def test_real_listing_studies_go_in_whole_with_no_options():
    assert len(read_answers(REFERENCE / "listing/buchanan_raw_answers.csv").lists) == 16_544
    kremer = read_answers(REFERENCE / "listing/kremer_german_coded.csv")
    assert kremer.counts == {"concepts": 50, "lists": 1824, "answers": 10_010}
    assert kremer.outline.columns[kremer.outline.roles["feature"]] == "answer"
