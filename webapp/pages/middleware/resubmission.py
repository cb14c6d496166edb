"""A form that is sent twice, by a double click or a reload, is carried out once and gets the same answer."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils.crypto import salted_hmac

from webapp.accounts import locks
from webapp.accounts.models import Submission, User
from webapp.pages.access import log_in
from webapp.pages.middleware.headers import Handler

_WAIT_SECONDS = 60  # that a repeated form waits for the first one's answer
_POLL_SECONDS = 0.05  # between looks for that answer


class Deduplicate:
    """Middleware. A form gets another CSRF token each time that it is shown, so equal bodies are one sending."""

    def __init__(self, get_response: Handler) -> None:
        self._get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self._get_response(request)
        if first := request.META.get(__name__):
            _remember(request, response, *first)
        return response

    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], arguments: Sequence[Any], options: dict[str, Any]
    ) -> HttpResponseBase | None:
        """It runs once the CSRF token has been checked."""
        while digest := _digest(request):
            if Submission.objects.get_or_create(digest=digest)[1]:
                request.META[__name__] = digest, request.user.pk
                break
            if first := answered(request):
                _log_in_again(request, first)
                return HttpResponseRedirect(first.location)
        return None


def _log_in_again(request: HttpRequest, first: Submission) -> None:
    """A browser may drop the first answer, and its cookie. The second sending holds the password too."""
    user = first.logged_in
    if user and user.is_active and request.user != user and user.get_session_auth_hash() == first.password_mark:
        log_in(request, user)


def _digest(request: HttpRequest) -> str | None:
    is_a_form = request.method == "POST" and request.content_type == "application/x-www-form-urlencoded"
    if not is_a_form or "csrfmiddlewaretoken" not in request.POST:
        return None
    return salted_hmac(__name__, request.get_full_path().encode() + request.body, algorithm="sha256").hexdigest()


def answered(request: HttpRequest) -> Submission | None:
    """The first sending of this form, once it has been carried out. None if there is none, or it was not."""
    same, deadline = Submission.objects.filter(digest=_digest(request)), time.monotonic() + _WAIT_SECONDS
    while (first := same.select_related("logged_in").first()) and not first.location:
        if time.monotonic() > deadline:  # its process died
            same.delete()
        locks.let_go()
        time.sleep(_POLL_SECONDS)
    return first


def _remember(request: HttpRequest, response: HttpResponseBase, digest: str, user_before: object) -> None:
    """Any answer but a redirect is a refusal or a download, and may well be asked for again."""
    same = Submission.objects.filter(digest=digest)
    if not isinstance(response, HttpResponseRedirect):
        same.delete()
        return
    if request.session.modified and not request.session.is_empty():  # the second answer may lead to what it holds
        request.session.save()
    fields: dict[str, object] = {"location": response.url}
    if isinstance(user := request.user, User) and user.pk != user_before:
        fields |= {"logged_in": user, "password_mark": user.get_session_auth_hash()}
    same.update(**fields)
