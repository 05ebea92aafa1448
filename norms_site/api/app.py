"""The API as a whole: who is calling, what its routes are, and how it refuses."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured, PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.openapi.schema import OpenAPISchema
from ninja.security import HttpBearer

from norms.errors import UserError
from norms_site.api import (
    blocks,
    exports,
    fitness,
    imports,
    language_model,
    listing,
    planning,
    projects,
    runs,
    spaces,
    suggestions,
    variables,
    verdicts,
    words,
)
from norms_site.api.actions import use_token

PROBLEMS_NAMED = 5
_ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


class Token(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := use_token(token=token):
            request.user = user
        return user


class Document(OpenAPISchema):
    def add_schema_definitions(self, definitions: dict) -> None:
        """Refuse two types of one name. Ninja would document both as whichever came last."""
        for name, definition in definitions.items():
            if self.schemas.setdefault(name, definition) != definition:
                raise ImproperlyConfigured(f"The API has two types called {name}: rename one, or use a Literal.")


class Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Any) -> str:
        return operation.view_func.__name__

    def get_openapi_schema(self, *, path_prefix: str | None = None, path_params: dict | None = None) -> OpenAPISchema:
        schema = Document(self, path_prefix or self.get_root_path(path_params or {}))
        refusal = {"description": "Refused", "content": {"application/json": {"schema": _ERROR}}}
        for operations in schema["paths"].values():
            for operation in operations.values():
                operation["responses"]["4XX"] = refusal
        return schema


api = Api(title="Normsmith", version="1", urls_namespace="api", auth=Token(), openapi_url=None, docs_url=None)
api.add_router("", projects.router)
for part in (
    imports,
    planning,
    words,
    variables,
    spaces,
    listing,
    language_model,
    suggestions,
    runs,
    verdicts,
    blocks,
    fitness,
    exports,
):
    api.add_router("/projects/{slug}", part.router)


def refusal(status: int, message: object, **headers: str) -> HttpResponse:
    return JsonResponse({"error": str(message)}, status=status, headers=headers)


@api.exception_handler(AuthenticationError)
def needs_token(request: HttpRequest, error: Exception | None = None) -> HttpResponse:
    message = "Send “Authorization: Bearer TOKEN”, with a token from your account page that is not withdrawn."
    return refusal(401, message, **{"WWW-Authenticate": "Bearer"})


@api.exception_handler(Http404)
def not_found(request: HttpRequest, error: Exception | None = None) -> HttpResponse:
    return refusal(404, "This does not exist, or belongs to a project that you are not in.")


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    problems = (f"{_place(problem['loc'])}: {problem['msg']}." for problem in error.errors[:PROBLEMS_NAMED])
    return refusal(422, " ".join(problems))


api.add_exception_handler(UserError, lambda _, error: refusal(400, error))
api.add_exception_handler(PermissionDenied, lambda _, error: refusal(403, error))
api.add_exception_handler(HttpError, lambda _, error: refusal(400, f"{error}: send JSON."))


def _place(location: tuple) -> str:
    """Name a field's place in a request.

    Ninja starts a field's place in the body with its source and the view's own name for it.
    """
    return ".".join(map(str, location[2:] or location[-1:]))
