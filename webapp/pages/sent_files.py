"""Send large files in ranges, as players ask for them. Django's FileResponse cannot, and loads the whole file."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from django.http import Http404, HttpResponse
from starlette.responses import FileResponse

from webapp.assets import store
from webapp.pages.body_limits import Receive, Scope, Send

HEADER = "Textsift-File"  # it never leaves the server


def response(name: str, content_type: str, headers: Mapping[str, str]) -> HttpResponse:
    """For a view that has checked access. `SentFiles` puts the file in its place."""
    if not store.exists(name):
        raise Http404
    marked = {**headers, HEADER: name, "Cache-Control": "private, no-cache"}
    return HttpResponse(content_type=content_type, headers=marked)


class SentFiles:
    def __init__(self, application: Callable[[Scope, Receive, Send], Awaitable[None]]) -> None:
        self._application = application

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        held: dict[str, str] = {}

        async def hold_or_send(message: Mapping[str, Any]) -> None:
            headers = {name.decode().lower(): value.decode("latin-1") for name, value in message.get("headers", ())}
            if HEADER.lower() in headers:
                held.update(headers)
            elif not held:
                await send(message)

        await self._application(scope, receive, hold_or_send)
        if held:
            path = store.path(held.pop(HEADER.lower()))
            del held["content-length"]
            # Under this version of the protocol Starlette watches for a disconnect, which uvicorn does not raise.
            watchful = {**scope, "asgi": {"spec_version": "2.3"}}
            await FileResponse(path, headers=held)(watchful, receive, send)  # type: ignore[arg-type]
