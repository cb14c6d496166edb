"""The notice about the pretrained models: their download, its failure, and another try."""

import zlib

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from webapp.accounts.models import Membership, Role
from webapp.engine.zoo import pretrained
from webapp.pages.access import team_view
from webapp.pages.live import fragments
from webapp.pages.live.fragments import Fragment
from webapp.registry import defaults

_ANSWER_SECONDS = 1  # most failures take less, and so show on the page that the button leads to


def notice(*, dismissable: bool) -> list[Fragment]:
    attempt = pretrained.attempt()
    if attempt is None or (dismissable and attempt.dismissed):
        return []
    key = f"models-{attempt.share:.2f}-{zlib.crc32(attempt.failure.encode())}"
    return [Fragment("live/models.html", key, lambda: {"attempt": attempt, "dismissable": dismissable})]


@team_view(Role.MEMBER)
@require_POST
def try_again(request: HttpRequest, membership: Membership) -> HttpResponse:
    defaults.fetch_in_background(insist=True).join(_ANSWER_SECONDS)
    if (attempt := pretrained.attempt()) is None or attempt.failure:
        messages.info(request, "That try failed too." if attempt else "New uploads will be read with PP-OCRv6.")
    return fragments.back(request, membership)


@team_view(Role.MEMBER)
@require_POST
def dismiss(request: HttpRequest, membership: Membership) -> HttpResponse:
    pretrained.dismiss()
    return fragments.back(request, membership)
