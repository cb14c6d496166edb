"""Getting in: the first account, invitations, logging in and passwords."""

from typing import Any

from axes.utils import reset as end_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.debug import sensitive_post_parameters

from webapp.accounts import links, passwords
from webapp.accounts.models import User
from webapp.accounts.teams import membership_of
from webapp.pages.access import link_to, log_in, logged_in_user
from webapp.pages.forms import PASSWORD_RULES, AccountForm, EmailForm, FirstAccountForm, ForgottenForm


class Login(views.LoginView):
    template_name = "accounts/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(no_accounts=not User.objects.exists(), **context)


def name_tried(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Wrong passwords count against a name however it is spelt, since any case logs in."""
    name = User.normalize_username(str((credentials or request.POST).get("username", "")).strip())
    try:
        return User.objects.get_by_natural_key(name).username
    except User.DoesNotExist:
        return name.casefold()


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")
    success_message = "Your password is changed. Other browsers have been logged out."

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["new_password1"].help_text = PASSWORD_RULES
        return form


@login_not_required
@sensitive_post_parameters()
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not links.is_setup_token(token):
        return _spent(request)
    form = FirstAccountForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    user = form.save(commit=False)
    try:
        team = links.create_first_account(token, user, form.cleaned_data["team"])
    except links.LinkSpent:
        return _spent(request)
    log_in(request, user)
    return redirect("library", team.pk)


@login_not_required
@sensitive_post_parameters()
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = links.find_invitation(token)
    if invitation is None:
        return _spent(request)
    if membership_of(request.user.pk, invitation.team_id):
        messages.info(request, "You are already in this team, so the link still works for someone else.")
        return redirect("library", invitation.team_id)
    form = None if request.user.is_authenticated else AccountForm(request.POST or None)
    if request.method != "POST" or (form and not form.is_valid()):
        return render(request, "accounts/join.html", {"form": form, "invitation": invitation})
    user = form.save(commit=False) if form else logged_in_user(request)
    try:
        links.accept(invitation, user)
    except links.LinkSpent:
        return _spent(request)
    if form:
        log_in(request, user)
    return redirect("library", invitation.team_id)


@sensitive_post_parameters()
def email(request: HttpRequest) -> HttpResponse:
    user = logged_in_user(request)
    form = EmailForm(request.POST or None, initial={"email": user.email})
    if form.is_valid() and not user.check_password(form.cleaned_data["password"]):
        form.add_error("password", "That is not your password.")
    if not form.is_valid():
        return render(request, "accounts/email.html", {"form": form})
    user.email = form.cleaned_data["email"]
    user.save(update_fields=["email"])
    messages.success(request, "Your email address is saved.")
    return redirect("home")


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    form = ForgottenForm(request.POST or None) if settings.SENDS_MAIL else None
    if form is None or not form.is_valid():
        return render(request, "accounts/forgotten.html", {"form": form})
    passwords.mail(form.cleaned_data["email"], lambda token: link_to(request, "reset", token))
    messages.info(request, "If an account has that address, a link is on its way. It works for an hour.")
    return redirect("login")


@login_not_required
@sensitive_post_parameters()
def reset(request: HttpRequest, token: str) -> HttpResponse:
    if (link := passwords.find(token)) is None:
        return _spent(request)
    form = SetPasswordForm(link.user, request.POST or None)
    form.fields["new_password1"].help_text = PASSWORD_RULES
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"form": form, "name": link.user.username})
    try:
        passwords.spend(link, form.cleaned_data["new_password1"])
    except links.LinkSpent:
        return _spent(request)
    end_lockout(username=link.user.username)
    log_in(request, link.user)
    messages.success(request, ChangePassword.success_message)
    return redirect("home")


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/link_spent.html", status=404)
