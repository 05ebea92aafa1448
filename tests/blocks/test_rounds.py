import pytest
from django.db.models import Count

from annotation.blocks import actions, fitting
from annotation.blocks.accuracy import audit_results
from annotation.blocks.fills import standing_of
from annotation.blocks.planning import is_due
from annotation.blocks.questions import questions_spent, unseen_questions
from annotation.blocks.updating import continue_blocks, request_update
from annotation.models import AuditedCell, Design, PlannedScreen, Proposal, Reason, Vote
from annotation.studies.budget import budget_of
from annotation.studies.links import create_study, why_closed
from annotation.tasks.verifying.question_counts import QuestionCounts, pairs_to_rule_on
from annotation.tasks.verifying.rounds.actions import retrain_when_due
from annotation.tasks.verifying.suggested.questions import add_feature
from annotation.work.designs import change_design
from annotation.work.leases import NoWork
from norms.errors import UserError
from norms.jobs import perform
from norms.models import Entry
from publishing.fitness.calibration import draw_sample, drawable
from publishing.fitness.reading import calculate
from tests.blocks.asking import answer, cells_of, completed, is_true, see_through, simulated, started, work
from tests.rating import rater_in, take_part
from tests.studies.links import from_prolific


def test_rounds_follow_until_the_budget_and_only_people_s_cells_enter_the_norms(closed):
    assert (closed.state, closed.ending) == ("closed", "budget")
    assert closed.rounds.count() >= 4
    assert 0.9 * closed.budget < closed.questions.count() == Vote.objects.count() <= closed.budget
    assert Entry.objects.filter(origin="verified").count() == Vote.objects.count()
    assert set(PlannedScreen.objects.values_list("by_feature", flat=True)) == {True, False}

    cells = cells_of(closed)
    by_people = {pair for pair, row in cells.items() if row["given_by"] == "person"}
    assert by_people == set(Entry.objects.values_list("concept__label", "feature__label"))
    filled = [(row["verdict"] == "true") == is_true(*pair) for pair, row in cells.items() if pair not in by_people]
    assert len(filled) > 100 and sum(filled) > 0.95 * len(filled)

    *rounds, last = audit_results(closed, completed(closed).grid)
    assert last.round.is_closing and last.accuracy.audited == 60
    assert last.accuracy.errors.low <= filled.count(
        False
    ) + 5 and last.round.filled_true + last.round.filled_false >= len(filled)
    assert [result.round.answers for result in rounds] == sorted({result.round.answers for result in rounds})
    assert not is_due(closed) and completed(closed).is_current


def test_raters_go_on_into_a_reserve_while_the_next_round_is_chosen(block, raters, monkeypatch):
    first = block.rounds.get()
    while not is_due(block):
        assert answer(raters[0]) is None
    unseen, fit = set(unseen_questions(block).values_list("pk", flat=True)), fitting.Fitter.fit
    assert len(unseen) > first.size / 2

    def fit_while_people_answer(self, progress):
        assert answer(raters[1], screens=3) is None
        return fit(self, progress)

    monkeypatch.setattr(fitting.Fitter, "fit", fit_while_people_answer)
    work()
    kept = Proposal.objects.filter(pk__in=unseen)
    assert set(kept.values_list("votes__rater", flat=True)) == {raters[1].pk}
    assert (
        set(unseen_questions(block).values_list("screen__round", flat=True)) == {block.rounds.last().pk} != {first.pk}
    )
    assert block.questions.count() <= block.budget - 60
    assert not PlannedScreen.objects.filter(proposals=None).exists()


def test_a_participant_who_outruns_the_worker_waits_and_is_not_sent_home(block):
    study = block.project.studies.create(name="Pilot", words_each=1000)
    participant = take_part(study)
    participant.participation = participant.participations.get()
    assert answer(participant, screens=1000) == NoWork.WAITING
    assert why_closed(study) == ""
    work()
    assert answer(participant) is None


def test_the_rounds_end_at_the_target_or_when_answers_no_longer_pay(project, raters):
    block = see_through(started(project, budget=340, stops_early=True), raters[0])
    assert block.ending == "no gain" and block.questions.count() < 300
    limits = {"block": block, "by": None, "budget": 345, "target": None}
    with pytest.raises(UserError, match="no longer paid"):
        actions.go_on(stops_early=True, **limits | {"budget": 1000})
    with pytest.raises(UserError, match="give a larger one"):
        actions.go_on(stops_early=False, **limits | {"budget": block.questions.count()})
    actions.go_on(stops_early=False, **limits | {"budget": 1000, "target": 50})
    assert block.closing_round is None
    assert see_through(block, raters[0]).ending == "target"


def test_a_block_that_runs_out_of_cells_is_all_people_s(project, raters):
    block = see_through(started(project, ["dog", "wolf"], budget=1000), raters[0])
    assert block.state == "closed"
    assert {row["given_by"] for row in cells_of(block).values()} == {"person"}


