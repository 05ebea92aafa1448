import pytest

from annotation.coding.proposing import _word_features
from annotation.rule import State
from annotation.tasks.listing.forms import ChooseWordsForm
from annotation.tasks.verifying.checks import draw_checks
from annotation.tasks.verifying.rounds.actions import has_unasked_words
from annotation.tasks.verifying.suggested.questions import ask_all
from modelling.runs.actions import predictor_of
from modelling.suggestions.sources import project_suggestions
from norms.counts import ProjectCounts
from norms.errors import UserError
from norms.models import Entry
from norms.snapshot import project_matrix
from publishing.exports import ExportOptions
from publishing.exports.formats import export_project
from publishing.fitness.calibration import draw_sample, drawable, end_calibration
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import write_methods
from tests.fitness.drawn import collected, draw
from tests.listers import ask, lister_in
from tests.rating import propose, rater_in, set_design
from tests.samples.published import coded, listed, publish
from tests.suggestions.suggested import suggest
from workflows.merging import merge_features
from workflows.participants import set_excluded, withdraw_data
from workflows.sets import choose_source
from workflows.taking_back import consequences_of

pytestmark = pytest.mark.postgresql
DOG = {"dog": [["wags", "has fur"], ["wags", "has fur", "is red"], ["wags", "furry"], ["furry", "barks"]]}


def norms_as_exported(project):
    exports = [("long", ExportOptions(include_false=True)), ("measures", ExportOptions())]
    files = [b"".join(export_project(project, *export).chunks) for export in exports]
    counts = ProjectCounts(project)
    return files, counts.pairs, counts.features, counts.new_words, list(Entry.objects.order_by("pk").values())


def trained_on(project, label):
    norms = project_matrix(project, for_training=True)
    return {norms.features[column].label for column in norms.true[[norms.row_of[label]]].indices}


def test_a_draw_is_random_leaves_half_for_training_and_is_listed_like_the_new_words(studied):
    ask(studied, ["wolf"], 7)
    assert set(studied.concepts.all()) - set(drawable(studied)) == set(studied.concepts.filter(key__in=["wolf", "dog"]))
    with pytest.raises(UserError, match="at most 6 concepts"):
        draw_sample(project=studied, size=7, by=None)
    first = draw_sample(project=studied, size=4, by=None, seed=1)
    assert [concept.listing.wanted for concept in first] == [7] * 4
    with pytest.raises(UserError, match="already has 4 concepts"):
        draw_sample(project=studied, size=4, by=None)
    form = ChooseWordsForm(studied, {"which": "new", "listers": 5})
    assert form.is_valid()
    assert {concept.label for concept in form.cleaned_data["concepts"]} == {"wolf", *(one.label for one in first)}
    assert "the calibration sample" in consequences_of(studied.sources.files().get()).dependents[0]

    assert end_calibration(project=studied, by=None) == 4
    assert not studied.concepts.in_calibration_sample().exists()
    assert draw_sample(project=studied, size=4, by=None, seed=2) != first


def test_what_is_collected_again_never_enters_the_norms(project, cast):
    set_design(project, answers_needed=1, answers_at_most=1, check_every=0)
    before = norms_as_exported(project)
    draw(project, "dog")
    assert trained_on(project, "dog") == set()
    assert "dog" not in _word_features(project, [])
    propose(project, ["dog"], ["has_fur", "a_pet", "floats"])
    listers = coded(project, DOG)
    publish(project, verify_from=1)
    assert collected(project, "listed") == {"wags": 3, "has fur": 2, "furry": 2}
    assert choose_source(project=project, concepts=project.concepts.all(), use_sample=True, by=None) == 0

    rater = rater_in(project, "simulated-rater")
    screen = rater.answer_screen(lambda _, text: "yes" if text in ("barks", "is a pet") else "no")
    assert {question["text"] for question in screen["questions"]} == {"barks", "is a pet", "floats", "is red"}
    assert collected(project, "verified") == {"barks": True, "is a pet": True, "floats": False, "is red": False}
    assert trained_on(project, "dog") == {"has_fur", "beh_-_barks", "a_pet"}
    assert norms_as_exported(project) == before
    assert "4 pairs of the calibration sample, kept" in write_methods(ReleaseFacts(project)).text

    merge_features(duplicate=project.features.get(wording="furry"), kept=project.features.get(key="has fur"), by=None)
    assert collected(project, "listed") == {"wags": 3, "has fur": 4}
    set_excluded(rater=listers[0], excluded=True, by=cast.admin, reason="A test")
    assert collected(project, "listed") == {"wags": 2, "has fur": 3}
    withdraw_data(rater=rater.record, by=cast.admin)
    assert collected(project, "verified") == {}

    draw_checks(project=project, by=cast.admin)
    assert not project.proposals.filter(reason="check", concept__label="dog").exists()
    end_calibration(project=project, by=None)
    assert len(trained_on(project, "dog")) == 5
    assert not project.proposals.filter(state=State.OPEN).exists()
    assert collected(project, "listed") == {"wags": 2, "has fur": 3}
    assert norms_as_exported(project) == before


def test_only_a_model_that_never_saw_the_imported_rows_proposes_for_them(lab, play):
    def asked(round):
        return set(round.proposals.values_list("concept__label", flat=True))

    play(model="frequency", scope="all", per_word=2)
    draw(lab, "dog", "canoe")
    assert not lab.proposals.filter(concept__calibrating=True).exists()
    assert has_unasked_words(lab)
    assert asked(play(retrain=False, scope="added")) == {"wolf", "mango", "kayak"}

    round = play(model="frequency")
    assert asked(round) == {"wolf", "mango", "kayak", "dog", "canoe"}
    in_turn = list(dict.fromkeys(round.proposals.order_by("pk").values_list("concept", flat=True)))
    assert in_turn != sorted(in_turn)
    assert "beh_-_barks" not in {feature.label for feature in predictor_of(round.run).features}
    assert lab.proposals.get(concept__label="dog", feature__label="an_animal").state == State.OPEN
    assert not asked(play(retrain=False, scope="listed")) & {"dog", "canoe"}


def test_another_copy_of_the_imported_norms_suggests_nothing_for_the_sample(project):
    wordings = {word: list(listed(project, word)) for word in ("dog", "cat")}
    copy = suggest(project, wordings, "the same norms.xlsx")
    own = suggest(project, {"dog": ["has fur", "barks", "digs"]})
    draw(project, "dog")
    assert [set(project_suggestions(project).lists_of(word)) for word in wordings] == [{own.key}, {copy.key}]
    ask_all(source=copy, by=None)
    assert not project.proposals.exists()
    end_calibration(project=project, by=None)
    assert set(project_suggestions(project).lists_of("dog")) == {own.key, copy.key}


def test_nothing_more_is_collected_once_the_calibration_has_ended(project):
    draw(project, "dog", listers=3)
    lister = lister_in(project, "simulated-lister")
    assert lister.screen()
    end_calibration(project=project, by=None)
    assert lister.next()["status"] == "done"
    with pytest.raises(UserError, match="collection has ended"):
        ask(project, ["dog"], 5)
