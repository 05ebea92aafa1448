import numpy as np
import pytest

from annotation.coding import decisions
from annotation.coding.groups import word_groups
from annotation.coding.samples import frequencies, recounts
from annotation.coding.samples.free_text import review_answers, unread_answers
from annotation.coding.samples.preview import preview_publishing
from annotation.coding.samples.readiness import summarise, unpublished_words, usual_choices
from annotation.coding.words import refresh_word
from annotation.models import Code, PublishedCode, Reason, SampleWord
from annotation.words.actions import set_withdrawn
from norms.counts import ProjectCounts, concept_counts
from norms.errors import UserError
from norms.formats.reading import parse_norms
from norms.models import Entry, Observation
from norms.models.entries import FROM_A_FILE
from norms.project_measures import remembered_measures
from norms.sets.summary import get_set
from norms.snapshot import project_matrix
from norms.sources import Provenance
from tests.listers import collect
from tests.rating import propose, rater_in, set_design
from tests.samples.published import coded, listed, publish
from workflows.importing.norm_sets import import_table
from workflows.merging import merge_features, undo_merge
from workflows.participants import set_excluded, withdraw_data
from workflows.sets import choose_source, state_listers
from workflows.taking_back import take_back_import

pytestmark = pytest.mark.postgresql
WOLF = {"has fur": 3, "furry": 2, "howls": 2}
DOG = {"wags": 3, "has fur": 2}


def feature(project, wording):
    return project.features.get(wording=wording)


def preview_of(project):
    return preview_publishing(project, usual_choices(project)._replace(min_listers=2, rule="count"))


def import_text(project, text):
    data = f"concept,feature,frequency\n{text}".encode()
    return import_table(project=project, table=parse_norms(data), provenance=Provenance.of("more.csv", data), by=None)


def test_publishing_does_what_the_preview_said_and_agrees_with_the_coding_screen(project, listers):
    collect(project, {"mango": [["sweet"], ["sweet"]]})
    collect(project, {"kayak": [["floats"]]})
    Code.objects.filter(text="furry").update(confirmed_at=None, chosen_by_model=True)
    refresh_word(project.concepts.get(label="wolf"))
    before = ProjectCounts(project).features
    preview = preview_of(project)
    assert (preview.too_few_listers, preview.uncoded, preview.imported_stands) == (["kayak"], ["mango"], ["dog"])
    assert (preview.words, preview.lists, preview.pairs, preview.share_confirmed) == (2, 8, 3, 5 / 7)
    sample = publish(project, min_listers=2, verify_from=1)
    wolf = project.concepts.get(label="wolf")
    on_screen = {project.features.get(pk=g.feature_id).wording: g.listers for g in word_groups(wolf).over_threshold}
    assert listed(project, "wolf") == on_screen == WOLF
    assert (wolf.added, wolf.in_sets.get().listers, sample.version) == (True, 4, 1)
    assert ProjectCounts(project).features - before == preview.new_features == 2
    assert project.proposals.filter(reason=Reason.RARE).count() == preview.questions(1) - 1 == 3  # one names a person
    assert summarise(SampleWord.objects.standing(project)).share_confirmed_of_pairs == 5 / 7


def test_nothing_is_published_without_a_coded_word(project):
    collect(project)
    with pytest.raises(UserError, match="nothing to publish"):
        publish(project)
    assert project.sources.count() == 1


def test_later_coding_waits_for_the_next_version_even_through_an_exclusion(project, listers, cast):
    publish(project)
    assert not unpublished_words(project).exists()
    wolf = project.concepts.get(label="wolf")
    decisions.move(concept=wolf, items=[decisions.Item(feature(project, "furry").pk, "furry")], to="has fur", by=None)
    set_excluded(rater=listers[1], excluded=True, reason="Too quick.", by=cast.admin)
    assert listed(project, "wolf") == {"has fur": 2, "furry": 2}
    set_excluded(rater=listers[1], excluded=False, reason="", by=cast.admin)
    assert listed(project, "wolf") == WOLF
    assert [word.concept for word in unpublished_words(project)] == [wolf]
    preview = preview_of(project)
    assert (preview.pairs_added, preview.pairs_changed, preview.pairs_removed) == (0, 1, 1)
    assert publish(project).version == 2
    assert listed(project, "wolf") == {"has fur": 4, "howls": 2}
    assert not project.features.in_norms().filter(wording="furry").exists()


def test_a_merge_counts_each_person_once_and_can_be_undone(project, listers, cast):
    publish(project)
    merge_features(duplicate=feature(project, "furry"), kept=feature(project, "has fur"), by=None)
    assert listed(project, "wolf") == {"has fur": 4, "howls": 2}
    undo_merge(duplicate=feature(project, "furry"), by=cast.admin)
    assert listed(project, "wolf") == WOLF


