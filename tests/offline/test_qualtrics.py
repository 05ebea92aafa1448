"""The survey against the published Advanced Text format, and responses in the layout of Qualtrics's exports.

Qualtrics itself is not run: `parse_survey` and `responses` stand in for its import and its export.
"""

import html
import io
import json
import re
from dataclasses import dataclass, field

import openpyxl
import pytest

from annotation.models import Assignment, AttentionCheck, FeatureList, RawAnswer, Study, Vote
from annotation.offline.exporting import list_progress
from annotation.rule import State
from annotation.studies.payment import owed_by
from norms.errors import UserError
from tests.cast import make_feature
from tests.offline.exported import exported, files_of, read, table
from tests.rating import set_design

KINDS = {
    "MC:SingleAnswer:Vertical": {"choices"},
    "MC:MultipleAnswer:Vertical": {"choices"},
    "Matrix:SingleAnswer": {"choices", "answers"},
    "TE:SingleLine": set(),
    "TE:Form": {"choices"},
    "DB": set(),
}


@dataclass
class Question:
    kind: str
    block: str
    name: str = ""
    text: list = field(default_factory=list)
    choices: list = field(default_factory=list)
    answers: list = field(default_factory=list)


def parse_survey(text):
    """Only the published tags, each on a line of its own and in its place."""
    first, *lines = filter(None, text.split("\n"))
    assert first == "[[AdvancedFormat]]"
    fields, questions, block, part, is_advanced = {}, [], None, None, False
    for line in lines:
        tag, _, value = line[2:-2].partition(":") if re.fullmatch(r"\[\[[^\[\]]+\]\]", line) else ("", "", "")
        if tag == "ED":
            fields[value.partition(":")[0]] = value.partition(":")[2]
        elif tag in ("Block", "PageBreak"):
            block, part = value or block, None
        elif tag == "Question":
            questions.append(Question(value, block))
            part, is_advanced = questions[-1].text, False
        elif tag == "ID":
            assert re.fullmatch(r"\w+", value) and not part
            questions[-1].name = value
        elif tag in ("Choices", "Answers", "AdvancedChoices", "AdvancedAnswers"):
            part, is_advanced = getattr(questions[-1], tag.removeprefix("Advanced").lower()), "Advanced" in tag
        elif tag in ("Choice", "Answer"):
            assert is_advanced and int(value) == len(part) + 1
        else:
            assert not re.search(r"\[\[|\]\]|\$\{", line), line
            part.append(html.unescape(re.sub("<[^>]*>", "", line)))
    for question in questions:
        assert len(question.text) == 1
        assert {name for name in ("choices", "answers") if getattr(question, name)} == KINDS[question.kind]
    assert len({question.name for question in questions}) == len(questions)
    return fields, questions


def responses(export, people, numeric=False):
    """Each person is a function from a column's name and text to a choice's position, typed text or None."""
    fields, questions = parse_survey(files_of(export, "qualtrics")["survey.txt"].decode())
    columns = []
    for number, each in enumerate(questions, start=1):
        if each.kind in ("Matrix:SingleAnswer", "TE:Form"):
            rows = enumerate(each.choices, start=1)
            columns += [
                (f"{each.name}_{n}", f"{each.text[0]} - {row}", f"QID{number}_{n}", each.answers) for n, row in rows
            ]
        elif each.kind != "DB":
            columns.append((each.name, each.text[0], f"QID{number}", each.choices))
    own = {
        "Status": "Response Type",
        "Duration (in seconds)": "Duration",
        "Finished": "Finished",
        "Progress": "Progress",
        "ResponseId": "Response ID",
    }
    ids = [*own, *(column[2] for column in columns), *fields]
    rows = [
        [*own, *(column[0] for column in columns), *fields],
        [*own.values(), *(column[1] for column in columns), *fields],
        [json.dumps({"ImportId": each}) for each in ids],
    ]
    for number, person in enumerate(people):
        cells = []
        for name, text, _, labels in columns:
            reply = person(name, text)
            cells.append(reply or "" if not isinstance(reply, int) else reply + 1 if numeric else labels[reply])
        embedded = [
            value or (person(name, "") or "" if "typing" in name else f"ID{number}") for name, value in fields.items()
        ]
        start = [0, 200, 1, 100] if numeric else ["IP Address", 200, "True", 100]
        rows.append([*start, f"R_{number}", *cells, *embedded])
    return rows


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [*rows[:2], *rows[3:]]:  # it has no row of import IDs
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def rater(consent=0, age="30", pets=1, **more):
    def reply(name, text):
        fixed = {"consent": consent, "background1": age, "background2": pets, "list1attention1": 0, **more}
        return fixed.get(name, (0 if "fur" in text else 1) if re.fullmatch(r"w\d+_\d+", name) else None)

    return reply


