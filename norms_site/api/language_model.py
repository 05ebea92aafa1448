"""The site's language model as a coder."""

from datetime import datetime

from ninja import Field, Path, Router, Schema, Status

from annotation.language_model import actions
from annotation.language_model.standing import standing_of
from annotation.models import LanguageModelCoding
from modelling.coder import revision
from norms.access import Request, project_for
from norms.models import Project, Role
from norms_site.api.common import Body, Work, researched

router = Router(tags=["Listing"])


class CoderJob(Work):
    step: LanguageModelCoding.Step


class Accuracy(Schema):
    value: float
    low: float
    high: float = Field(description="With `low`, the 95% interval.")


class Comparison(Schema):
    work: revision.CodingWork = Field(description="A band of the built-in coder’s confidence, or a kind of work.")
    cases: int
    blind: int = Field(description="Of the cases, those that were judged blind in an audit.")
    unusable: int = Field(description="Replies that were dropped. The built-in coder’s code stood for these.")
    built_in: Accuracy
    model: Accuracy
    mended: int
    spoiled: int
    is_better: bool


class Unsent(Schema):
    requests: int
    tokens_sent: int = Field(description="About.")
    most_tokens_received: int
    held_back: int = Field(description="Texts that are not sent, since their answers may name a person.")
    first_prompt: list[dict[str, str]]


class LanguageModelCoder(Schema):
    model: str = Field(description="The site’s language model. Empty if it has none.")
    address: str = Field(description="Where participants’ answers would go.")
    trial_requests: int = Field(description="The most that a trial would send.")
    tried_at: datetime | None
    comparisons: list[Comparison]
    unsent: Unsent | None = Field(description="What coding would send. Null unless the model was better at something.")
    model_in_use: str | None
    codes: int = Field(description="Those that a language model made, and no person has confirmed.")
    job: CoderJob | None


class Agreed(Body):
    most_requests: int = Field(ge=0, description="If it would take more, nothing is sent.")


def _administered(request: Request, slug: str) -> Project:
    return project_for(request.user, slug, Role.ADMIN)[0]


@router.get("/coding/language-model", response=LanguageModelCoder)
def get_language_model_coder(request: Request, slug: Path[str]) -> dict:
    """Return the latest trial, what the next step would send, and the latest job. Nothing is sent."""
    standing = standing_of(researched(request, slug))
    return standing._asdict() | {
        "model": standing.settings.model if standing.settings.is_on else "",
        "address": standing.settings.address,
        "tried_at": standing.trial.at if standing.trial else None,
        "model_in_use": standing.in_use.coder.name if standing.in_use else None,
    }


@router.post("/coding/language-model/trial", response={202: CoderJob})
def try_language_model_coder(request: Request, slug: Path[str], body: Agreed) -> Status:
    """Compare it with the built-in coder on decided texts. Admins only. Participants’ answers leave the machine."""
    project = _administered(request, slug)
    return Status(202, actions.try_model(project=project, most_requests=body.most_requests, by=request.user))


@router.post("/coding/language-model/count", response={202: CoderJob})
def count_unsent_texts(request: Request, slug: Path[str]) -> Status:
    """Bring `unsent` up to date with later lists. Admins only. Nothing is sent."""
    return Status(202, actions.count_texts(project=_administered(request, slug), by=request.user))


@router.post("/coding/language-model", response={202: CoderJob})
def use_language_model_coder(request: Request, slug: Path[str], body: Agreed) -> Status:
    """Let it code where its trial found it better. Admins only. Participants’ answers leave the machine."""
    project = _administered(request, slug)
    return Status(202, actions.use_model(project=project, most_requests=body.most_requests, by=request.user))


@router.post("/coding/language-model/cancel", response={204: None})
def stop_language_model_coder(request: Request, slug: Path[str]) -> Status:
    """Stop the job. Admins only. The replies so far are kept."""
    actions.stop_job(project=_administered(request, slug), by=request.user)
    return Status(204, None)


@router.delete("/coding/language-model", response={202: CoderJob})
def switch_off_language_model_coder(request: Request, slug: Path[str]) -> Status:
    """Have the built-in coder replace its unconfirmed codes. Admins only. The replies are kept."""
    return Status(202, actions.switch_off(project=_administered(request, slug), by=request.user))
