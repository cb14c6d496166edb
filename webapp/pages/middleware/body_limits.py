"""Refuse a large request before it arrives. Django stores a whole body on disk before any view sees it."""

import asyncio
import json
import logging
import shutil
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from typing import Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.urls import Resolver404, resolve

from webapp.accounts import tokens
from webapp.accounts.models import Membership, Role
from webapp.assets import quotas
from webapp.detections.library import too_large_message
from webapp.jobs.outages import DISK_FULL, is_disk_full
from webapp.pages.access import membership_in_scope

_FORM_BYTES = 1_000_000  # more than any form but an upload needs
_UPLOADS = {
    "upload": Role.MEMBER,
    "try-version": Role.MEMBER,
    "name-letter": Role.MEMBER,
    "fill": Role.REVIEWER,
    "upload-model": Role.ADMIN,
}
_KEPT = ("upload", "fill", "upload-model")
_LINGER_SECONDS = 10  # for which a refused body is still read, or the browser would not see the answer
_COPIES = 2  # the request as it came, and the file that is cut out of it
_RESERVE_BYTES = 20 * 10**6  # so that the database can go on saving reviews

logger = logging.getLogger(__name__)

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
            await _refuse(receive, send, 411, "The request must state its length.")
        elif length > _FORM_BYTES and (refusal := await database_sync_to_async(_check_upload)(scope, length)):
            await _refuse(receive, send, *refusal)
        else:
            try:
                await self._application(scope, receive, send)
            except OSError as error:  # Django had not finished storing the body
                if not is_disk_full(error):
                    raise
                logger.error("The disk filled up during an upload")
                await _refuse(receive, send, 507, DISK_FULL)


def _check_upload(scope: Scope, length: int) -> tuple[int, str] | None:
    try:
        match = resolve(scope["path"])
    except Resolver404:
        return 404, "Not found."
    if (role := _UPLOADS.get(match.url_name or "")) is None:
        return 413, "The request is too large."
    if match.namespace == "api":
        token = dict(scope["headers"]).get(b"authorization", b"").decode("latin-1").partition(" ")[2]
        if (found := tokens.find(token)) is None:
            return 401, tokens.UNKNOWN
        if found.is_read_only:
            return 403, tokens.READ_ONLY
        membership: Membership | None = found.membership
    else:
        membership = membership_in_scope(scope, match.kwargs["team_id"])
    if membership is None:
        return 404, "Not found. You may have been logged out."
    if not membership.has_role(role):
        return 403, f"This upload needs the role {role}."
    if length > settings.MAX_UPLOAD_BYTES + _FORM_BYTES:
        return 413, too_large_message()
    try:
        if match.url_name in _KEPT:
            quotas.check(membership.team, length - _FORM_BYTES)
    except quotas.OverQuota as error:
        return 413, str(error)
    if shutil.disk_usage(settings.INCOMING_DIR).free < _COPIES * length + _RESERVE_BYTES:
        logger.error("An upload of %s bytes was refused, since the disk is too full", length)
        return 507, DISK_FULL
    return None


async def _refuse(receive: Receive, send: Send, status: int, message: str) -> None:
    """What still arrives is dropped for a while. Closing at once would reset the connection, and lose the answer."""
    body = json.dumps({"error": message}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": status, "headers": headers})
    await send({"type": "http.response.body", "body": body, "more_body": True})
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body", "body": b""})
