"""The path from words to a release, in the menu's groups, with how far a project has come along each."""

from typing import NamedTuple

from django.db.models import Sum

from annotation.rule import VERDICTS
from annotation.tasks.listing.words import listing_words
from norms import menu
from norms.formats.report import counted
from norms.models import JobState
from norms_site.overview.project_status import ProjectStatus

_GROUP_OF_STEP = {"import": menu.NORMS, "add-words": menu.NORMS, "fitness": menu.CHECK, "export": menu.PUBLISH}


class Stage(NamedTuple):
    group: menu.MenuGroup
    summary: str
    is_current: bool


def stages(status: ProjectStatus) -> list[Stage]:
    current = _GROUP_OF_STEP.get(status.next_step, menu.COLLECT)
    summaries = [
        (menu.NORMS, _words(status)),
        (menu.COLLECT, _collected(status)),
        (menu.CHECK, _checked(status)),
        (menu.PUBLISH, _published(status)),
    ]
    return [Stage(group, summary, group == current) for group, summary in summaries]


def _words(status: ProjectStatus) -> str:
    norms = status.norms
    if not norms.concepts:
        return "Start from published norms, or from words alone."
    return (
        f"{counted(norms.concepts - norms.new_words, 'imported concept')} and {counted(norms.new_words, 'new word')}."
    )


def _collected(status: ProjectStatus) -> str:
    lists = listing_words(status.project).aggregate(lists=Sum("listers", default=0))["lists"]
    verdicts = sum(status.overall.states[state] for state in VERDICTS)
    if not (lists or verdicts):
        return "People list features, and verify those that the model proposes."
    return f"{counted(lists, 'list')} and {counted(verdicts, 'verdict')} so far."


def _checked(status: ProjectStatus) -> str:
    if status.next_step == "export" and status.has_collected:
        return "The fitness report finds nothing to mend."
    return "Are the new words comparable with the old?"


def _published(status: ProjectStatus) -> str:
    latest = status.project.releases.filter(state=JobState.DONE).order_by("-pk").values_list("name", flat=True).first()
    return f"The latest release is {latest}." if latest else "Download tables, or make a release to cite."
