"""Forms from a page that has grown old: its login has ended, or what it showed has gone. None ends on a bare error."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.contrib.auth import middleware, views
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme

from webapp.accounts.teams import membership_of
from webapp.pages.middleware import resubmission
from webapp.pages.middleware.headers import Handler


def _is_from_a_browser(request: HttpRequest) -> bool:
    return "text/html" in request.headers.get("Accept", "") and not request.path.startswith(("/api/", "/downloads/"))


def _page_it_came_from(request: HttpRequest) -> str | None:
    address = request.headers.get("Referer", "")
    if not url_has_allowed_host_and_scheme(address, request.get_host()):
        return None
    path = urlsplit(address)._replace(scheme="", netloc="").geturl()
    return path if url_has_allowed_host_and_scheme(path, None) else None


class LoginRequired(middleware.LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Callable[..., Any]) -> HttpResponseRedirect:
        """After a form, logging in leads back to its page. The form's own address may take nothing but a POST."""
        if request.method != "POST" or not _is_from_a_browser(request):
            return super().handle_no_permission(request, view_func)
        if request.resolver_match and request.resolver_match.url_name != "logout":
            messages.info(request, "You had been logged out, so nothing was changed. Log in, and then do it again.")
        return views.redirect_to_login(_page_it_came_from(request) or "/")


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponseBase:
    """Each login changes the token, and so outdates the forms that are open, that login's own among them."""
    first = resubmission.answered(request) if request.user.is_authenticated else None
    if first and first.logged_in == request.user:
        return HttpResponseRedirect(first.location)
    if _is_from_a_browser(request) and (page := _page_it_came_from(request)):
        is_login = request.resolver_match and request.resolver_match.url_name == "login"
        if is_login and request.user.is_authenticated:
            messages.info(request, f"You are already logged in as {request.user}.")
            return HttpResponseRedirect(views.LoginView(request=request).get_success_url())
        messages.error(request, "The page had been open for too long, so nothing was changed. Please do it again.")
        return HttpResponseRedirect(page)
    return render(request, "403_csrf.html", status=403)


def without_dead_ends(get_response: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponseBase:
        response, match = get_response(request), request.resolver_match
        if response.status_code not in (404, 405) or not match or not _is_from_a_browser(request):
            return response
        team_id = match.kwargs.get("team_id")
        is_a_member = team_id and membership_of(request.user.pk, team_id)
        if response.status_code == 405 and request.method == "GET":  # a form's address, from the history
            return redirect("library", team_id) if is_a_member else redirect("home")
        if response.status_code == 404 and request.method == "POST" and is_a_member:
            messages.info(request, "That is no longer there. Someone may have deleted it, or it was done already.")
            return redirect("library", team_id)
        return response

    return handle
