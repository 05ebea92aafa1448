"""A design's longer texts follow its language and its stimulus, for as long as the lab has not rewritten them."""

from django.utils.translation import gettext_noop

from annotation.languages.catalogue import base_language, catalogue_for
from annotation.models import Design, Stimulus
from annotation.task_table import all_tasks, task_named

TEXT_FIELDS = ("instructions", "practice", "examples", "consent", "background_questions")
# The last paragraph of a default consent text, for as long as the design counts typing.
TYPING_CONSENT = gettext_noop(
    "To check the lists, we also count how many answers were pasted or not written by you, and how often you left "
    "the page. We do not record your keystrokes, or anything outside this page."
)
# Only English articles can be worked out. Elsewhere a word that needs one gets a phrase of its own.
_WORDING_WITHOUT_ARTICLE = "{word} … {feature}"


def default_texts(task: str, language: str, stimulus: str, counts_typing: bool = True) -> dict[str, str]:
    """Return the default texts by the design's field, in English where the language is not shipped."""
    english = Design(task=task, **task_named(task).default_design)
    if stimulus == Stimulus.PICTURE:
        english.instructions = task_named(task).picture_instructions or english.instructions
    catalogue, translated = catalogue_for(language), {}
    for name in TEXT_FIELDS:
        paragraphs = (each for each in getattr(english, name).split("\n\n") if counts_typing or each != TYPING_CONSENT)
        translated[name] = "\n\n".join(catalogue.get(each, each) for each in paragraphs)
    return translated | {"wording": english.wording if base_language(language) == "en" else _WORDING_WITHOUT_ARTICLE}


def english_defaults() -> set[str]:
    """Return the catalogues' strings that a lab changes in the design itself."""
    versions = (default_texts(task.name, "en", stimulus) for task in all_tasks() for stimulus in Stimulus)
    return {each for texts in versions for name in TEXT_FIELDS for each in texts[name].split("\n\n") if each}


def following_texts(design: Design, *, language: str, stimulus: str) -> dict[str, str]:
    """Return the design's untouched texts, as they read with this language and stimulus."""
    after = default_texts(design.task, language, stimulus, design.counts_typing)
    return {name: after[name] for name in _untouched(design, design.language)}


def following_consent(design: Design, consent: str, *, counts_typing: bool) -> str:
    """Return the consent text for the design's next version. A default one says whether typing is counted."""
    before, after = (
        default_texts(design.task, design.language, design.stimulus, counts)["consent"]
        for counts in (design.counts_typing, counts_typing)
    )
    return after if counts_typing != design.counts_typing and consent.splitlines() == before.splitlines() else consent


def left_in_english(design: Design) -> list[str]:
    """Return the fields of a design in another language that still hold the English default."""
    if base_language(design.language) == "en":
        return []
    return [name for name in _untouched(design, "en") if name != "wording" and getattr(design, name)]


def _untouched(design: Design, language: str) -> list[str]:
    """Return the fields that hold their default, whatever line ends a browser has given it."""
    defaults = default_texts(design.task, language, design.stimulus, design.counts_typing)
    return [name for name, text in defaults.items() if getattr(design, name).splitlines() == text.splitlines()]
