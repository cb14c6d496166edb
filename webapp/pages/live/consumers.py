"""The socket behind each live page."""

from collections.abc import Callable, Mapping
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer, AsyncWebsocketConsumer
from django.conf import settings

from webapp.pages.access import membership_in_scope, session_key
from webapp.pages.live.fragments import Once, Regions
from webapp.pages.live.poller import Page, Poller, Viewer

GONE = 4404  # close code: the page's subject, or the user's right to it, is gone

_watcher = Poller()


class NotFound(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await _deny(self)


async def _deny(consumer: AsyncWebsocketConsumer) -> None:
    await consumer.base_send({"type": "websocket.http.response.start", "status": 404, "headers": []})
    await consumer.base_send({"type": "websocket.http.response.body", "body": b"", "more_body": False})


def _is_our_own(scope: Mapping[str, Any]) -> bool:
    """Browsers send cookies with a socket that any site opens, and say which site it was."""
    headers = {name: value.decode("latin-1") for name, value in scope["headers"]}
    schemes = ("https",) if settings.PUBLIC_URL.startswith("https:") else ("http", "https")
    own = {settings.PUBLIC_URL or None, *(f"{scheme}://{headers.get(b'host')}" for scheme in schemes)}
    return b"origin" not in headers or headers[b"origin"] in own


class LivePage(AsyncJsonWebsocketConsumer):
    """Sends {region: [{"key", "html"}]} for each region that changed. "html" is left out where the page has it."""

    def __init__(self, regions: Callable[..., Regions], mark: Callable[..., object] | None = None) -> None:
        super().__init__()
        self._regions, self._mark = regions, mark
        self._sent: dict[str, list[str]] = {}
        self._viewer: Viewer | None = None

    async def connect(self) -> None:
        self._viewer = await database_sync_to_async(self._admit)() if _is_our_own(self.scope) else None
        if self._viewer is None:
            await _deny(self)
            return
        await self.accept()
        await self.refresh({})
        _watcher.add(self._viewer)

    async def disconnect(self, code: int) -> None:
        if self._viewer:
            _watcher.discard(self._viewer)
            self._viewer = None

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **options: Any) -> None:
        """Pages only listen."""

    async def refresh(self, event: dict[str, Any]) -> None:
        if self._viewer is None:
            return
        if self._viewer.snapshot is None:
            await self.disconnect(GONE)
            await self.close(GONE)
            return
        changes = {}
        for name, fragments in self._viewer.snapshot.items():
            if list(fragments) != (known := self._sent.get(name)):
                changes[name] = [
                    {"key": key} if key in (known or ()) else {"key": key, "html": html}
                    for key, html in fragments.items()
                ]
                self._sent[name] = list(fragments)
        if changes:
            await self.send_json(changes)

    def _admit(self) -> Viewer | None:
        arguments = dict(self.scope["url_route"]["kwargs"])
        membership = membership_in_scope(self.scope, arguments.pop("team_id"))
        page = Page(self._regions, self._mark, tuple(arguments.items()), self.scope["query_string"])
        if membership is None or (snapshot := page.snapshot_for(membership, {}, Once())) is None:
            return None
        return Viewer(self.channel_name, page, session_key(self.scope), membership, snapshot)
