"""The socket behind each live page, and the one poll that wakes all of a process's sockets."""

import asyncio
import logging
import math
import time
from collections import Counter
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer, AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.db import DatabaseError
from django.http import Http404, QueryDict

from webapp.jobs.models import Pulse
from webapp.pages.access import membership_in_scope
from webapp.pages.live import Regions

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.1
_QUIET_SECONDS = 2  # sockets look this often even if no job changed: a worker may have died, or a user left
GONE = 4404  # close code: the page's subject, or the user's right to it, is gone


class _Watcher:
    """Workers are other processes, so their changes reach this one through the database."""

    def __init__(self) -> None:
        self._sockets: Counter[UUID] = Counter()
        self._task: asyncio.Task[None] | None = None

    def add(self, team_id: UUID) -> None:
        self._sockets[team_id] += 1
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._poll())

    def discard(self, team_id: UUID) -> None:
        self._sockets -= Counter([team_id])

    async def _poll(self) -> None:
        layer = get_channel_layer()
        seen: dict[UUID, int] = {}
        due = 0.0
        while layer and (teams := list(self._sockets)):
            try:
                counts = {pulse.team_id: pulse.count async for pulse in Pulse.objects.filter(team__in=teams)}
            except DatabaseError:
                logger.exception("Could not look for changes")
                counts = seen
            if overdue := time.monotonic() >= due:
                due = time.monotonic() + _QUIET_SECONDS
            for team_id in teams:
                if overdue or counts.get(team_id) != seen.get(team_id):
                    await layer.group_send(team_id.hex, {"type": "refresh", "at": time.monotonic()})
            seen = counts
            await asyncio.sleep(_POLL_SECONDS)


_watcher = _Watcher()


class NotFound(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        await _deny(self)


async def _deny(consumer: AsyncWebsocketConsumer) -> None:
    await consumer.base_send({"type": "websocket.http.response.start", "status": 404, "headers": []})
    await consumer.base_send({"type": "websocket.http.response.body", "body": b"", "more_body": False})


class LivePage(AsyncJsonWebsocketConsumer):
    """Sends {region: [{"key", "html"}]} for each region that changed. "html" is left out where the page has it."""

    def __init__(self, regions: Callable[..., Regions]) -> None:
        super().__init__()
        self._regions = regions
        self._sent: dict[str, list[str]] = {}
        self._team_id: UUID | None = None
        self._looked_at = 0.0
        self._gone = False

    async def connect(self) -> None:
        headers = dict(self.scope["headers"])
        # Browsers send cookies with a socket that any site opens, and say which site it was.
        same_origin = b"origin" not in headers or urlsplit(headers[b"origin"]).netloc == headers.get(b"host")
        changes = await database_sync_to_async(self._changes)() if same_origin else None
        if changes is None:
            await _deny(self)
            return
        self._team_id = team_id = self.scope["url_route"]["kwargs"]["team_id"]
        await self.channel_layer.group_add(team_id.hex, self.channel_name)
        _watcher.add(team_id)
        await self.accept()
        await self.send_json(changes)
        await self.refresh({})  # for a change between the first look and joining the group

    async def disconnect(self, code: int) -> None:
        if self._team_id:
            _watcher.discard(self._team_id)
            await self.channel_layer.group_discard(self._team_id.hex, self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None, **options: Any) -> None:
        """Pages only listen."""

    async def refresh(self, event: dict[str, Any]) -> None:
        if self._gone or event.get("at", math.inf) < self._looked_at:  # a later look has covered this call
            return
        self._looked_at = time.monotonic()
        changes = await database_sync_to_async(self._changes)()
        if changes is None:
            self._gone = True
            await self.close(GONE)
        elif changes:
            await self.send_json(changes)

    def _changes(self) -> dict[str, list[dict[str, str]]] | None:
        """None if the user may not see the page."""
        arguments = dict(self.scope["url_route"]["kwargs"])
        membership = membership_in_scope(self.scope, arguments.pop("team_id"))
        if membership is None:
            return None
        changes = {}
        try:
            for name, parts in self._regions(membership, QueryDict(self.scope["query_string"]), **arguments).items():
                keys, known = [part.key for part in parts], self._sent.get(name)
                if keys != known:
                    changes[name] = [
                        {"key": part.key}
                        if part.key in (known or ())
                        else {"key": part.key, "html": part.render(membership)}
                        for part in parts
                    ]
                    self._sent[name] = keys
        except Http404:
            return None
        return changes
