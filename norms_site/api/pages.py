"""The pages that go with the API: its reference, its OpenAPI document, and a user's tokens."""

from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from norms.access import Request
from norms_site.api import actions
from norms_site.api.app import Token, api, needs_token
from norms_site.api.reference import Reference


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100, help_text="Such as “analysis on my laptop”.")


@never_cache
def tokens(request: Request) -> HttpResponse:
    form = TokenForm(request.POST if request.method == "POST" else None)
    made = actions.make_token(user=request.user, **form.cleaned_data) if form.is_valid() else None
    context = {"form": TokenForm() if made else form, "made": made, "tokens": request.user.api_tokens.all()}
    return render(request, "api/tokens.html", context)


@require_POST
def withdraw_token(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(request.user.api_tokens, pk=pk)
    actions.withdraw_token(token=token)
    messages.success(request, f"The token “{token}” no longer works.")
    return redirect("api-tokens")


@require_safe
def reference(request: Request) -> HttpResponse:
    root = api.get_root_path({})
    context = {
        "reference": Reference(api.get_openapi_schema(path_prefix="/")),
        "root": request.build_absolute_uri(root),
    }
    return render(request, "api/reference.html", context)


@login_not_required
@require_safe
def openapi(request: Request) -> HttpResponse:
    if not (request.user.is_authenticated or Token()(request)):
        return needs_token(request)
    return JsonResponse(api.get_openapi_schema())