@pytest.mark.parametrize(
    ("numeric", "save"),
    [(False, table), (True, table), (False, lambda rows: table(rows, "\t", "utf-16")), (True, workbook)],
)
def test_responses_become_verdicts_and_those_who_may_not_take_part_are_left_out(verifying, numeric, save):
    project = verifying.project
    background = "Alter? | number | at least 18\nHaustiere? | 0; 1; 2"
    set_design(project, language="de", background_questions=background, practice="Ein Hund … bellt | yes")
    Study.objects.filter(pk=verifying.pk).update(attention_checks=1)
    export = exported(project.studies.get())
    rows = responses(export, [rater(), rater(), rater(), rater(consent=1), rater(age="17"), rater()], numeric)
    rows[-1][0] = 1 if numeric else "Survey Preview"
    report = read(project, save(rows))
    assert [report[name] for name in ("participants", "declined", "screened_out", "decided")] == [3, 1, 1, 8]
    accepted = project.proposals.filter(state=State.ACCEPTED)
    assert list(accepted.values_list("feature__label", flat=True)) == ["has_fur"] * 2
    assert verifying.participations.get(participant_id="ID0").rater.background == {"Alter?": 30, "Haustiere?": "1"}
    assert list(AttentionCheck.objects.values_list("passed", flat=True)) == [True] * 3
    assert not read(project, table(responses(export, [rater()] * 3, not numeric)))["is_new"]
    assert project.studies.get().declined == 1


def test_a_labs_text_stays_text_in_the_survey(verifying):
    project, odd = verifying.project, "[[Block]] <b>${e://Field/x} & more"
    project.proposals.filter(feature__label="floats").update(feature=make_feature(project, "odd"))
    project.features.filter(label="odd").update(wording=odd)
    set_design(project, consent=f"One\n\n[[PageBreak]]\n{odd}", debriefing=odd, language="he")
    text = files_of(exported(verifying), "qualtrics")["survey.txt"].decode()
    _, questions = parse_survey(text)
    assert [each.block for each in questions] == [
        "Consent",
        "Background",
        "Instructions",
        *["List 1"] * 4,
        "End",
        "End",
    ]
    assert (odd in questions[3].choices, questions[-2].text, 'lang="he" dir="rtl"' in text) == (True, [odd], True)


def test_a_reworded_choice_is_refused_with_the_way_out(verifying):
    export = exported(verifying)
    data = table(responses(export, [rater()] * 3)).replace(b",No,", b",Nope,")
    with pytest.raises(UserError, match=r"line 4, 'Nope' is not one of the choices.*numeric values"):
        read(verifying.project, data)
    assert not Vote.objects.exists()


def test_lists_are_read_with_the_pages_that_were_left_blank(listing):
    def lister(name, text):
        return {"consent": 0, "w1_1": "is wild", "w1_11": "5", "w1_2": "-99", "practice_1": "is glass"}.get(name)

    def stranger(name, text):
        return 0 if name == "consent" or name.endswith("unknown") else None

    export = exported(listing)
    read(listing.project, table(responses(export, [lister, stranger])))
    assert list(RawAnswer.objects.order_by("position").values_list("position", "text")) == [(1, "is wild"), (2, "5")]
    assert sorted(FeatureList.objects.values_list("state", flat=True)) == ["empty", "listed"]
    assert Assignment.objects.filter(word_unknown=True).count() == 2
    assert set(listing.project.listing_words.values_list("held", flat=True)) == {1}


