import json

import pytest
from django.forms import model_to_dict
from django.urls import reverse

from annotation.likeness import similar_features
from annotation.models import Design, Proposal, Vote, WriteIn
from annotation.tasks.verifying.forms import VerifyingDesignForm
from annotation.tasks.verifying.quality.raters import rater_rows
from annotation.tasks.verifying.rounds.actions import retrain_when_due
from modelling.models import Run
from norms.models import Entry, Observation, Origin
from norms.snapshot import project_matrix
from tests.rating import propose, rater_in, set_design


@pytest.fixture
def post(project, cast, client_of):
    client = client_of(cast.admin)

    def as_admin(name, *ids, **fields):
        address = reverse(name, args=[project.slug, *ids])
        response = client.post(address, fields, headers={"Referer": f"/p/{project.slug}/history/"}, follow=True)
        assert response.status_code == 200
        return response.text

    as_admin.get = lambda name, *ids: client.get(reverse(name, args=[project.slug, *ids])).text
    return as_admin


def answer_one_pair(project, answers, **design):
    set_design(project, **design)
    [proposal] = propose(project, features=["has_fur"])
    raters = [rater_in(project, f"simulated-{number}") for number in range(len(answers))]
    for rater, answer in zip(raters, answers, strict=True):
        rater.answer_screen(answer)
    proposal.refresh_from_db()
    return proposal, raters


def verdict():
    return Observation.objects.filter(origin=Origin.VERIFIED).values_list("is_true", "yes", "no", "unsure").first()


def test_raters_see_no_score_rank_reason_or_other_answer_and_each_gets_an_order_of_their_own(project):
    set_design(project, answers_needed=5)
    propose(project, features=project.features.values_list("label", flat=True))
    first = rater_in(project, "simulated").answer_screen("yes")
    rater = rater_in(project, "simulated-2")
    second = rater.screen()
    assert {tuple(question) for question in second["questions"]} == {("id", "answer", "text", "note", "picture")}
    assert {question["answer"] for question in second["questions"]} == {None}
    for secret in ("0.8765", "0.88", "fox", "rank", "score"):
        assert secret not in json.dumps(second) + rater.client.get(rater.base).text
    orders = [[question["text"] for question in screen["questions"]] for screen in (first, second)]
    assert orders[0] != orders[1]
    assert sorted(orders[0]) == sorted(orders[1])
    ids = [question["id"] for question in second["questions"]]
    assert ids == sorted(ids)


def test_a_tie_goes_to_adjudication_and_the_ruling_replaces_no_vote(project, post):
    proposal, _ = answer_one_pair(project, ["yes", "no", "yes", "no", "unsure"])
    assert (proposal.state, verdict()) == ("disputed", None)
    assert "wolf: has fur" in post.get("disputes")
    post("rule", proposal.pk, verdict="true", note="A mammal.")
    assert (verdict(), Vote.objects.in_force().count()) == ((True, 2, 2, 1), 5)
    assert "A mammal." in post.get("pair", proposal.concept_id, proposal.feature_id)
    post("rule", proposal.pk, verdict="")
    assert (verdict(), proposal.rulings.count()) == (None, 2)


def test_excluding_needs_a_reason_reopens_the_pair_and_can_be_undone(project, post):
    proposal, raters = answer_one_pair(project, ["all", "most", "most"], scale="quantifiers")
    assert "Give the reason" in post("exclude-rater", raters[0].record.pk, excluded="true", reason=" ")
    assert verdict() == (True, 3, 0, 0)
    post("exclude-rater", raters[0].record.pk, excluded="true", reason="Did not read")
    proposal.refresh_from_db()
    assert (proposal.state, proposal.wanted, verdict(), raters[0].next()) == ("open", 1, None, {"status": "finished"})
    post("exclude-rater", raters[0].record.pk)
    assert verdict() == (True, 3, 0, 0)
    assert "excluded simulated-0: Did not read" in post.get("history")


def test_a_new_rule_holds_for_undecided_pairs(project, post):
    proposal, _ = answer_one_pair(project, ["yes"])
    propose(project, ["mango"], ["a_fruit"])
    assert "This change decides 1 pair at once" in post("use-preset", preset="Lab review")
    assert (str(Design.of(project)), verdict()) == ("Blind study", None)
    post("use-preset", preset="Lab review", decides=1)
    assert verdict() == (True, 1, 0, 0)
    assert Proposal.objects.exclude(pk=proposal.pk).get().wanted == 1


def test_the_form_asks_too_and_a_lower_maximum_drops_no_answer_that_counted(project, post):
    answer_one_pair(project, ["yes", "no", "no"])
    fields = model_to_dict(Design.of(project), VerifyingDesignForm.Meta.fields) | {
        "answers_needed": 1,
        "answers_at_most": 1,
    }
    page = post("design", **fields, decides=0)
    assert "This change decides 1 pair at once" in page
    assert 'name="answers_at_most" value="1"' in page
    post("design", **fields, decides=1)
    assert verdict() == (False, 1, 2, 0)


