"""Signing in, joining by invitation, and passwords."""

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from norms.access import Request
from norms.models import Invitation
from norms.people.accounts import password_tokens
from norms.people.forms import PasswordChangeForm, SetPasswordForm
from norms.people.members import accept_invitation

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"

sign_in = auth_views.LoginView.as_view(template_name="people/sign_in.html")
sign_out = auth_views.LogoutView.as_view()
set_password = auth_views.PasswordResetConfirmView.as_view(
    template_name="people/set_password.html",
    form_class=SetPasswordForm,
    token_generator=password_tokens,
    post_reset_login=True,
    post_reset_login_backend=PASSWORD_BACKEND,
    success_url=reverse_lazy("landing"),
)


def account(request: Request) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    return render(request, "people/account.html", {"form": form})


@login_not_required
def join(request: Request, token: str) -> HttpResponse:
    invitation = Invitation.objects.usable().filter(token=token).select_related("project").first()
    if invitation is None or invitation.closed_to.filter(pk=request.user.pk).exists():
        return render(request, "people/join.html", status=404)
    if request.method == "POST" and request.user.is_authenticated:
        accept_invitation(invitation=invitation, user=request.user)
        return redirect(invitation.project)
    form: UserCreationForm = UserCreationForm(request.POST or None)
    if form.is_valid():
        user = form.save(commit=False)
        accept_invitation(invitation=invitation, user=user)
        login(request, user, PASSWORD_BACKEND)
        return redirect(invitation.project)
    return render(request, "people/join.html", {"invitation": invitation, "form": form})
