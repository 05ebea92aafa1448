import json

import pytest
from click.testing import CliRunner

from annotation.models import Design, Reason, Round
from annotation.tasks.verifying.rounds import actions, confidence
from annotation.tasks.verifying.rounds.workload import Pace, workload_of
from annotation.tasks.verifying.verdicts import rule_on
from annotation.work.designs import change_design
from annotation.work.leases import next_assignment
from modelling.models import Run, Setup
from modelling.predictors import MODEL_NAMES, ModelSettings
from modelling.runs.actions import change_setup
from modelling.runs.predicting import predict_words
from norms.errors import UserError
from norms.jobs import perform_now
from norms_site.commands.training import predict, train
from tests.cast import make_concept, make_feature
from tests.rating import rater_in


def asked(round, word):
    return list(round.proposals.filter(concept__label=word).order_by("pk").values_list("feature__label", flat=True))


def decide(proposals, by, verdict):
    for proposal in proposals:
        rule_on(proposal=proposal, verdict=verdict, note="", by=by)


@pytest.mark.parametrize("model", MODEL_NAMES)
def test_any_model_makes_a_round_with_calibrated_proposals_for_the_new_words(play, model):
    round = play(model=model, per_word=4)
    assert (round.number, round.report["questions"], round.report["words"]) == (1, 12, 3)
    assert round.report["confidence_name"] == "chance of being listed"
    assert all(0 < proposal.confidence < 1 and proposal.because for proposal in round.proposals.all())
    assert "an_animal" in asked(round, "wolf")
    assert Setup.of(round.project).run == round.run


def test_a_second_click_starts_no_second_run(lab):
    assert actions.start_round(project=lab, by=None) == actions.start_round(project=lab, by=None)
    assert lab.runs.count() == 1


def test_a_word_without_a_vector_is_reported_and_not_asked_about(lab, play):
    make_concept(lab, "qzxwvy", added=True)
    round = play()
    assert round.report["no_vector"] == round.run.metrics["no_vector"] == ["qzxwvy"]
    assert not asked(round, "qzxwvy")


def test_the_next_round_asks_no_decided_pair_and_its_model_follows_the_verdicts(cast, play):
    first = play(per_word=4)
    rejected, *accepted = first.proposals.filter(concept__label="wolf")
    decide([rejected], cast.admin, False)
    decide(accepted, cast.admin, True)
    second = play()
    assert len(asked(second, "wolf")) == 4
    assert not set(asked(second, "wolf")) & set(asked(first, "wolf"))
    before, after = (
        {one.feature: one.score for one in predict_words(r.run, ["wolf"], 99)["wolf"]} for r in (first, second)
    )
    assert after[rejected.feature.label] < before[rejected.feature.label]
    assert all(after[one.feature.label] > before[one.feature.label] for one in accepted)
    assert second.run.held_out["by_concept"].keys() == first.run.held_out["by_concept"].keys()
    assert second.run.snapshot_hash != first.run.snapshot_hash


def test_retraining_replaces_unseen_questions_but_not_those_in_someones_hands(lab, cast, play):
    first = play(per_word=3)
    lease = next_assignment(rater=lab.raters.create(user=cast.researcher), design=Design.of(lab))
    second = play()
    assert set(first.proposals.all()) == {question.proposal for question in lease.questions.all()}
    assert not asked(second, lease.concept.label)
    assert second.report["questions"] == 6


def test_retraining_replaces_the_screen_that_a_page_has_fetched_ahead(lab, cast, play):
    first, rater = play(per_word=3), rater_in(lab, cast.researcher)
    shown = rater.screen()["assignment"]
    ahead = rater.screen(have=shown)["assignment"]
    word = rater.record.assignments.get(pk=ahead).concept
    second = play(per_word=2)
    assert [question.round for question in word.proposals.filter(state="open")] == [second] * 2
    assert first.proposals.filter(state="open").count() == 3
    assert rater.next(have=[shown, ahead])["taken_back"] == [ahead]


def test_a_failed_run_says_why_and_leaves_the_last_model_and_its_questions(lab, play):
    good = play()
    change_setup(project=lab, by=None, model="feature2vec", settings=ModelSettings(device="abacus"))
    with pytest.raises(UserError, match="abacus"):
        play()
    assert [round.state for round in Round.objects.all()] == ["failed", "done"]
    assert Setup.of(lab).run == good.run
    assert lab.proposals.count() == good.report["questions"]


