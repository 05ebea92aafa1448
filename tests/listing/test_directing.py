"""Links that send the next list where it helps most."""

import random
from collections import Counter

import pytest
from django.urls import reverse

from annotation.models import ListingWord, Study
from annotation.offline.exporting import make_export, still_held
from annotation.studies.budget import budget_of
from annotation.studies.enrolment import enrol
from annotation.studies.links import create_directed_study, why_closed
from annotation.studies.recruiters import RecruiterIds
from annotation.tasks.listing.choosing import WordQueue
from annotation.work import leases
from annotation.work.tasks import Replies, Reply, Submission
from modelling.estimation.directing import Director, Tally
from norms.errors import UserError
from publishing.exports import ExportOptions
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods import write_methods
from tests.cast import make_concept
from tests.listers import ask, code_by_text
from tests.samples.published import publish

pytestmark = pytest.mark.postgresql


def directed(project, cast, words=("wolf", "mango"), precision=0.9, **details):
    for word in words:
        make_concept(project, word, added=True)
    concepts, details = project.concepts.filter(added=True), {"name": "Lists", "words_each": 2, **details}
    return create_directed_study(project=project, concepts=concepts, precision=precision, by=cast.admin, **details)


def person_on(study):
    ids = RecruiterIds(f"simulated-{study.participations.count()}")
    participation = enrol(study=study, design=study.design, ids=ids, background={})
    participation.rater.participation = participation
    return participation.rater


def run(study, *, coding):
    """People come until the link closes. They agree about the wolf, and hardly about the mango."""
    number = 0
    while not why_closed(study):
        rater, number = person_on(study), number + 1
        while not isinstance(held := leases.next_assignment(rater=rater, design=study.design), leases.NoWork):
            own = ["howls", "hunts"] if held.concept.label == "wolf" else [f"is {n} of {number}" for n in range(4)]
            rows = dict(enumerate(map(Reply, ["is alive", *own])))
            leases.submit(study.its_task, [Submission(held, Replies(rows), held.design_id)])
            if coding:
                code_by_text(held.concept)
        leases.finish(rater=rater)
    return {str(word): word.listers for word in ListingWord.objects.all()}


def test_the_word_whose_listers_disagree_gets_more_until_the_target(project, cast, client_of):
    study = directed(project, cast, max_participants=99)
    lists = run(study, coding=True)
    assert lists["wolf"] == 5 < lists["mango"] < 30
    page = client_of(cast.admin).get(study.get_absolute_url())
    assert page.context["target"][:4] == (2, 2, 5 + lists["mango"], 0)
    assert "Every word has enough" in page.text and "No word is waiting" not in page.text
    publish(project)
    assert "an expected cosine of 0.9 with" in write_methods(ReleaseFacts(project, ExportOptions())).text


def test_with_no_coding_words_fill_evenly_to_the_forecast_and_coding_then_reopens_the_link(project, cast):
    study = directed(project, cast)
    expected = Director(target=0.9).listers_needed(Tally())
    assert (study.max_participants, budget_of(study).waiting) == (expected, 2 * expected)
    Study.objects.update(max_participants=99)
    study.refresh_from_db()
    assert run(study, coding=False) == {"wolf": expected, "mango": expected}
    for word in ListingWord.objects.all():
        code_by_text(word.concept)
    assert [str(word) for word in WordQueue(study.design, study).waiting()] == ["mango"]


def test_the_budget_ends_a_link_that_has_not_reached_its_target(project, cast, client_of):
    study = directed(project, cast, precision=1, max_participants=6)
    assert run(study, coding=False) == {"wolf": 6, "mango": 6}
    assert "The link is full" in client_of(cast.admin).get(study.get_absolute_url()).text


@pytest.mark.parametrize("seed", range(3))
def test_the_database_chooses_as_the_director_does(project, cast, seed):
    chance, study = random.Random(seed), directed(project, cast, [f"thing{letter}" for letter in "abcdefghijkl"])
    tallies, awaited = {}, {}
    for word in ListingWord.objects.all():
        coded = chance.randrange(3 + 2 * seed, 14)
        most = chance.choice([2, 3, coded])
        counts = [chance.randint(1, most) for _ in range(20)]
        tally, uncoded, held = Tally.from_counts(counts, coded), chance.randrange(2), chance.randrange(2)
        tallies[word.concept_id], awaited[word.concept_id] = tally, uncoded + held
        values = dict(zip(ListingWord.TALLY, tally, strict=True), listers=coded + uncoded, held=held)
        ListingWord.objects.filter(pk=word.pk).update(**values)
    director, queue = Director.for_study(tallies.values(), 0.9), WordQueue(study.design, study)
    priorities = {word: director.priority(tally, awaited[word]) for word, tally in tallies.items()}
    free = set(queue.free().values_list("concept", flat=True))
    assert set() < free == {word for word in tallies if priorities[word]} < set(tallies)
    assert {need.concept for need in queue.needs() if need.lists > need.held} == free
    assert priorities[queue.choose(person_on(study), ()).pk] >= 0.9 * max(priorities.values())


def test_what_was_asked_for_is_always_given_and_a_word_that_is_not_asked_gets_nothing(project, cast):
    study = directed(project, cast, precision=0.5)
    ask(project, ["wolf"], 7)
    ask(project, ["mango"], 0)
    Study.objects.update(max_participants=99)
    assert run(Study.objects.get(), coding=False) == {"wolf": 7, "mango": 0}
    assert WordQueue(study.design, study).progress().words == 1


def test_an_export_holds_the_lists_that_the_target_is_expected_to_need(project, cast):
    study = directed(project, cast)
    export = make_export(study=study, words=9, people_each=30, by=None)
    assert Counter(ListingWord.objects.values_list("held", flat=True)) == {study.max_participants: 2}
    assert (still_held(export), WordQueue(study.design, study).free().count()) == ("2 words", 0)


def test_a_target_out_of_range_changes_nothing(project, cast):
    with pytest.raises(UserError, match=r"from 0\.5 to 1"):
        directed(project, cast, precision=90)
    assert not (Study.objects.exists() or ListingWord.objects.exists())


def test_the_form_opens_on_the_task_that_has_work_and_a_target_replaces_a_stored_coverage(project, cast, client_of):
    ask(project, ["wolf"], 8)
    client = client_of(cast.admin)
    page = client.get(reverse("studies", args=[project.slug])).text
    assert "8 lists are wanted" in " ".join(page.split())
    assert 'name="target_precision"' in page and 'name="stop_at_coverage"' not in page
    study = project.studies.create(name="Old", task="list", stop_at_coverage=80)
    sent = {"name": "Old", "words_each": 5, "stop_at_coverage": 80}
    for target, stored in [("", (80, None)), (0.9, (None, 0.9))]:
        client.post(study.get_absolute_url(), {**sent, "target_precision": target})
        assert Study.objects.values_list("stop_at_coverage", "target_precision").get() == stored