@pytest.mark.parametrize("lists_a_batch", [200, 1])
def test_nothing_of_an_erased_person_stays(
    project, listers, monkeypatch, lists_a_batch, django_capture_on_commit_callbacks
):
    for module in (frequencies, recounts):
        monkeypatch.setattr(module, "LISTS_A_BATCH", lists_a_batch)
    publish(project, verify_from=1)
    with django_capture_on_commit_callbacks(execute=True):
        review_answers(project=project, read=[unread_answers(project).get().pk], withheld=[], by=None)
    assert project.proposals.filter(feature__wording__contains="edna").exists()
    with django_capture_on_commit_callbacks(execute=True):
        withdraw_data(rater=listers[3], by=None)
    assert listed(project, "wolf") == {"has fur": 3, "howls": 2}
    assert project.concepts.get(label="wolf").in_sets.get(stands=True).listers == 3
    assert not project.features.filter(wording__contains="edna").exists()
    assert not PublishedCode.objects.filter(text__contains="edna").exists()


def test_imported_rows_stand_until_an_admin_chooses_and_come_back_whole(project, listers):
    rows = Observation.objects.filter(FROM_A_FILE).order_by("concept", "feature")
    imported, dog = list(rows.values()), listed(project, "dog")
    publish(project)
    assert listed(project, "dog") == dog
    assert choose_source(project=project, concepts=project.concepts.all(), use_sample=True, by=None) == 1
    publish(project)
    assert listed(project, "dog") == DOG
    choose_source(project=project, concepts=project.concepts.all(), use_sample=False, by=None)
    assert list(rows.values()) == imported
    assert listed(project, "dog") == dog


def test_imported_rows_come_back_when_every_lister_has_gone(project, listers):
    dog = listed(project, "dog")
    publish(project)
    choose_source(project=project, concepts=project.concepts.all(), use_sample=True, by=None)
    for lister in listers:
        withdraw_data(rater=lister, by=None)
    assert (listed(project, "dog"), listed(project, "wolf")) == (dog, {})


def test_a_later_file_is_kept_aside_and_can_be_taken_back(project, listers):
    publish(project)
    report = import_text(project, "wolf,has_fur,20\nwolf,has_fangs,9\n")
    assert "kept beside it" in " ".join(report["warnings"])
    assert listed(project, "wolf") == WOLF
    assert import_text(project, "wolf,has_fur,20\nwolf,has_fangs,9\n")["new_pairs"] == 0
    choose_source(project=project, concepts=project.concepts.filter(label="wolf"), use_sample=False, by=None)
    assert listed(project, "wolf") == {"has fur": 20, "has fangs": 9}
    take_back_import(source=project.sources.latest("pk"), by=None)
    assert listed(project, "wolf") == WOLF
    assert project.concepts.get(label="wolf").added


def test_questions_pause_while_their_pair_is_listed_and_a_verdict_counts_once(project, listers, cast):
    set_design(project, answers_needed=1, answers_at_most=1, check_every=0)
    propose(project, features=["has_fur"])
    rater_in(project, "simulated-rater").answer_all(lambda *_: "yes")
    propose(project, features=["howls"])
    assert preview_of(project).questions_paused == 1
    publish(project)
    wolf, howls = project.concepts.get(label="wolf"), project.proposals.filter(feature__wording="howls")
    counts = concept_counts([wolf])[wolf.pk]
    assert (counts.listed, counts.verified, howls.get().state) == (3, 0, "paused")
    set_excluded(rater=listers[0], excluded=True, reason="Too quick.", by=cast.admin)
    assert howls.get().state == "open"


def test_rare_pairs_are_asked_first_also_of_a_lister_and_never_get_a_frequency(project):
    set_design(project, answers_needed=1, answers_at_most=1, check_every=0)
    propose(project, words=["kayak"])
    listers = coded(project, {"wolf": [["has fur", "howls"], ["has fur"]]})
    publish(project, verify_from=1)
    rater = rater_in(project, listers[0].user)
    assert [question["text"] for question in rater.screen()["questions"]] == ["howls"]
    rater.answer_all(lambda *_: "yes")
    entry = Entry.objects.get(concept__label="wolf", feature__wording="howls")
    assert (entry.origin, entry.frequency) == ("verified", None)


def test_a_listed_new_word_can_be_withdrawn_and_restored(project, listers):
    before = ProjectCounts(project).pairs.listed
    publish(project)
    wolf = project.concepts.get(label="wolf")
    for withdrawn, pairs in ((True, 0), (False, 3)):
        set_withdrawn(concept=wolf, withdrawn=withdrawn, by=None)
        assert ProjectCounts(project).pairs.listed - before == pairs


def test_samples_of_different_sizes_are_compared_by_their_shares(project, listers):
    has_fur = feature(project, "has fur")
    imported = remembered_measures(project).listed.of_feature(has_fur.pk).summed_frequency
    publish(project)
    assert remembered_measures(project).listed.of_feature(has_fur.pk).summed_frequency == imported + 3 / 4 * 30
    norms = project_matrix(project)
    assert np.sum(norms.listed[[norms.row_of["wolf"]]]) == 7 / 4 * 30
    state_listers(norm_set=get_set(project, "norms.csv"), listers=60, by=None)
    assert remembered_measures(project).listed.of_feature(has_fur.pk).summed_frequency == imported / 2 + 3 / 4 * 30
