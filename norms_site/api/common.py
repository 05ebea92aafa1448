"""What the API's parts share: kinds of text, the state of long work, paging and uploads."""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema
from ninja.errors import ValidationError
from ninja.pagination import PaginationBase, paginate
from pydantic import ConfigDict, StringConstraints

from norms.access import Request, project_for
from norms.formats import limits
from norms.labels import MAX_LABEL_LENGTH
from norms.models import JobState, Project, Role

# PostgreSQL cannot store a NUL.
Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=5000, pattern=r"^[^\x00]*$")]
ShortText = Annotated[Text, StringConstraints(max_length=MAX_LABEL_LENGTH)]
Label = Annotated[ShortText, StringConstraints(min_length=1)]


class Body(Schema):
    """A misspelt field is refused, not passed over."""

    model_config = ConfigDict(extra="forbid")


class Work(Schema):
    state: JobState
    stage: str
    done: int
    total: int
    error: str
    created_at: datetime
    finished_at: datetime | None


class Pages(PaginationBase):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=1000)
        offset: int = Field(0, ge=0, le=10**9)

    class Output(Schema):
        items: list[Any]
        count: int
        next: str | None = Field(description="The address of the next page.")

    def paginate_queryset(self, queryset: QuerySet, pagination: Input, request: HttpRequest, **_: Any) -> dict:
        end, count = pagination.offset + pagination.limit, self._items_count(queryset)
        query = request.GET.copy()
        query["offset"] = str(end)
        following = request.build_absolute_uri(f"?{query.urlencode()}") if end < count else None
        return {"items": queryset[pagination.offset : end], "count": count, "next": following}


paged = paginate(Pages)


def researched(request: Request, slug: str) -> Project:
    """Return the project, if the user is a researcher or an admin in it."""
    return project_for(request.user, slug, Role.RESEARCHER)[0]


Ids = Annotated[list[Annotated[int, Field(ge=1, lt=2**63)]], Field(max_length=10_000)]


def refuse_unknown_fields(request: HttpRequest, known: Collection[str]) -> None:
    """Refuse a field that the route lacks. An option that was passed over would change how the file is read."""
    problems = [(name, "Send it in the form, not in the address") for name in request.GET]
    problems += [(name, "There is no such field") for name in (*request.POST, *request.FILES) if name not in known]
    if problems:
        raise ValidationError([{"loc": (name[:60],), "msg": message} for name, message in problems])


def contents(file: UploadedFile) -> bytes:
    limits.check_size(file.size or 0, limits.MAX_BYTES)
    return file.read()


SHAREABLE = "Whether releases may pass its rows on. By default they may, unless it has terms."


class SourceChange(Body):
    shareable: bool | None = Field(None, description="Whether releases may pass its rows on.")
    model_written: bool | None = Field(None, description="Whether a language model wrote it.")
