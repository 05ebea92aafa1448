from typing import Any, Literal

from ninja import Field, Path, Router, Schema

from norms.access import Request, project_for
from norms.models import Role
from norms.variables.attaching import set_frequency_language
from norms_site.api.common import Body, ShortText, paged, researched
from publishing.exports.measures import describe_variables

router = Router(tags=["Words"])


class Variable(Schema):
    name: str
    type: Literal["number", "string"]
    concepts: int = Field(description="How many have a value.")
    origins: list[str] = Field(description="The files that it came from.")
    description: str


class Language(Body):
    language: ShortText = Field(description="A code such as de. Empty for the language of the study’s design.")


@router.get("/variables", response=list[Variable])
@paged
def list_variables(request: Request, slug: Path[str]) -> list[dict[str, Any]]:
    """List the word variables.

    The export `concepts` has their values, and an import of kind `variables` attaches more.
    """
    return describe_variables(researched(request, slug))


@router.put("/variables/language", response=Language)
def set_language(request: Request, slug: Path[str], body: Language) -> dict[str, str]:
    """Choose the language of the Zipf frequencies."""
    project, _ = project_for(request.user, slug, Role.ADMIN)
    set_frequency_language(project=project, language=body.language, by=request.user)
    return {"language": project.frequency_language}
