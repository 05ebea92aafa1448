"""The path to each goal, and how far a project has come along its own."""

from collections.abc import Callable
from typing import NamedTuple

from django.db.models import Sum

from annotation.coding.queue import queued_groups
from annotation.models import SampleWord
from annotation.rule import VERDICTS
from annotation.tasks.listing.words import listing_words
from norms.formats.report import counted
from norms.models import Goal, JobState
from norms_site.overview.project_status import ProjectStatus


class Stage(NamedTuple):
    heading: str
    summary: Callable[[ProjectStatus], str]
    links: dict[str, str]  # labels, by route
    steps: tuple[str, ...]  # the values of `ProjectStatus.next_step` that belong to it


class Path(NamedTuple):
    description: str
    stages: list[Stage]


def _norms(status: ProjectStatus) -> str:
    imported = status.norms.concepts - status.norms.new_words
    return f"{counted(imported, 'imported concept')}." if imported else "Import norms for the model to learn from."


def _words(status: ProjectStatus) -> str:
    count = status.norms.new_words
    return f"{counted(count, 'new word')}." if count else "Type or upload the words that you want."


def _lists(status: ProjectStatus) -> str:
    lists = listing_words(status.project).aggregate(lists=Sum("listers", default=0))["lists"]
    return f"{counted(lists, 'list')} so far." if lists else "A few people list each word’s features."


def _coding(status: ProjectStatus) -> str:
    published, queued = SampleWord.objects.current(status.project).count(), queued_groups(status.project).count()
    if not (published or queued):
        return "The answers are coded, and you check the doubtful ones."
    return f"{counted(published, 'word')} published, and {counted(queued, 'group')} to check."


def _verdicts(status: ProjectStatus) -> str:
    verdicts = sum(status.overall.states[state] for state in VERDICTS)
    if verdicts:
        return f"{counted(verdicts, 'verdict')} so far."
    return "Optional: " * (status.project.goal == Goal.EXTEND) + "People judge the pairs that a model chooses."


def _checked(status: ProjectStatus) -> str:
    if status.next_step == "export" and status.has_collected:
        return "The fitness report finds nothing to mend."
    return "Are the new words fit to use?"


def _published(status: ProjectStatus) -> str:
    releases = status.project.releases.filter(state=JobState.DONE).order_by("-pk")
    latest = releases.values_list("name", flat=True).first()
    return f"The latest release is {latest}." if latest else "Download tables, or make a release to cite."


def _block(status: ProjectStatus) -> str:
    return f"“{status.block}” is {status.block.get_state_display()}." if status.block else "Paste your stimuli."


def _model(status: ProjectStatus) -> str:
    return "The model is trained." if status.run else "The model learns from the norms."


_NORMS = Stage("Norms", _norms, {"import": "Import", "concepts": "Browse"}, ("import",))
_WORDS = Stage("Words", _words, {"words": "New words"}, ("add-words",))
_LISTING = [
    _WORDS._replace(links=_WORDS.links | {"plan": "Plan"}, steps=(*_WORDS.steps, "plan")),
    Stage("List", _lists, {"listing": "Listing", "studies": "Study links"}, ("list", "collect")),
    Stage("Code", _coding, {"coding": "Coding", "sample": "Sample"}, ("code", "publish")),
]
_VERIFY = Stage(
    "Verify",
    _verdicts,
    {"rounds": "Proposals", "verify": "Verifying"},
    ("train", "wait", "verify", "rule", "curate"),
)
_CHECK = Stage("Check", _checked, {"fitness": "Fitness report", "quality": "Rater quality"}, ("fitness",))
_PUBLISH = Stage("Publish", _published, {"export": "Export", "releases": "Releases"}, ("export", "export-block"))

PATHS = {
    Goal.EXTEND: Path(
        "Grow McRae’s norms or your own. A few people list each new word, and the model stands in for the rest.",
        [_NORMS, *_LISTING, _VERIFY, _CHECK, _PUBLISH],
    ),
    Goal.FROM_NOTHING: Path(
        "You have words and no norms, in any language. People list features, and you check the coding.",
        [*_LISTING, _CHECK, _PUBLISH],
    ),
    Goal.MATRIX: Path(
        "Every word is judged on every feature, for similarity or fMRI work. People answer a quarter of the cells.",
        [
            _NORMS,
            Stage("Block", _block, {"blocks": "Blocks"}, ("define-block",)),
            _VERIFY._replace(
                heading="Ask",
                links={"studies": "Study links", "verify": "Verifying"},
                steps=(*_VERIFY.steps, "watch-block"),
            ),
            _PUBLISH._replace(links={"export-similarity": "Similarity and RSA", "releases": "Releases"}),
        ],
    ),
    Goal.PREDICTIONS: Path(
        "Likely features for any word, with no participants. They are a model’s guesses, and not norms.",
        [
            _NORMS,
            _WORDS,
            Stage("Train", _model, {"rounds": "Proposals", "model-settings": "Settings"}, ("train", "wait")),
            Stage(
                "Predict",
                lambda status: "Download the predictions, or look up any word.",
                {"export": "Export", "explore": "Explore"},
                ("predict",),
            ),
        ],
    ),
}
