import pytest
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.coding import decisions
from annotation.coding.decisions import Item
from annotation.coding.groups import DISCARDED, UNCODED, answers_with, word_groups
from annotation.coding.samples.readiness import unpublished_words
from annotation.models import Code, CodingSettings, CodingStep, ListingWord, Vote, WriteIn
from norms.counts import ProjectCounts
from norms.errors import UserError
from norms.measures.coverage import Coverage
from norms.models import Entry, Feature
from tests.listers import code_by_text, collect
from tests.rating import propose, rater_in, set_design
from tests.samples.published import publish
from workflows.merging import merge_features, undo_merge
from workflows.participants import set_excluded, withdraw_data

pytestmark = pytest.mark.postgresql
LISTS = {
    "wolf": [["has fur", "furry", "howls"], ["Has  Fur", "big and grey"], ["howls", "hmm"]],
    "mango": [["howls"], ["sweet"], ["sweet"]],
}


@pytest.fixture
def listers(project):
    return collect(project, LISTS)


@pytest.fixture
def wolf(project, listers):
    for concept in project.concepts.filter(label__in=LISTS):
        code_by_text(concept, {"hmm": None})
    return project.concepts.get(label="wolf")


def frequencies(concept):
    return {Feature.objects.get(pk=group.feature_id).wording: group.listers for group in word_groups(concept).groups}


def item(concept, text):
    return next(Item(g.feature_id, text) for g in word_groups(concept).groups if text in [t.text for t in g.texts])


def undo(concept):
    return decisions.undo(concept=concept, step_id=decisions.last_step(concept).pk, by=None)


def state():
    return list(
        Code.objects.order_by("pk").values_list("answer", "feature__wording", "chosen_by_model", "confirmed_at")
    )


@pytest.mark.parametrize(("listers", "threshold"), [(3, 2), (12, 2), (13, 3), (30, 5), (31, 6), (60, 10)])
def test_the_threshold_is_mcraes_share_and_never_under_two(listers, threshold):
    assert CodingSettings().threshold(listers) == threshold


def test_a_frequency_counts_people_and_not_answers(project, wolf):
    decisions.move(concept=wolf, items=[item(wolf, "furry")], to="has fur", by=None)
    assert frequencies(wolf) == {"has fur": 2, "howls": 2, "big and grey": 1}
    assert item(wolf, "furry").group == project.features.get(label="has_fur").pk
    assert ListingWord.objects.get(concept=wolf).coverage == Coverage.from_counts([2, 2, 1], 3).value


def test_a_new_feature_is_shared_across_words_and_is_in_no_count_until_it_has_a_pair(project, listers):
    before = ProjectCounts(project).features
    wolf, mango = (project.concepts.get(label=label) for label in LISTS)
    code_by_text(wolf), code_by_text(mango)
    assert item(wolf, "howls") == item(mango, "howls")
    assert ProjectCounts(project).features == before


def test_an_answer_can_have_two_features(wolf):
    decisions.move(concept=wolf, items=[item(wolf, "big and grey")], to="is large", by=None)
    for _ in range(2):
        decisions.also_code(concept=wolf, items=[item(wolf, "big and grey")], to="is grey", by=None)
    assert (frequencies(wolf)["is large"], frequencies(wolf)["is grey"]) == (1, 1)
    assert wolf.codes.filter(text="big and grey").count() == 2


def test_renaming_reaches_every_word_and_its_undo_leaves_later_decisions(project, wolf):
    mango = project.concepts.get(label="mango")
    howls = Feature.objects.get(pk=item(wolf, "howls").group)
    decisions.rename(concept=wolf, feature=howls, wording="makes a noise", type="sound", by=None)
    assert ("makes a noise" in frequencies(mango), Feature.objects.get(wording="makes a noise").type) == (True, "sound")
    decisions.move(concept=mango, items=[item(mango, "howls")], to=None, by=None)
    undo(wolf)
    assert (frequencies(wolf)["howls"], frequencies(mango)) == (2, {"sweet": 2})
    assert Feature.objects.get(pk=howls.pk).info == howls.info
    with pytest.raises(UserError, match="is in the norms"):
        decisions.rename(concept=wolf, feature=project.features.get(label="has_fur"), wording="x", type="", by=None)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.sampled_from(["move", "also", "discard", "rename", "split"]), st.integers(0, 9)), max_size=4)
)
def test_undoing_every_step_brings_back_the_same_codes(wolf, steps):
    before, first_step = state(), decisions.last_step(wolf)
    for action, number in steps:
        groups = word_groups(wolf).groups
        if not groups:
            break
        group, to = groups[number % len(groups)], ["howls", "is wild", "is new"][number % 3]
        items, feature = [Item(group.feature_id, group.texts[0].text)], Feature.objects.get(pk=group.feature_id)
        if action == "also":
            decisions.also_code(concept=wolf, items=items, to=to, by=None)
        elif action == "split":
            answer = answers_with(wolf, items[0].text)[0]
            parts = [*answer["parts"][: number % 2], *answer["typed"].split()]
            decisions.split_again(concept=wolf, answer_id=answer["id"], parts=parts, by=None)
        elif action == "rename" and feature.origin == "listed here":
            decisions.rename(concept=wolf, feature=feature, wording=to, type="", by=None)
        else:
            decisions.move(concept=wolf, items=items, to=to if action == "move" else None, by=None)
    while decisions.last_step(wolf) != first_step:
        undo(wolf)
    assert state() == before


