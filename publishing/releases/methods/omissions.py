"""What was collected and then dropped, what came to nothing, and who was kept in spite of a flag."""

from collections.abc import Iterator

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import FeatureList, SampleWord, Vote
from annotation.task_table import all_tasks
from norms.formats.report import counted
from norms.models import Concept, Entry
from publishing.releases.facts import ReleaseFacts
from publishing.releases.methods.phrases import joined
from publishing.releases.references import Bibliography

_MOST_NAMED = 12


def omissions(facts: ReleaseFacts, bibliography: Bibliography) -> Iterator[str]:
    yield from _withdrawn_words(facts)
    yield from _words_without_features(facts)
    yield from _flagged_people(facts)


def _withdrawn_words(facts: ReleaseFacts) -> Iterator[str]:
    withdrawn = facts.project.concepts.filter(withdrawn=True)
    lists = FeatureList.objects.filter(concept__in=withdrawn)
    votes = Vote.objects.in_force().filter(proposal__concept__in=withdrawn)
    words = withdrawn.filter(Q(pk__in=lists.values("concept")) | Q(pk__in=votes.values("proposal__concept")))
    amounts = [counted(count, noun) for noun, count in (("list", lists.count()), ("answer", votes.count())) if count]
    if amounts:
        yield f"We dropped {_named(words)} after collection, with {joined(amounts)} that no other figure here includes."


def _words_without_features(facts: ReleaseFacts) -> Iterator[str]:
    entries = Entry.objects.filter(concept=OuterRef("pk"))
    new = facts.project.concepts.active().filter(added=True)
    listed = new.filter(pk__in=SampleWord.objects.current(facts.project).values("concept"))
    if (empty := listed.exclude(Exists(entries.filter(listing__isnull=False)))).exists():
        yield f"No listed feature reached the threshold for {_named(empty)}."
    judged = new.filter(Exists(entries)).exclude(Exists(entries.filter(is_true=True)))
    if judged.exists():
        yield f"No feature was judged true of {_named(judged)}."


def _flagged_people(facts: ReleaseFacts) -> Iterator[str]:
    kept = facts.project.raters.filter(excluded=False, withdrawn=False)
    people, flags = set[int](), set[str]()
    for task in all_tasks():
        for rater, progress in task.progress(facts.project, kept, None).items():
            if progress.flags:
                people.add(rater)
                flags.update(progress.flags)
    if people:
        yield f"We kept {counted(len(people), 'participant')} whom a check flagged ({', '.join(sorted(flags))})."


def _named(words: QuerySet[Concept]) -> str:
    """Count the words, and name them if they are few."""
    count = words.count()
    names = f" ({', '.join(map(str, words.order_by('key')))})" if count <= _MOST_NAMED else ""
    return counted(count, "word") + names
