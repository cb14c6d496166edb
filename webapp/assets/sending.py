"""Replies that are files. The views that give them have checked access."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Mapping
from typing import IO

from django.conf import settings
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from webapp.assets import store
from webapp.engine.page_markup import printable

HEADER = "Textsift-File"  # it never leaves the server
_CHUNK_BYTES = 1 << 20


def saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, printable(name)) or "attachment"}


def stored(name: str, content_type: str, headers: Mapping[str, str]) -> HttpResponse:
    """`pages.sent_files` puts the file in its place."""
    if not store.exists(name):
        raise Http404
    marked = {**headers, HEADER: name, "Cache-Control": "private, no-cache"}
    return HttpResponse(content_type=content_type, headers=marked)


def new_archive() -> IO[bytes]:
    return tempfile.TemporaryFile(dir=settings.INCOMING_DIR)


def archive(made: IO[bytes], name: str) -> StreamingHttpResponse:
    """It is closed, and so deleted, once it has been sent."""
    headers = {"Content-Length": str(made.tell()), **saved_as(name)}
    return StreamingHttpResponse(_chunks(made), content_type="application/zip", headers=headers)


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        file.seek(0)
        while chunk := await asyncio.to_thread(file.read, _CHUNK_BYTES):
            yield chunk
