"""The participants of a project's study links, as a paper describes them. Nobody's own reply can be told from it."""

import statistics
from collections import Counter, defaultdict
from typing import NamedTuple

from django.db.models import Count, Q, Sum

from annotation.models import OfflineResult, Participation
from annotation.studies.attention import FAILS_TO_REJECT
from annotation.work.background import Reply
from norms.models import Project

# A reply that fewer people gave could identify them, and is counted with the others.
FEWEST_TO_NAME = 3
_MOST_NAMED = 8


class NumberSummary(NamedTuple):
    question: str
    people: int
    mean: float
    sd: float
    lowest: float
    highest: float


class ReplySummary(NamedTuple):
    question: str
    people: int
    named: list[tuple[str, int]]

    @property
    def others(self) -> int:
        return self.people - sum(count for _, count in self.named)


class ParticipantSummary(NamedTuple):
    """People who withdrew are in none of these. The background is of those who were not excluded."""

    started: int
    finished: int
    excluded: int
    screened_out: int
    declined: int
    median_minutes: float | None
    by_recruiter: dict[str, int]
    by_tool: dict[str, int]  # of those who answered on another host
    given_attention_checks: int
    failed_attention_checks: int
    background: list[NumberSummary | ReplySummary]


def participant_summary(project: Project) -> ParticipantSummary:
    everyone = Participation.objects.filter(study__project=project, rater__withdrawn=False)
    admitted = everyone.exclude(state=Participation.State.SCREENED_OUT)
    people = project.raters.filter(pk__in=admitted.values("rater"))
    finished = list(admitted.filter(state=Participation.State.FINISHED).only("rater", "started_at", "finished_at"))
    minutes = [each.minutes for each in finished if each.minutes]
    fails = Count("attention_checks", filter=Q(attention_checks__passed=False))
    checked = admitted.filter(checks_answered__gt=0).annotate(fails=fails)
    offline = OfflineResult.objects.filter(rater__in=people)
    return ParticipantSummary(
        started=people.count(),
        finished=len({each.rater_id for each in finished}),
        excluded=people.filter(excluded=True).count(),
        screened_out=everyone.exclude(rater__in=people).values("rater").distinct().count(),
        declined=project.studies.aggregate(count=Sum("declined", default=0))["count"],
        median_minutes=statistics.median(minutes) if minutes else None,
        by_recruiter=dict(sorted(admitted.values_list("recruiter").annotate(Count("rater", distinct=True)))),
        by_tool=dict(sorted(offline.values_list("tool").annotate(Count("rater", distinct=True)))),
        given_attention_checks=len({each.rater_id for each in checked}),
        failed_attention_checks=len({each.rater_id for each in checked if each.fails >= FAILS_TO_REJECT}),
        background=_background(list(people.filter(excluded=False).order_by("pk").values_list("background", flat=True))),
    )


def _background(people: list[dict[str, Reply]]) -> list[NumberSummary | ReplySummary]:
    replies = defaultdict(list)
    for person in people:
        for question, reply in person.items():
            if reply != "":
                replies[question].append(reply)
    return [_summarise(question, own) for question, own in sorted(replies.items()) if len(own) >= FEWEST_TO_NAME]


def _summarise(question: str, replies: list[Reply]) -> NumberSummary | ReplySummary:
    numbers = [reply for reply in replies if not isinstance(reply, str)]
    if len(numbers) >= max(FEWEST_TO_NAME, len(replies) / 2):
        spread = statistics.stdev(numbers), min(numbers), max(numbers)
        return NumberSummary(question, len(numbers), statistics.mean(numbers), *spread)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for text in (" ".join(str(reply).split()) for reply in replies):
        spellings[text.casefold()][text] += 1
    counts = Counter({own.most_common(1)[0][0]: own.total() for own in spellings.values()})
    named = [(text, count) for text, count in counts.most_common(_MOST_NAMED) if count >= FEWEST_TO_NAME]
    return ReplySummary(question, len(replies), named)