def test_cancelling_in_mid_training_stores_nothing(lab):
    round = actions.start_round(project=lab, by=None, queue=False)
    with pytest.raises(UserError, match="cancelled"):
        perform_now(round, lambda *report: actions.cancel_round(project=lab, by=None))
    assert (Setup.of(lab).run, Run.objects.get().weights.name, lab.proposals.count()) == (None, "", 0)


def test_confidence_becomes_the_chance_of_being_accepted_once_there_are_enough_verdicts(cast, play, monkeypatch):
    monkeypatch.setattr(confidence, "ENOUGH_VERDICTS", 12)
    first = play(per_word=4)
    decide(first.proposals.all(), cast.admin, True)
    second = play(retrain=False)
    assert second.report["confidence_name"] == "chance of being accepted"
    assert min(second.proposals.values_list("confidence", flat=True)) > 0.5
    assert play(model="frequency").report["confidence_name"] == "chance of being listed"
    first.proposals.update(reason=Reason.WRITE_IN)
    assert play(model="feature2vec").report["confidence_name"] == "chance of being listed"


def test_the_workload_foretells_a_round_that_is_cut_by_confidence(lab, play):
    middle = sorted(play().proposals.values_list("confidence", flat=True))[18]
    choices = {"per_word": 12, "min_confidence": round(middle, 2)}
    foretold = workload_of(Round(project=lab, **choices), Setup.of(lab).run)
    assert 0 < foretold.questions == play(retrain=False, **choices).report["questions"] < 36


def test_time_counts_every_answer_that_a_question_needs():
    assert [Pace(4, False, 3).time_for(count) for count in (1, 100, 3000)] == ["1 minute", "20 minutes", "10.0 hours"]


@pytest.mark.parametrize(("percent", "per_word", "expected"), [(20, 10, 6), (20, 2, 1), (50, 4, 6)])
def test_a_blind_study_gets_its_share_of_low_scoring_pairs(lab, play, percent, per_word, expected):
    change_design(project=lab, by=None, unlikely_percent=percent)
    round = play(per_word=per_word)
    assert round.proposals.count() == 3 * per_word
    assert round.proposals.filter(reason=Reason.UNLIKELY).count() == expected


def test_gaps_in_listed_concepts_are_asked_without_their_listed_or_retired_features(lab, play):
    lab.features.filter(label="is_wild").update(retired=True)
    round = play(scope=Round.Scope.LISTED, per_word=50)
    assert not asked(round, "wolf")
    assert "has_a_tail" in asked(round, "bear")
    assert not {"has_fur", "is_wild"} & set(asked(round, "dog"))


def test_one_feature_is_asked_for_its_likeliest_words(lab, play):
    play(scope=Round.Scope.LISTED, per_word=1)
    round = actions.ask_about_feature(feature=lab.features.get(label="a_boat"), by=None, words=1)
    perform_now(round)
    assert [str(proposal) for proposal in round.proposals.all()] == ["kayak: is a boat"]
    with pytest.raises(UserError, match="not learnt"):
        perform_now(actions.ask_about_feature(feature=make_feature(lab, "is_new"), by=None))


def test_going_back_puts_the_earlier_model_in_use_and_lets_it_propose(lab, play):
    first, second = play(), play(model="frequency")
    assert second.run.previous == first.run
    perform_now(actions.use_earlier_run(run=first.run, by=None))
    assert Setup.of(lab).run == first.run
    assert {proposal.round.run for proposal in lab.proposals.all()} == {first.run}


def test_train_and_predict_from_the_command_line(lab, monkeypatch):
    monkeypatch.setattr("norms_site.commands.home.prepare_home", lambda: None)

    def run(command, *arguments):
        return CliRunner().invoke(command, [*arguments, "--project", lab.name])

    assert "no model yet" in str(run(predict, "wolf").exception)
    assert "Round 1 is ready, with 36 questions" in run(train).stdout
    result = run(predict, "Dog", "sparrow", "bat (baseball)", "qzxwvy", "--top", "3", "--json")
    predictions = json.loads(result.stdout)
    assert list(predictions) == ["Dog", "sparrow", "bat (baseball)", "qzxwvy"]
    assert [one["known"] for one in predictions["Dog"] + predictions["sparrow"]] == [True] * 3 + [None] * 3
    assert {one["feature"] for one in predictions["sparrow"]} & {"a_bird", "has_feathers", "beh_-_flies"}
    assert predictions["qzxwvy"] == [] and "qzxwvy" in result.stderr
    assert "no vector" in str(run(predict, "qzxwvy").exception)