def test_a_second_click_on_undo_undoes_nothing_more(wolf):
    step = decisions.last_step(wolf)
    undo(wolf)
    after = state()
    with pytest.raises(UserError, match="nothing was undone"):
        decisions.undo(concept=wolf, step_id=step.pk, by=None)
    assert state() == after


def test_groups_follow_a_merge_and_its_undoing(project, wolf):
    furry, fur = (Feature.objects.get(pk=item(wolf, text).group) for text in ("furry", "has fur"))
    merge_features(duplicate=furry, kept=fur, by=None)
    decisions.move(concept=wolf, items=[item(wolf, "furry")], to=fur, by=None)
    assert "furry" not in frequencies(wolf)
    furry.refresh_from_db()
    undo_merge(duplicate=furry, by=None)
    assert frequencies(wolf)["furry"] == 1


def test_an_excluded_lister_stops_counting_and_an_erased_ones_wordings_go(cast, listers, wolf):
    set_excluded(rater=listers[0].record, excluded=True, reason="copied", by=cast.admin)
    assert frequencies(wolf) == {"has fur": 1, "howls": 1, "big and grey": 1}
    withdraw_data(rater=listers[1].record, by=None)
    assert frequencies(wolf) == {"howls": 1}
    assert not Feature.objects.filter(wording="big and grey").exists()


def test_a_write_in_is_coded_as_a_vote_and_never_as_a_frequency(project, cast, wolf):
    set_design(project, "Lab review")
    propose(project, ["wolf"], ["floats"])
    rater = rater_in(project, "writer")
    rater.call("write-in/", assignment=rater.screen()["assignment"], text="It howls")
    notes = decisions.move(concept=wolf, items=[Item(UNCODED, "it howls")], to="howls", by=cast.admin)
    assert notes == ["“It howls” now counts as a yes to “wolf: howls”."]
    assert frequencies(wolf)["howls"] == 2
    assert list(Entry.objects.filter(concept=wolf).values_list("origin", "frequency")) == [("verified", None)]
    decisions.move(concept=wolf, items=[item(wolf, "it howls")], to=None, by=cast.admin)
    assert (WriteIn.objects.get().state, Vote.objects.count(), wolf.entries.count()) == ("declined", 0, 0)
    undo(wolf)
    assert (WriteIn.objects.get().state, wolf.entries.count()) == ("mapped", 1)
    undo(wolf)
    assert (WriteIn.objects.get().state, wolf.entries.count()) == ("waiting", 0)


def test_the_screen_refuses_a_text_that_is_gone_and_shows_answers_as_text(project, cast, client_of):
    collect(project, {"wolf": [["<b>bold</b>"]]})
    client, wolf = client_of(cast.researcher), project.concepts.get(label="wolf")
    address = reverse("code-word", args=[project.slug, wolf.pk])
    assert "&lt;b&gt;bold" in client.get(address).text
    sent = {"action": "discard", "group": DISCARDED, "text": "never said"}
    reply = client.post(f"{address}decide/", sent, headers={"Accept": "application/json"})
    assert (reply.status_code, Code.objects.count()) == (400, 0)


def test_renaming_to_another_features_wording_merges_the_two_and_counts_each_person_once(project, wolf):
    furry = Feature.objects.get(pk=item(wolf, "furry").group)
    coverage = ListingWord.objects.get(concept=wolf).coverage
    decisions.rename(concept=wolf, feature=furry, wording="Has fur", type="", by=None)
    assert wolf.code_groups.get(feature__label="has_fur").listers == 2
    assert ListingWord.objects.get(concept=wolf).coverage == Coverage.from_counts([2, 2, 1], 3).value != coverage
    # Another coder's screen still shows the old group.
    decisions.move(concept=wolf, items=[item(wolf, "big and grey")], to=furry, by=None)
    assert frequencies(wolf) == {"has fur": 2, "howls": 2}


def test_a_renamed_feature_goes_with_the_person_whose_words_it_had(project, listers, wolf):
    for text, wording in (("big and grey", "is big and grey"), ("howls", "makes a noise")):
        feature = Feature.objects.get(pk=item(wolf, text).group)
        decisions.rename(concept=wolf, feature=feature, wording=wording, type="", by=None)
    for lister in listers[:2]:
        withdraw_data(rater=lister.record, by=None)
    assert not Feature.objects.filter(wording__contains="grey").exists()
    assert list(CodingStep.objects.filter(action="renaming").values_list("feature_before", "former_key")) == [
        ({}, None)
    ]
    assert undo(wolf) == ["“makes a noise” keeps its wording, since the earlier one can no longer be brought back."]


def test_an_undo_after_publishing_makes_the_word_due_again(project, wolf):
    publish(project)
    assert not unpublished_words(project).exists()
    undo(wolf)
    assert [word.concept for word in unpublished_words(project)] == [wolf]


def test_the_move_dialog_names_other_words_that_have_a_feature(project, cast, client_of, wolf):
    howls, fur = item(wolf, "howls").group, project.features.get(label="has_fur")
    sent = {"q": "has fur", "word": wolf.pk, "shown": howls}
    reply = client_of(cast.researcher).get(reverse("coding-options", args=[project.slug]), sent).json()
    assert reply["holders"][str(howls)] == "mango"
    assert set(reply["holders"][str(fur.pk)].split(", ")) <= set(fur.entries.values_list("concept__label", flat=True))
