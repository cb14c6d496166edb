"""Send large files in ranges, as players ask for them. Django's FileResponse cannot, and loads the whole file."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import FileResponse, Response, StreamingResponse

from webapp.assets import store
from webapp.assets.sending import HEADER
from webapp.pages.middleware.body_limits import Receive, Scope, Send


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
            source = await asyncio.to_thread(store.file, held.pop(HEADER.lower()))
            del held["content-length"]
            # Under this version of the protocol Starlette watches for a disconnect, which uvicorn does not raise.
            watchful = {**scope, "asgi": {"spec_version": "2.3"}}
            response = await asyncio.to_thread(_response, source, held, scope)
            await response(watchful, receive, send)  # type: ignore[arg-type]


def _response(source: Any, headers: dict[str, str], scope: Scope) -> Response:
    if isinstance(source, Path):
        return FileResponse(source, headers=headers)
    status, own, chunks = source.relay(Headers(scope=scope).get("range"))
    return StreamingResponse(() if scope["method"] == "HEAD" else chunks, status, headers | own)
