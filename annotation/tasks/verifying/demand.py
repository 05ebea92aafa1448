"""The answers that verifying still wants, from which a study link's people and pay are worked out."""

from math import ceil
from typing import Any

from django.db.models import Count, F, Max, QuerySet, Sum
from django.db.models.functions import Greatest

from annotation.models import Block, Proposal, Reason
from annotation.rule import State
from annotation.tasks.verifying.questions import MAX_QUESTIONS_A_WORD
from norms.models import Project

#: Until a block has screens of its own to count.
ASSUMED_QUESTIONS_A_SCREEN = 14

# For each screen, the fewest and the most people that it needs; and the answers in all.
Work = tuple[list[tuple[int, int]], int]


def waiting_work(project: Project, changes: dict[str, Any]) -> Work:
    """Count the open questions under these changes of the design, and the rounds that blocks have still to ask."""
    still_open = project.proposals.filter(state=State.OPEN)
    of_blocks = still_open.filter(reason=Reason.BLOCK)
    parts = [
        _open_work(still_open.exclude(reason=Reason.BLOCK), "concept", changes),
        _open_work(of_blocks.filter(screen=None), "concept", {}),
        _open_work(of_blocks.exclude(screen=None), "screen", {}),
        *map(_work_to_come, Block.objects.filter(project=project).asking()),
    ]
    return [screen for screens, _ in parts for screen in screens], sum(answers for _, answers in parts)


def _open_work(proposals: QuerySet[Proposal], grouped_by: str, changes: dict[str, Any]) -> Work:
    given = F("yes") + F("no") + F("unsure")
    wanted = Greatest(changes["answers_needed"] - given, 1) if "answers_needed" in changes else F("wanted")
    room = changes.get("answers_at_most", F("answers_at_most")) - given
    figures = {"pairs": Count("pk"), "total": Sum(wanted), "fewest": Max(wanted), "most": Max(room)}
    people, answers = [], 0
    for _group, pairs, total, fewest, most in proposals.values_list(grouped_by).annotate(**figures):
        people += [(fewest, max(fewest, most))] * ceil(pairs / MAX_QUESTIONS_A_WORD)
        answers += total
    return people, answers


def _work_to_come(block: Block) -> Work:
    so_far = block.questions.aggregate(questions=Count("pk"), screens=Count("screen", distinct=True))
    left = max(0, block.budget - so_far["questions"])
    on_a_screen = so_far["questions"] / so_far["screens"] if so_far["screens"] else ASSUMED_QUESTIONS_A_SCREEN
    return [(block.answers_each, block.answers_each)] * ceil(left / on_a_screen), left * block.answers_each
