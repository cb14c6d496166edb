"""Replies that are files. The views that give them have checked access."""

from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from itertools import chain

from asgiref.sync import sync_to_async
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.http import content_disposition_header

from webapp.accounts import locks
from webapp.assets import files, store
from webapp.assets.models import Asset
from webapp.engine.export.xml_formats import printable

HEADER = "Textsift-File"  # it never leaves the server
_CHUNK_BYTES = 1 << 17  # sent at a time; each costs a change of thread, so small pieces are gathered


def saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": content_disposition_header(True, printable(name)) or "attachment"}


def stored(name: str, content_type: str, headers: Mapping[str, str]) -> HttpResponse:
    """`pages.middleware.sendfile` puts the file in its place."""
    if not store.exists(name):
        raise Http404
    marked = {**headers, HEADER: name, "Cache-Control": "private, no-cache"}
    return HttpResponse(content_type=content_type, headers=marked)


def original(asset: Asset) -> HttpResponse:
    return stored(files.original(asset), "application/octet-stream", saved_as(asset.base_name))


def streamed(pieces: Iterable[bytes], content_type: str, name: str) -> HttpResponseBase:
    """A download that is made while it is sent. One that turns out small is sent whole, with its length.

    If making it fails after its first chunk, it breaks off, and the browser says so.
    """
    rest = iter(pieces)
    if len(first := _next_chunk(rest)) < _CHUNK_BYTES:
        return HttpResponse(first, content_type, headers=saved_as(name))
    return _Download(chain([first], rest), content_type=content_type, headers=saved_as(name))


class _Download(StreamingHttpResponse):
    """Under ASGI, Django would gather all the pieces before it sent the first."""

    async def __aiter__(self) -> AsyncIterator[bytes]:
        pieces = iter(self)
        while chunk := await sync_to_async(_next_chunk)(pieces):
            yield chunk


def _next_chunk(pieces: Iterator[bytes]) -> bytes:
    chunk = bytearray()
    for piece in pieces:
        chunk += piece
        if len(chunk) >= _CHUNK_BYTES:
            break
    locks.let_go()  # the browser may be slow to take it
    return bytes(chunk)
