"""Each vote keeps the version of the design that its rater saw."""

from uuid import uuid4

from annotation.coding.write_ins import accept_write_in
from annotation.models import Design, Vote, WriteIn
from tests.cast import make_project
from tests.rating import propose, rater_in, set_design
from tests.verifying.test_leasing import assert_holds_add_up


def versions():
    return list(Vote.objects.order_by("pk").values_list("design__version", flat=True))


def test_an_open_and_a_prefetched_screen_are_answered_under_the_design_that_they_show(project):
    propose(project, ["wolf", "mango", "kayak"], ["has_fur"])
    rater = rater_in(project, "simulated")
    shown = rater.screen()
    prefetched = rater.screen(have=[shown["assignment"]])
    set_design(project, scale="quantifiers")
    assert rater.answer(shown["questions"][0], "yes")["design"] == Design.of(project).pk
    rater.answer_screen("no", prefetched)
    third = rater.answer_screen("most")
    assert [answer["value"] for answer in third["answers"]] == ["all", "most", "some", "none", "unsure"]
    assert versions() == [1, 1, 2]


def test_a_resumed_screen_shows_the_new_design_and_a_late_answer_keeps_the_old(project):
    propose(project, features=["has_fur", "floats", "is_red"])
    rater = rater_in(project, "simulated")
    old = rater.screen()
    rater.answer(old["questions"][0], "yes")
    set_design(project, shuffle=False, wording="Any {word} {feature}")
    new = rater.screen()
    assert (new["assignment"], new["heading"]) == (old["assignment"], "Any wolf")
    assert [(q["text"], q["answer"], "why" in q) for q in new["questions"]] == [
        ("has fur", "yes", False),
        ("floats", None, False),
        ("is red", None, False),
    ]
    rater.answer(old["questions"][1], "no")
    rater.answer(new["questions"][2], "no")
    assert list(Vote.objects.order_by("pk").values_list("design__version", "wording")) == [
        (1, "A wolf … has fur"),
        (1, "A wolf … floats"),
        (2, "Any wolf is red"),
    ]
    assert rater.next() == {"status": "others"}
    assert_holds_add_up()


def test_an_answer_off_its_design_s_scale_or_under_another_project_s_design_is_refused(project):
    propose(project)
    rater = rater_in(project, "simulated")
    question = rater.screen()["questions"][0]["id"]
    for answer, design in (("most", rater.design), ("yes", Design.of(make_project("Other")).pk)):
        fields = {"question": question, "answer": answer, "token": uuid4(), "design": design}
        assert rater.post(rater.base + "answer/", fields)[0] == 400
    assert versions() == []


def test_a_write_in_s_yes_keeps_the_design_that_it_was_written_under(project, cast):
    propose(project)
    rater = rater_in(project, "simulated")
    screen = rater.screen()
    rater.call("write-in/", assignment=screen["assignment"], text="howls", design=screen["design"])
    set_design(project)
    accept_write_in(suggestion=WriteIn.objects.get(), wording="howls", by=cast.admin)
    assert versions() == [1]