def test_a_study_link_keeps_one_answer_a_cell_and_budgets_for_all_the_rounds(block, cast):
    change_design(project=block.project, by=None, practice="", background_questions="")
    study = create_study(project=block.project, by=cast.admin, name="Paid", words_each=5)
    assert Design.of(block.project).answers_needed == 3
    assert set(block.questions.values_list("answers_needed", "answers_at_most", "wanted")) == {(1, 1, 1)}
    assert budget_of(study).waiting == block.budget

    participant = from_prolific(study, "simulated").consent().task
    screens = [participant.answer_screen("no") for _ in range(5)]
    assert block.project.proposals.filter(reason=Reason.CHECK, votes__isnull=False).exists()
    assert block.questions.filter(state="rejected").count() == sum(len(screens[n]["questions"]) for n in (0, 2, 3, 4))


def test_a_screen_is_of_one_word_or_one_feature_and_tells_nothing_of_the_model(block, cast):
    member, kinds = rater_in(block.project, cast.researcher), set()
    while (reply := member.next())["status"] == "ok":
        screen = reply["screen"]
        assert member.screen() == screen  # a reload brings it back
        asked = Proposal.objects.filter(questions__assignment=screen["assignment"])
        assert asked.values("screen", "feature" if screen["by_feature"] else "concept").distinct().count() == 1
        assert {question["why"] for question in screen["questions"]} == {""}
        kinds.add(screen["by_feature"])
        member.answer_screen("no", screen)
        if len(kinds) == 2:
            return
    pytest.fail(f"Only screens with by_feature in {kinds}")


def test_three_answers_a_cell_come_from_three_people(project):
    block = started(project, ["dog", "wolf", "pear"], budget=9, answers_each=3)
    see_through(block, *(simulated(project) for _ in range(4)))
    assert set(block.questions.annotate(count=Count("votes")).values_list("count", flat=True)) == {3}


def test_a_block_changes_no_figure_of_the_rounds_or_of_the_fitness_report(lab, play, raters):
    first = play(model="frequency", per_word=4)
    answer(raters[0], screens=3)
    fitness, counts = calculate(lab), QuestionCounts(lab)
    change_design(project=lab, by=None, retrain_after=20)
    block = started(lab)
    assert completed(block).method.run == first.run.number
    answer(raters[0], screens=8)
    answer(raters[0], judge=lambda _: "unsure")
    retrain_when_due()

    after = QuestionCounts(lab)
    assert calculate(lab) == fitness
    assert (after.overall.likely, after.of_round(first.pk)) == (counts.overall.likely, counts.of_round(first.pk))
    assert after.overall.states["disputed"] > after.overall.to_rule_on == pairs_to_rule_on(lab).count() == 0
    assert lab.runs.count() == 1
    second = play(model="frequency", per_word=2)
    assert second.report["questions"] == 6 and second.report["replaced"] == 0
    assert completed(block).method.run == first.run.number  # the second has learnt the block's answers


def test_a_pair_that_someone_asks_for_is_not_dropped_with_the_round(block):
    planned = unseen_questions(block).first()
    add_feature(concept=planned.concept, phrase=planned.feature.label, by=None)
    actions.pause_block(block=block, by=None)
    assert Proposal.objects.get().pk == planned.pk


def test_the_calibration_sample_is_never_asked_and_never_drawn_from_a_block(project):
    (drawn,) = draw_sample(project=project, size=1, listers=0, by=None)
    block = started(project)
    assert block.questions.exists() and not block.questions.filter(concept=drawn).exists()
    assert not drawable(project).exists()


def test_pausing_takes_back_the_unseen_questions_and_their_audit(block, raters):
    answer(raters[0], screens=2)
    spent = questions_spent(block)
    actions.pause_block(block=block, by=None)
    work()
    assert Proposal.objects.count() == spent and answer(raters[0]) == NoWork.DONE
    assert not AuditedCell.objects.filter(proposal__votes=None).exists()
    actions.close_block(block=block, by=None)
    work()
    assert (block.closing_round.audit.cells.count(), Proposal.objects.count()) == (60, spent + 60)


def test_a_pause_during_an_update_stores_no_round(block, raters, monkeypatch):
    answer(raters[0], screens=1000)
    fit = fitting.Fitter.fit
    monkeypatch.setattr(fitting.Fitter, "fit", lambda *args: (actions.pause_block(block=block, by=None), fit(*args))[1])
    work()
    assert (block.rounds.count(), block.questions.filter(state="open").count()) == (1, 0)


def test_a_failed_update_is_shown_and_not_repeated_at_once(block, raters, cast, client_of, monkeypatch):
    answer(raters[0], screens=1000)
    with monkeypatch.context() as broken:
        broken.setattr(fitting, "worker_space", lambda *_: (_ for _ in ()).throw(UserError("The vectors are gone.")))
        perform(request_update(block))
    continue_blocks()
    client = client_of(cast.researcher)
    assert "The vectors are gone." in client.get(block.get_absolute_url()).text
    assert block.updates.get().state == "failed" and standing_of(block).completed
    client.post(block.get_absolute_url() + "try-again/")
    work()
    assert block.rounds.count() == 2
