import pytest
from django.conf import settings
from django.urls import reverse

from annotation.models import Rater
from annotation.work.background import BackgroundQuestion, background_questions, check_background_questions
from norms.errors import UserError
from tests.studies.links import from_prolific, make_link

QUESTIONS = "Age | number | 18 to 65\nEnglish first? | yes; no | YES\nGender | woman; man; another | optional"


def test_declining_has_its_own_ending_and_leaves_only_a_count(project):
    study = make_link(project, declined_url="https://panel.example/no?who={id}")
    visitor = from_prolific(study, "p1")
    for _ in range(2):
        visitor.send(visitor.query, decline="", agree="on")
    assert ("You are not taking part" in visitor.page, visitor.way_back) == (True, "https://panel.example/no?who=p1")
    study.refresh_from_db()
    assert (study.declined, Rater.objects.count()) == (1, 0)


def test_a_member_can_decline_too(project, cast, client_of):
    page = client_of(cast.participant).post(reverse("consent", args=[project.slug]), {"decline": "", "agree": "on"})
    assert "You are not taking part" in page.text
    assert Rater.objects.get().consent_text == ""


@pytest.mark.parametrize("task", settings.TASKS)
def test_screening_is_final_keeps_no_reply_and_takes_no_place(project, task):
    study = make_link(project, task, design={"background_questions": QUESTIONS}, max_participants=1)
    assert "Please write a number" in from_prolific(study, "p1").consent(background_0="nan", background_1="yes").page
    for id, age, english in [("p1", "17", "yes"), ("p2", "30", "no"), ("p1", "30", "yes")]:
        visitor = from_prolific(study, id).consent(background_0=age, background_1=english)
        assert ("it ends here for you" in visitor.page, visitor.code) == (True, None)
        assert visitor.task.next() == {"status": "reload"}
    assert visitor.send("done/").code is None
    assert from_prolific(study, "p3").finish(background_0="18,5", background_1="yes").code
    stored = study.participations.order_by("pk").values_list("screened_by", "rater__background")
    assert list(stored) == [("Age", {}), ("English first?", {}), ("", {"Age": 18.5, "English first?": "yes"})]


@pytest.mark.parametrize(
    ("rule", "admitted"),
    [("18-65", [18, 65]), ("From 18 to 65", [18, 65]), ("18+", [18, 65, 66]), ("at most 18", [17, 18]), ("≥ 66", [66])],
)
def test_a_rule_for_a_number(rule, admitted):
    [question] = background_questions(f"Age|Number|{rule}")
    assert [age for age in (17, 18, 65, 66) if question.admits(age)] == admitted


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Hand | left, right", "semicolons"),
        ("Hand | left; right | both", "“both” is not one of the choices"),
        ("Age | number | adult", "at least 18"),
        ("Town | text | Leeds", "can screen"),
        ("| a; b", "write the question"),
    ],
)
def test_a_line_that_does_not_parse_is_refused_but_a_stored_one_is_still_asked(line, message):
    with pytest.raises(UserError, match=f"Line 2: .*{message}"):
        check_background_questions(f"Language\n{line}")
    assert background_questions(line) == [BackgroundQuestion(line)]


def test_the_debriefing_comes_before_the_code_and_after_a_withdrawal(project):
    study = make_link(project, design={"debriefing": "We study <b>meaning."}, words_each=1)
    visitor = from_prolific(study, "p1").consent()
    assert "We study" not in visitor.open("done/?debriefed").page
    visitor.work()
    assert ("We study <b>meaning." in visitor.page, visitor.code) == (True, None)
    assert visitor.open("done/?debriefed").code == study.completion_code
    assert "We study" in from_prolific(study, "p2").consent().send("withdraw/").page
