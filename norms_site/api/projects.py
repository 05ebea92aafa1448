from datetime import datetime
from typing import Annotated, Literal

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema, Status

from norms.access import Request, may_create_projects, projects_of
from norms.counts import ProjectCounts
from norms.models import Project as ProjectRecord
from norms.models import Role
from norms.projects.actions import MAX_NAME_LENGTH, create_project
from norms_site.api.common import Body, Label, Text, paged, researched

router = Router(tags=["Projects"])


class Project(Schema):
    slug: str = Field(description="Names the project in addresses.")
    name: str
    role: Literal["participant", "researcher", "admin"] = Field(description="Yours.")
    description: str
    citation: str
    terms: str
    is_sample: bool = Field(alias="is_demo", description="True if it started from the model-written demo.")
    created_at: datetime

    @staticmethod
    def resolve_role(project: ProjectRecord) -> str:
        return Role(project.role).name.lower()  # type: ignore[attr-defined]


class Pairs(Schema):
    listed: int
    verified: int = Field(description="Judged true, and not listed.")
    rejected: int = Field(description="Judged false, and not listed.")


class Counts(Schema):
    concepts: int
    new_words: int
    features: int
    concepts_with_features: int
    new_words_with_features: int
    features_with_concepts: int
    pairs: Pairs
    listed_here: int = Field(description="The listed pairs that come from lists coded in this project.")


class NewProject(Body):
    name: Annotated[Label, Field(max_length=MAX_NAME_LENGTH)]
    description: Text = ""
    citation: Text = ""
    terms: Text = ""


@router.get("/projects", response=list[Project])
@paged
def list_projects(request: Request) -> QuerySet:
    """List the projects that you are a member of."""
    return projects_of(request.user).order_by("pk")


@router.post("/projects", response={201: Project})
def add_project(request: Request, body: NewProject) -> Status:
    """Create an empty project, with you as its admin."""
    if not may_create_projects(request.user):
        raise PermissionDenied("Only a researcher or an admin can start a project.")
    project = create_project(by=request.user, **body.model_dump())
    return Status(201, projects_of(request.user).get(pk=project.pk))


@router.get("/projects/{slug}", response=Project)
def get_project(request: Request, slug: str) -> ProjectRecord:
    return get_object_or_404(projects_of(request.user), slug=slug)


@router.get("/projects/{slug}/counts", response=Counts)
def get_counts(request: Request, slug: str) -> ProjectCounts:
    """Return the size of the norms, as on the project's page and in its exports. Withdrawn words count nowhere."""
    return ProjectCounts(researched(request, slug))