def test_drawing_more_checks_keeps_the_ticks(project, post):
    post("draw-checks")
    ticked = project.proposals.filter(state="draft").first()
    first_draw = list(project.proposals.values_list("pk", flat=True))
    post("draw-checks", has_ticks="", approved=[ticked.pk])
    assert list(project.proposals.filter(pk__in=first_draw, state="check")) == [ticked]
    assert project.proposals.count() > len(first_draw)


def test_a_design_that_cannot_work_is_refused_with_its_causes(project, post):
    fields = model_to_dict(Design.of(project), VerifyingDesignForm.Meta.fields)
    page = post("design", **fields | {"answers_needed": 4, "wording": "{word}?", "practice": "x", "check_every": 1})
    for cause in ("cannot be fewer", "{feature} once", "Line 1", "every word would be a check"):
        assert cause in page
    assert str(Design.of(project)) == "Lab review"


def test_false_checks_wait_for_approval_and_checks_never_enter_the_norms(project, post):
    set_design(project, answers_needed=1, answers_at_most=1, check_every=2)
    propose(project, ["wolf", "mango", "kayak"])
    post("draw-checks")
    checks = project.proposals.filter(reason="check")
    assert set(checks.values_list("expected", "state")) == {(True, "check"), (False, "draft")}
    listed = set(Entry.objects.values_list("concept", "feature"))
    assert all(((check.concept_id, check.feature_id) in listed) == check.expected for check in checks)
    left_out = checks.filter(expected=False).first()
    post("checks", approved=list(checks.exclude(pk=left_out.pk).values_list("pk", flat=True)))
    rater_in(project, "simulated").answer_all("yes")
    assert "fails checks" in rater_rows(project)[0]["flags"]
    assert Vote.objects.filter(proposal__in=checks).values("proposal__concept").distinct().count() == 2
    assert not left_out.votes.exists()
    assert Entry.objects.filter(origin=Origin.VERIFIED).count() == 12


def test_a_rater_who_answers_too_fast_is_flagged(project):
    propose(project, features=project.features.values_list("label", flat=True))
    rater = rater_in(project, "simulated")
    for number, question in enumerate(rater.screen()["questions"]):
        rater.answer(question, ["yes", "no"][number % 2], milliseconds=200)
    assert rater_rows(project)[0]["flags"] == ["too fast"]


def test_write_ins_wait_and_are_mapped_by_meaning_made_new_or_declined(project, post):
    propose(project)
    rater = rater_in(project, "simulated")
    lease = rater.screen()["assignment"]
    for text in ("is huge", "howls", "is silly", "is silly"):
        assert rater.call("write-in/", assignment=lease, text=text) == {"suggested": text}
    huge, howls, silly = WriteIn.objects.order_by("pk")
    assert verdict() is None
    assert "“is huge”" in post.get("write-ins")
    assert similar_features(project, ["is huge"], 1)[0][0].label == "is_large"
    post("decide-write-in", huge.pk, wording="is_large")
    post("decide-write-in", howls.pk, wording="howls at night")
    post("decide-write-in", silly.pk, decline="")
    verified = Entry.objects.filter(origin=Origin.VERIFIED).values_list("feature__label", flat=True)
    assert set(verified) == {"is_large", "howls_at_night"}
    assert "No write-ins are waiting" in post.get("write-ins")
    assert "already been made a feature" in post("decide-write-in", huge.pk, wording="is_red")


def test_a_merge_counts_each_pair_once_changes_no_observation_and_can_be_undone(project, post):
    propose(project, features=["is_wild"])
    duplicate = project.features.get(label="is_wild")
    before, entries = project_matrix(project).digest(), list(Observation.objects.values())
    post("merge-feature", duplicate.pk, into="Is large")
    merged = project_matrix(project)
    column = merged.listed[:, [merged.column_of["is_large"]]].toarray()[:, 0]
    frequencies = {concept.label: value for concept, value in zip(merged.concepts, column, strict=True) if value}
    assert frequencies == {"bear": 17, "eagle": 16, "ship": 18, "fox": 17}
    assert (list(Observation.objects.values()), Proposal.objects.get().state) == (entries, "paused")
    assert "undo that first" in post("merge-feature", project.features.get(label="is_large").pk, into="is_red")
    post("undo-merge", duplicate.pk)
    assert project_matrix(project).digest() == before


def test_a_feature_can_be_reworded_and_retired(project, post):
    propose(project, features=["has_fur", "floats"])
    fur, floats = (project.features.get(label=label) for label in ("has_fur", "floats"))
    post("edit-feature", fur.pk, wording="is <furry>", type="visual")
    assert "retired from proposals" in post("retire-feature", floats.pk, retired="")
    assert [question["text"] for question in rater_in(project, "simulated").screen()["questions"]] == ["is <furry>"]
    assert "is &lt;furry&gt;" in post.get("feature", fur.pk)


def test_retraining_starts_by_itself_after_the_set_number_of_verdicts(project):
    set_design(project, "Lab review", retrain_after=5)
    Run.objects.create(project=project, number=1, state="done")
    propose(project, ["wolf", "mango"])
    rater = rater_in(project, "simulated")
    for runs in (1, 2):
        rater.answer_screen("yes")
        retrain_when_due()
        retrain_when_due()
        assert Run.objects.count() == runs
