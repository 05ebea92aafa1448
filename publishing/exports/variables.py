"""All of a project's word variables, as its pages and its concept table show them."""

from collections.abc import Collection, Sequence
from typing import Any

from annotation.models import Design
from modelling.project_spaces.word_language import other_language
from norms.consistency import by_code_point
from norms.models import Concept, Project
from norms.stimuli.lexical import frequency_language, lexical_variables
from norms.stimuli.variables import Variable
from norms.variables.stored import stored_variables


def language_of_words(project: Project) -> str | None:
    """None where wordfreq has no list for it."""
    if project.frequency_language:
        return frequency_language(project.frequency_language)
    # A task that the project does not use still has a design, in English.
    chosen = Design.objects.filter(project=project).latest_versions().exclude(language="en").order_by("-pk")
    return frequency_language(chosen.values_list("language", flat=True).first() or other_language(project) or "en")


def all_variables(project: Project, concepts: Sequence[Concept], without: Collection[int] = ()) -> list[Variable]:
    lexical = lexical_variables([concept.info for concept in concepts], language_of_words(project))
    return lexical + stored_variables(project, concepts, without).finished()


def describe_variables(project: Project) -> list[dict[str, Any]]:
    return [
        {
            "name": variable.name,
            "type": variable.column.type,
            "concepts": len(variable.values),
            "origins": variable.origins,
            "description": variable.meaning,
        }
        for variable in all_variables(project, list(project.concepts.active().order_by(by_code_point("key"))))
    ]
