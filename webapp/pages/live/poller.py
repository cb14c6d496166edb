"""One loop in each web process keeps all of its live pages up to date.

Workers are other processes, so their changes reach it through the database. Sockets that show the same page to
people in the same role share one look at it.
"""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID

from asgiref.sync import sync_to_async
from channels.db import database_sync_to_async
from channels.exceptions import ChannelFull
from channels.layers import get_channel_layer
from django.db import Error
from django.http import Http404, QueryDict

from webapp.accounts.models import Membership
from webapp.jobs.models import Pulse
from webapp.operations import metrics
from webapp.pages.access import still_standing
from webapp.pages.live.fragments import Once, Regions, with_role

logger = logging.getLogger(__name__)

_POLL_SECONDS = 0.1  # between looks at the teams' counters; a change then seems to show at once
_QUIET_SECONDS = 2  # pages are looked at this often even if no job changed: a worker may have died, or a user left

Snapshot = dict[str, dict[str, str]]  # for each region, its fragments' keys and HTML


@dataclass(frozen=True)
class Page:
    regions: Callable[..., Regions]
    mark: Callable[..., object] | None
    arguments: tuple[tuple[str, UUID], ...]
    query: bytes

    def snapshot_for(self, membership: Membership, before: Snapshot, once: Once) -> Snapshot | None:
        """None if the page is gone. Fragments may depend on team and role, and `regions` only on who may review."""
        find = partial(self.regions, membership, QueryDict(self.query), **dict(self.arguments))
        try:
            found = once((self, membership.team_id, membership.may_review), find)
            return {
                name: {part.key: before.get(name, {}).get(part.key) or part.render(membership) for part in parts}
                for name, parts in with_role(found, membership).items()
            }
        except Http404:
            return None


@dataclass(eq=False)
class Viewer:
    """`snapshot` is the page as it was last seen, or None once it is closed to them."""

    channel: str
    page: Page
    session: str | None
    membership: Membership
    snapshot: Snapshot | None
    mark: object = None  # the page's, just before that
    pulse: int = -1  # the team's count
    looked_at: float = field(default_factory=time.monotonic)


class Poller:
    def __init__(self) -> None:
        self._viewers: set[Viewer] = set()
        self._task: asyncio.Task[None] | None = None
        metrics.SOCKETS.set_function(lambda: len(self._viewers))

    def add(self, viewer: Viewer) -> None:
        self._viewers.add(viewer)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._poll())

    def discard(self, viewer: Viewer) -> None:
        self._viewers.discard(viewer)

    async def _poll(self) -> None:
        while self._viewers:
            once, started = Once(), time.monotonic()
            try:
                for group in await database_sync_to_async(_due)(list(self._viewers)):
                    await _refresh(group, once)
            except Error as error:
                logger.warning("Could not look for changes: %s", error)
                await asyncio.sleep(_QUIET_SECONDS)
            await asyncio.sleep(max(_POLL_SECONDS - (time.monotonic() - started), _POLL_SECONDS / 2))


def _due(viewers: list[Viewer]) -> list[list[Viewer]]:
    """Those whose teams have changed, by what they are shown. Whoever lost access has no snapshot."""
    teams, now = {viewer.membership.team_id for viewer in viewers}, time.monotonic()
    counts = dict(Pulse.objects.filter(team__in=teams).values_list("team", "count"))
    stale = {each.membership.team_id for each in viewers if now - each.looked_at >= _QUIET_SECONDS}
    due = [
        each
        for each in viewers
        if each.membership.team_id in stale or each.pulse != counts.get(each.membership.team_id, 0)
    ]
    groups = defaultdict[object, list[Viewer]](list)
    for viewer, member in zip(due, still_standing([(each.session, each.membership) for each in due]), strict=True):
        viewer.pulse, viewer.looked_at = counts.get(viewer.membership.team_id, 0), now
        if member and viewer.snapshot is not None:
            if member.role != viewer.membership.role:
                viewer.snapshot, viewer.mark = {}, None
            viewer.membership = member
            groups[viewer.page, member.team_id, member.role].append(viewer)
        else:
            viewer.snapshot = None
            groups[None].append(viewer)
    return list(groups.values())


async def _refresh(group: list[Viewer], once: Once) -> None:
    first, layer = group[0], get_channel_layer()
    assert layer
    mark, snapshot = None, first.snapshot
    try:
        if snapshot is not None:
            mark, snapshot = await sync_to_async(_take_snapshot)(
                first, snapshot, once
            )  # `_due` has seen to the connection
    except Error:
        raise
    except Exception:  # one page's fault must not stop the others
        logger.exception("Could not look at a page")
        return
    for viewer in group:
        is_news = snapshot is None or _keys(snapshot) != _keys(viewer.snapshot or {})
        viewer.mark, viewer.snapshot = mark, snapshot
        if is_news:
            with suppress(ChannelFull):  # a slow browser has calls enough waiting
                await layer.send(viewer.channel, {"type": "refresh"})


def _take_snapshot(viewer: Viewer, before: Snapshot, once: Once) -> tuple[object, Snapshot | None]:
    page, team, mark = viewer.page, viewer.membership.team, None
    if page.mark:
        mark = once((page, team), partial(page.mark, team, QueryDict(page.query), once, **dict(page.arguments)))
    return mark, before if page.mark and mark == viewer.mark else page.snapshot_for(viewer.membership, before, once)


def _keys(snapshot: Snapshot) -> dict[str, list[str]]:
    return {name: list(fragments) for name, fragments in snapshot.items()}
