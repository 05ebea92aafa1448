from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotation.models import Assignment, ListingWord
from annotation.words.actions import set_withdrawn
from tests.cast import make_concept, make_project
from tests.listers import ask, lister_in
from tests.rating import propose, rater_in

pytestmark = pytest.mark.postgresql


def counts():
    return {str(word): (word.listers, word.held) for word in ListingWord.objects.all()}


def test_words_fill_evenly_and_nobody_lists_one_twice(project):
    words = ["wolf", "mango", "kayak", "anger", "elbow"]
    ask(project, words, 3)
    given = Counter(dict.fromkeys(words, 0))
    for number in range(5):
        lister, theirs = lister_in(project, f"simulated-{number}"), []
        for _ in range(3):
            screen = lister.screen()
            lister.hand_in(screen, ["is a thing"])
            theirs.append(screen["heading"])
            given[screen["heading"]] += 1
            assert max(given.values()) - min(given.values()) <= 1
        assert len(set(theirs)) == 3
    assert counts() == dict.fromkeys(words, (3, 0))
    assert lister_in(project, "late").next()["status"] == "done"


def test_a_persons_second_word_is_the_one_least_like_their_first(project):
    ask(project, ["wolf"], 1)
    lister = lister_in(project, "simulated")
    lister.list_all()
    ask(project, ["coyote", "jackal", "hyena", "saucepan", "leopard"], 1)
    assert lister.screen()["heading"] == "saucepan"


def test_nobody_lists_a_word_after_seeing_its_proposals_even_one_that_they_already_held(project):
    ask(project, ["wolf"], 2)
    propose(project, ["wolf"])
    lister = lister_in(project, "simulated")
    lister.screen()
    rater_in(project, lister.record.user).screen()
    assert lister.next()["status"] == "others"
    assert counts() == {"wolf": (0, 0)}


def test_a_word_in_someones_hands_waits_until_their_lease_runs_out_and_their_late_list_still_counts(project):
    ask(project, ["wolf"], 1)
    slow, quick = lister_in(project, "slow"), lister_in(project, "quick")
    screen = slow.screen()
    assert slow.screen()["assignment"] == screen["assignment"]
    assert quick.next()["status"] == "waiting"
    Assignment.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert quick.list_all() == ["wolf"]
    slow.hand_in(screen, ["howls"])
    assert counts() == {"wolf": (2, 0)}


def test_an_unknown_word_goes_to_someone_else_and_an_empty_list_makes_no_lister(project):
    ask(project, ["wolf"], 1)
    unsure, idle = lister_in(project, "unsure"), lister_in(project, "idle")
    unsure.call("unknown/", assignment=unsure.screen()["assignment"])
    assert unsure.next()["status"] == "others"
    idle.hand_in(idle.screen(), ["", "  "])
    assert counts() == {"wolf": (0, 0)}
    assert lister_in(project, "third").list_all() == ["wolf"]


def test_a_withdrawn_word_is_not_handed_out_or_resumed(project):
    (wolf,) = ask(project, ["wolf"], 2)
    lister = lister_in(project, "simulated")
    lister.screen()
    set_withdrawn(concept=wolf, withdrawn=True, by=None)
    assert lister.next()["status"] == "done"
    set_withdrawn(concept=wolf, withdrawn=False, by=None)
    assert lister.list_all() == ["wolf"]


def test_a_definition_shows_only_where_nothing_else_tells_the_sense(project):
    make_concept(project, "bat_(animal)", added=True, definition="a flying mammal")
    make_concept(project, "bow_(2)", added=True, definition="a knot with loops")
    ask(project, ["bat_(animal)", "bow_(2)"], 1)
    lister = lister_in(project, "simulated")
    first = lister.screen()
    shown = {screen["heading"]: screen["definition"] for screen in (first, lister.screen(have=[first["assignment"]]))}
    assert shown == {"bat (animal)": "", "bow": "a knot with loops"}


def test_an_example_is_never_a_word_to_list_and_one_that_becomes_so_skips_those_who_saw_it(project):
    ask(project, ["lighthouse"], 1)
    lister = lister_in(project, "simulated")
    page = lister.client.get(lister.base).text
    assert ("warn ships" in page, "jackdaw" in page) == (False, True)
    ask(project, ["jackdaw"], 1)
    assert lister.list_all() == ["lighthouse"]


@pytest.mark.django_db(transaction=True)
def test_listers_who_come_at_once_never_overfill_a_word():
    project = make_project()
    ask(project, ["wolf", "mango", "kayak"], 2)

    def work(lister):
        try:
            return lister.list_all()
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        given = list(pool.map(work, [lister_in(project, f"simulated-{number}") for number in range(6)]))
    assert Counter(word for words in given for word in words) == {"wolf": 2, "mango": 2, "kayak": 2}
    assert set(counts().values()) == {(2, 0)}
