"""Refuse a large request before it arrives. Django stores a whole body on disk before any view sees it."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.urls import Resolver404, resolve

from webapp.accounts import tokens
from webapp.accounts.models import Role
from webapp.detections.library import too_large_message
from webapp.pages.access import membership_in_scope

_FORM_BYTES = 1_000_000  # more than any form but an upload needs
_UPLOADS = {
    "upload": Role.MEMBER,
    "try-version": Role.MEMBER,
    "name-letter": Role.MEMBER,
    "fill": Role.REVIEWER,
    "upload-model": Role.ADMIN,
}

Scope = dict[str, Any]
Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]


class BodyLimits:
    def __init__(self, application: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        self._application = application

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        length = int(headers.get(b"content-length", 0))
        if b"transfer-encoding" in headers:
            await _refuse(send, 411, "The request must state its length.")
        elif length > _FORM_BYTES and (refusal := await database_sync_to_async(_check_upload)(scope, length)):
            await _refuse(send, *refusal)
        else:
            await self._application(scope, receive, send)


def _check_upload(scope: Scope, length: int) -> tuple[int, str] | None:
    try:
        match = resolve(scope["path"])
    except Resolver404:
        return 404, "Not found."
    if (role := _UPLOADS.get(match.url_name or "")) is None:
        return 413, "The request is too large."
    if match.namespace == "api":
        token = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1").partition(" ")[2]
        if (membership := tokens.membership_of(token)) is None:
            return 401, "The token is missing or unknown."
    elif (membership := membership_in_scope(scope, match.kwargs["team_id"])) is None:
        return 404, "Not found. You may have been logged out."
    if not membership.has_role(role):
        return 403, f"This upload needs the role {role}."
    return (413, too_large_message()) if length > settings.MAX_UPLOAD_BYTES + _FORM_BYTES else None


async def _refuse(send: Send, status: int, message: str) -> None:
    await send({"type": "http.response.start", "status": status, "headers": [(b"content-type", b"application/json")]})
    await send({"type": "http.response.body", "body": json.dumps({"error": message}).encode()})