@pytest.mark.parametrize("field", ["normsmith_typing_1", "__js_normsmith_typing_1"])
def test_the_header_scripts_counts_are_read_from_either_layouts_field(listing, field):
    export = exported(listing)
    survey = files_of(export, "qualtrics")["survey.txt"].decode()
    assert "at least 5 short phrases" in survey and "is …, has …, does …" in survey
    cells = {"consent": 0, "w1_1": "is wild", "w2_1": "is big", field: "w1 2500 1 2", f"{field[:-1]}2": "damaged"}
    read(listing.project, table(responses(export, [lambda name, text: cells.get(name)])))
    counts = FeatureList.objects.order_by("pk").values_list("milliseconds", "untyped_answers", "tab_leaves")
    assert list(counts) == [(2500, 1, 2), (None, None, None)]


@pytest.mark.parametrize("save", [table, workbook])
@pytest.mark.parametrize(("true", "false"), [("Wahr", "Falsch"), ("VRAI", "FAUX"), ("Prawda", "Fałsz")])
def test_an_account_in_another_language_gives_the_same_people_to_pay(verifying, save, true, false):
    rows = responses(exported(verifying), [rater()] * 2)
    rows[1][:5] = ["Antworttyp", "Dauer (in Sekunden)", "Abgeschlossen", "Fortschritt", "Antwort-ID"]
    rows[3][2], rows[4][2:4] = true, [false, 80]
    report = read(verifying.project, save(rows))
    assert (report["participants"], report["warnings"], owed_by(verifying).finished) == (2, [], ["ID0"])


def test_a_table_that_does_not_say_who_finished_is_refused(verifying):
    rows = responses(exported(verifying), [rater()])
    rows[3][2:4] = ["Prawda", ""]
    with pytest.raises(UserError, match=r"Finished holds 'prawda'.*numeric values"):
        read(verifying.project, table(rows))


def test_a_blank_fails_screening_and_a_check_that_was_passed_over_is_failed(verifying):
    set_design(verifying.project, background_questions="Age | number | 18+\nPets? | 0; 1 | 1")
    Study.objects.update(attention_checks=2)
    people = [rater(age=None), rater(pets=None), rater(age="old"), rater(age="25 years", list1attention1=None)]
    leaver = rater(list1attention1=None, **{f"w2_{row}": None for row in range(1, 5)})
    rows = responses(exported(Study.objects.get()), [*people, leaver])
    rows[-1][2:4] = ["False", 40]
    read(verifying.project, table(rows))
    owed = owed_by(verifying)
    assert (owed.screened_out, owed.finished, owed.failed_checks) == (["ID0", "ID1", "ID2"], ["ID3"], ["ID3"])
    assert list(AttentionCheck.objects.values_list("participation__participant_id", "reply")) == [("ID3", "")] * 2


def test_a_survey_without_its_randomizer_is_noticed(verifying):
    Study.objects.update(words_each=1)
    export = exported(Study.objects.get())
    report = read(verifying.project, table(responses(export, [rater()])))
    assert ["randomizer" in warning for warning in report["warnings"]] == [True]
    assert (report["answers"], [each.finished for each in list_progress(export)]) == (8, [1, 1])


@pytest.mark.parametrize("numeric", [False, True])
def test_someone_can_withdraw_on_the_last_page_and_is_still_owed(verifying, numeric):
    export = exported(verifying)
    assert "To withdraw, tick the box" in files_of(export, "qualtrics")["survey.txt"].decode()
    data = table(responses(export, [rater(withdrawal=0), rater()], numeric))
    assert (read(verifying.project, data)["withdrawn"], Vote.objects.count()) == (1, 8)
    assert owed_by(verifying).finished == ["ID0", "ID1"]
    assert not read(verifying.project, data)["is_new"]
