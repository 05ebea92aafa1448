"""Simulated listers, who answer through the HTTP routes, and model-written lists for them to give."""

from django.utils import timezone

from annotation.coding import decisions
from annotation.coding.groups import UNCODED, word_groups
from annotation.models import CodingJob, Rater
from annotation.tasks.listing.words import ask_for_lists
from norms.labels import label_key
from norms.models import JobState
from tests.cast import make_concept
from tests.rating import SimulatedRater, rater_in

LISTS = {
    "wolf": [
        ["It usually has fur", "howls", "is wild and dangerous", "an animal"],
        ["has fur", "howls at the moon", "is an animal", "hunts in packs"],
        ["furry", "howls", "dangerous", "hunts in packs"],
        ["has fur", "an animal", "is grey", "wolf"],
    ],
    "mango": [
        ["a fruit", "sweet and juicy", "has a large stone"],
        ["is a fruit", "is sweet", "is tropical"],
        ["fruit", "juicy", "tropical", "has a large stone"],
        ["is sweet", "is orange", "is tropical"],
    ],
}


class SimulatedLister(SimulatedRater):
    def next(self, **fields):
        return self.call("next/", **fields)

    def hand_in(self, screen, texts, **more):
        more = {"list_milliseconds": 60_000, "untyped_answers": 0, "tab_leaves": 0, **more}
        return self.call("answer/", assignment=screen["assignment"], design=screen["design"], text=texts, **more)

    def list_all(self, answers=lambda word: [f"is like a {word}"]):
        """Returns the words that were handed out."""
        words = []
        while (reply := self.next())["status"] == "ok":
            words.append(reply["screen"]["heading"])
            self.hand_in(reply["screen"], answers(words[-1]))
        return words


def lister_in(project, user):
    rater = rater_in(project, user)
    Rater.objects.filter(pk=rater.record.pk).update(practised=["list", "verify"])
    lister = SimulatedLister(rater.post, f"/p/{project.slug}/list/")
    lister.client, lister.record = rater.client, rater.record
    return lister


def ask(project, words, listers):
    concepts = [
        project.concepts.filter(key=label_key(word)).first() or make_concept(project, word, added=True)
        for word in words
    ]
    chosen = project.concepts.filter(pk__in=[concept.pk for concept in concepts])
    ask_for_lists(project=project, concepts=chosen, listers=listers, by=None)
    return concepts


def collect(project, lists=LISTS):
    """Has one simulated lister give each row of these lists. Returns the listers."""
    count = len(next(iter(lists.values())))
    ask(project, lists, count)
    names = [f"simulated-lister-{project.pk}-{next(iter(lists))}-{number}" for number in range(count)]
    listers = [lister_in(project, name) for name in names]
    for number, lister in enumerate(listers):
        lister.list_all(lambda word, number=number: lists[word][number])
    return listers


def pause_coding(project):
    """A real worker would code lists as they come, over a test's own codes. After a cancel it waits to be asked."""
    CodingJob.objects.create(project=project, state=JobState.CANCELLED, finished_at=timezone.now())


def code_by_text(concept, features=None, by=None):
    """Codes every uncoded answer with no model: `features` gives a text's wording, or None to discard it."""
    for text in word_groups(concept).uncoded:
        to = (features or {}).get(text.text, text.text)
        decisions.move(concept=concept, items=[decisions.Item(UNCODED, text.text)], to=to, by=by)
